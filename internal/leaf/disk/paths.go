package disk

import (
	"os"
	"path/filepath"
)

// ResolveLinks follows symbolic links as far as the path exists.
func ResolveLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || filepath.Dir(path) == path {
		return resolved
	}
	return filepath.Join(ResolveLinks(filepath.Dir(path)), filepath.Base(path))
}

// Exists reports whether anything has that name, even a broken link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Same reports whether two paths lead to one file or folder.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
