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
	return hasOldFiles(filepath.Join(s.Objects(), "17"), looseInOneFolder) || hasOldFiles(filepath.Join(s.Objects(), "pack"), packFiles)
}

func hasOldFiles(dir string, enough int) bool {
	entries, _ := os.ReadDir(dir) // No folder means no files.
	return len(entries) >= enough && len(list.Keep(entries, isOld)) >= enough
}

func isOld(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > oldAfter
}

// Compact packs the history from tip back to the boundary commits, and deletes everything else
// that is not recent.
func (s *Store) Compact(ctx context.Context, tip Hash, boundary []Hash) error {
	var old []string
	_ = filepath.WalkDir(s.Objects(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isOld(entry) {
			old = append(old, path)
		}
		return nil
	})
	scratch, err := s.Scratch(boundary, nil)
	if err != nil {
		return err
	}
	defer scratch.Remove()
	packs := scratch.packDir()
	if err := disk.Mkdir(packs); err != nil {
		return err
	}
	command := scratch.Command("pack-objects", "--revs", "--quiet", "--delta-base-offset", "--threads=1", "--depth=20", filepath.Join(packs, "pack"))
	command.Stdin = strings.NewReader(tip.String() + "\n")
	name, err := command.Run(ctx)
	if err != nil {
		return Explain(err)
	}
	if err := scratch.Keep(); err != nil {
		return err
	}
	for _, path := range old {
		if !strings.Contains(filepath.Base(path), name) {
			_ = os.Remove(path) // Whatever stays is tried again next time.
		}
	}
	abandoned, _ := os.ReadDir(s.scratchRoot())
	for _, entry := range abandoned {
		if isOld(entry) {
			_ = os.RemoveAll(filepath.Join(s.scratchRoot(), entry.Name()))
		}
	}
	return s.scanPacks()
}
