package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
)

// Scratch is a throwaway repository in which one run of system git sees the store's objects.
// Runs share no refs and no locks, so none waits for another or is blocked by one that was killed.
type Scratch struct {
	dir   string
	store *Store
}

// Scratch makes a repository whose history ends at the given commits, and which also borrows
// from further object folders.
func (s *Store) Scratch(boundary []Hash, borrow []string) (*Scratch, error) {
	if err := errors.Join(disk.Mkdir(filepath.Join(s.Objects(), "pack")), disk.Mkdir(s.scratchRoot())); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(s.scratchRoot(), "")
	if err != nil {
		return nil, disk.Failure(err)
	}
	scratch := &Scratch{dir: dir, store: s}
	files := map[string]string{"HEAD": "ref: refs/heads/unborn\n"}
	for _, objects := range append([]string{s.Objects()}, borrow...) {
		files["objects/info/alternates"] += objects + "\n"
	}
	for i, commit := range boundary {
		if !commit.IsZero() {
			files["shallow"] += commit.String() + "\n"
			files["refs/have"+strconv.Itoa(i)] = commit.String() + "\n"
		}
	}
	err = errors.Join(os.MkdirAll(filepath.Join(dir, "objects", "info"), 0o700), os.Mkdir(filepath.Join(dir, "refs"), 0o700))
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	if err != nil {
		scratch.Remove()
		return nil, disk.Failure(err)
	}
	return scratch, nil
}

func (s *Store) scratchRoot() string { return filepath.Join(s.dir, "scratch") }

func (s *Scratch) packDir() string { return filepath.Join(s.dir, "objects", "pack") }

// Dir is the repository's folder, which Remove deletes with all that is in it.
func (s *Scratch) Dir() string { return s.dir }

// Command prepares a run of git that starts no hook and no maintenance, and whose memory is bounded.
func (s *Scratch) Command(args ...string) git.Command {
	var all []string
	for _, setting := range []string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.alternateRefsCommand=true", "core.bigFileThreshold=8m", "core.fsync=none",
		"gc.auto=0", "maintenance.auto=false", "fetch.writeCommitGraph=false", "fetch.unpackLimit=1", "fetch.fsckObjects=false",
		"pack.writeReverseIndex=false", "pack.packSizeLimit=0", "push.negotiate=false",
	} {
		all = append(all, "-c", setting)
	}
	env := []string{"GIT_DIR=" + s.dir, fmt.Sprint("GIT_ALLOC_LIMIT=", MaxPack)}
	return git.Command{Dir: s.dir, Args: append(all, args...), Env: env, Foreign: true, Unattended: true}
}

// Cap runs a fetch, and cancels it once the packs that it is writing pass limit, which git has no
// setting for.
func (s *Scratch) Cap(ctx context.Context, limit int64, fetch func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- fetch(ctx) }()
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case err := <-done:
			return err
		case <-tick:
			if s.packBytes() > limit {
				cancel()
				<-done
				return packTooLarge()
			}
		}
	}
}

func (s *Scratch) packBytes() (total int64) {
	entries, _ := os.ReadDir(s.packDir()) // No folder means no packs.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
	}
	return total
}

// Ref reads a ref that git has just written.
func (s *Scratch) Ref(name string) (string, error) {
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	return strings.TrimSpace(string(content)), err
}

// Refs reads the refs that git has just written in one folder, by their last names.
func (s *Scratch) Refs(folder string) map[string]string {
	refs := map[string]string{}
	entries, _ := os.ReadDir(filepath.Join(s.dir, folder)) // No folder means no refs.
	for _, entry := range entries {
		if hex, err := s.Ref(filepath.Join(folder, entry.Name())); err == nil {
			refs[entry.Name()] = hex
		}
	}
	return refs
}

// Packs lists the packs that git has written here.
func (s *Scratch) Packs() []string {
	entries, _ := os.ReadDir(s.packDir()) // No folder means no packs.
	var packs []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".pack" {
			packs = append(packs, filepath.Join(s.packDir(), entry.Name()))
		}
	}
	return packs
}

// Keep moves the packs that git has written into the store; the index goes last, as it is what
// readers look for.
func (s *Scratch) Keep() error {
	for _, pack := range s.Packs() {
		for _, from := range []string{pack, strings.TrimSuffix(pack, ".pack") + ".idx"} {
			to := filepath.Join(s.store.Objects(), "pack", filepath.Base(from))
			if err := os.Rename(from, to); err != nil {
				// Windows cannot replace an open file, but a pack of the same name has the same content.
				if _, absent := os.Stat(to); errors.Is(absent, fs.ErrNotExist) {
					return disk.Failure(err)
				}
			}
		}
	}
	return nil
}

// Remove deletes the scratch repository.
func (s *Scratch) Remove() { _ = os.RemoveAll(s.dir) }
