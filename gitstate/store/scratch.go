package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
)

// Scratch is a throwaway repository in which one run of system git sees the store's objects.
// Runs share no refs and no locks, so none waits for another or is blocked by one that was killed.
type Scratch struct {
	dir   string
	store *Store
}

// Scratch makes a repository whose history ends at the given commits, and which also borrows
// from further object folders.
func (s *Store) Scratch(boundary []Hash, borrow ...string) (*Scratch, error) {
	if err := errors.Join(disk.Mkdir(s.packDir()), disk.Mkdir(s.scratchRoot())); err != nil {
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
	err = errors.Join(disk.Mkdir(scratch.packDir()), disk.Mkdir(filepath.Join(dir, "objects", "info")), disk.Mkdir(filepath.Join(dir, "refs")))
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
func (s *Scratch) Cap(ctx context.Context, limit int64, fetch func(context.Context) (string, error)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for proc.Sleep(ctx, 100*time.Millisecond) {
			if s.packBytes() > limit {
				cancel(packTooLarge())
			}
		}
	}()
	_, err := fetch(ctx)
	if cause := context.Cause(ctx); fault.Is(cause, fault.TooLarge) {
		return cause
	}
	return err
}

func (s *Scratch) packBytes() (total int64) {
	for _, path := range disk.Paths(s.packDir()) {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	return total
}

// Ref reads a ref that git has just written.
func (s *Scratch) Ref(name string) (Hash, error) {
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	return plumbing.NewHash(strings.TrimSpace(string(content))), disk.Failure(err)
}

// Refs reads the refs that git has just written in one folder, by their last names.
func (s *Scratch) Refs(folder string) map[string]Hash {
	refs := map[string]Hash{}
	for _, path := range disk.Paths(filepath.Join(s.dir, folder)) {
		name := filepath.Base(path)
		if hash, err := s.Ref(filepath.Join(folder, name)); err == nil {
			refs[name] = hash
		}
	}
	return refs
}

func (s *Scratch) packs() []string {
	return list.Keep(disk.Paths(s.packDir()), func(path string) bool { return filepath.Ext(path) == ".pack" })
}

// ReadPacks hands over each pack that git has written here, until one fails.
func (s *Scratch) ReadPacks(read func(pack io.Reader) error) error {
	for _, path := range s.packs() {
		pack, err := os.Open(path)
		if err != nil {
			return disk.Failure(err)
		}
		if err := errors.Join(read(pack), pack.Close()); err != nil {
			return err
		}
	}
	return nil
}

// keep moves the packs that git has written into the store; the index goes last, as it is what
// readers look for.
func (s *Scratch) keep() error {
	for _, pack := range s.packs() {
		for _, from := range []string{pack, strings.TrimSuffix(pack, ".pack") + ".idx"} {
			to := filepath.Join(s.store.packDir(), filepath.Base(from))
			// Windows cannot replace an open file, but a pack of the same name has the same content.
			if err := os.Rename(from, to); err != nil && !disk.Exists(to) {
				return disk.Failure(err)
			}
		}
	}
	return nil
}

// Remove deletes the scratch repository.
func (s *Scratch) Remove() { _ = os.RemoveAll(s.dir) }
