package disk

import (
	"os"
	"path/filepath"
	"time"

	"collab/internal/leaf/list"
)

// Paths lists what is in a folder, in name order. One that is missing or cannot be read has nothing.
func Paths(dir string) []string {
	entries, _ := os.ReadDir(dir)
	return list.Map(entries, func(entry os.DirEntry) string { return filepath.Join(dir, entry.Name()) })
}

// OlderThan reports whether a file or folder is there, and has gone unchanged for that long.
func OlderThan(path string, age time.Duration) bool {
	info, err := os.Lstat(path)
	return err == nil && time.Since(info.ModTime()) > age
}

// Sweep deletes what is older than age from a folder. Whatever stays is left to the next sweep.
func Sweep(dir string, age time.Duration) {
	for _, path := range Paths(dir) {
		if OlderThan(path, age) {
			_ = os.RemoveAll(path)
		}
	}
}
