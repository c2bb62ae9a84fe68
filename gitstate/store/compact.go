package store

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
)

// oldAfter is the age past which no other process can still be about to use a file it wrote.
const oldAfter = 3 * time.Minute

// Cluttered reports whether Compact would pay off. It samples one folder of loose objects.
func (s *Store) Cluttered() bool {
	const looseInOneFolder, packFiles = 16, 60
	return hasOldFiles(filepath.Join(s.Objects(), "17"), looseInOneFolder) || hasOldFiles(s.packDir(), packFiles)
}

func hasOldFiles(dir string, enough int) bool {
	paths := disk.Paths(dir)
	return len(paths) >= enough && len(list.Keep(paths, isOld)) >= enough
}

func isOld(path string) bool { return disk.OlderThan(path, oldAfter) }

// Compact packs the history from tip back to the boundary commits, and deletes everything else
// that is not recent.
func (s *Store) Compact(ctx context.Context, tip Hash, boundary []Hash) error {
	var old []string
	_ = filepath.WalkDir(s.Objects(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isOld(path) {
			old = append(old, path)
		}
		return nil
	})
	name, err := s.addPack(ctx, boundary, strings.NewReader(tip.String()+"\n"),
		"pack-objects", "--revs", "--quiet", "--delta-base-offset", "--threads=1", "--depth=20", "objects/pack/pack")
	if err != nil {
		return err
	}
	for _, path := range old {
		if !strings.Contains(filepath.Base(path), name) {
			_ = os.Remove(path) // Whatever stays is tried again next time.
		}
	}
	disk.Sweep(s.scratchRoot(), oldAfter)
	return s.scanPacks()
}
