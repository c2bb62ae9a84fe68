package codebase

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// Verify runs a shell command in a checkout of the squash commit. That checkout is kept, so the
// next run rewrites only what changed and finds its ignored files (dependencies, build caches).
func (c Code) Verify(ctx context.Context, command, task string, squash Squash) error {
	dir, lock, err := c.freeScratch(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if err := c.fillScratch(ctx, dir, squash.Commit); err != nil {
		return err
	}

	var last tail
	cmd := proc.Shell(ctx, command)
	cmd.Dir, cmd.Stdout, cmd.WaitDelay = dir, &last, time.Second
	if c.Output != nil {
		cmd.Stdout = io.MultiWriter(&last, c.Output)
	}
	cmd.Stderr = cmd.Stdout
	cmd.Env = append(git.WithoutRepository(cmd.Environ()), "COLLAB_TASK="+task, "COLLAB_BASE="+squash.Base, "COLLAB_CHECKOUT="+c.Repo.Dir())
	proc.Isolate(cmd)
	if err = cmd.Run(); ctx.Err() != nil || err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return ctx.Err()
	}
	return fault.New(fault.VerifyFailed, "The verify command failed on the merged result (%w), so nothing was pushed.%s", err, lastLines(text.Redact(string(last)))).
		WithHint("Fix it on your branch and land again. The merged result is in %s", text.ShellWord(dir))
}

// freeScratch locks the first verify checkout that no other landing is using.
func (c Code) freeScratch(ctx context.Context) (string, *flock.Flock, error) {
	root, err := c.folder(ctx, "verify")
	for slot := 1; err == nil; slot++ {
		dir := filepath.Join(root, "verify-"+strconv.Itoa(slot))
		lock := flock.New(dir + ".lock")
		locked, failure := lock.TryLock()
		if locked {
			return dir, lock, nil
		}
		err = disk.Failure(failure)
	}
	return "", nil, err
}

func (c Code) fillScratch(ctx context.Context, dir, commit string) error {
	reset := func() error {
		scratch, err := git.Open(ctx, dir)
		if err != nil {
			return err
		}
		// A copied clone's folder still points at the original, which must not be reset.
		if !sameFolder(scratch.Top, dir) || !sameFolder(scratch.Common, c.Repo.Common) {
			return fault.New(fault.LocalDisk, "%s is not a worktree of this clone.", dir).WithHint("Delete that folder.")
		}
		return scratch.ResetScratch(ctx, commit)
	}
	if err := reset(); err == nil || ctx.Err() != nil {
		return err
	}
	// It is new, or a killed run left it half made.
	if err := os.RemoveAll(dir); err != nil {
		return disk.Failure(err)
	}
	if err := c.Repo.AddScratchWorktree(ctx, dir, commit); err != nil {
		return err
	}
	return reset()
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const keep = 8 << 10
	if *t = append(*t, p...); len(*t) > 2*keep {
		*t = append((*t)[:0], (*t)[len(*t)-keep:]...)
	}
	return len(p), nil
}
