package codebase

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// Check is one run of the verify command.
type Check struct {
	Command, Setup string
	Task           string
	// Commit is what is verified, and Base the commit that it would land on.
	Commit, Base string
}

// Verdict is how a run ended.
type Verdict struct {
	// Step is the command that failed, "set-up" or "verify", and Exit how. Both are empty after a pass.
	Step, Exit string
	// MissingTool says that the shell did not find a program.
	MissingTool bool
	// Output is the end of what it printed, without secrets.
	Output string
}

// Passed reports whether both commands succeeded.
func (v Verdict) Passed() bool { return v.Step == "" }

// Ending is the last lines of the output, to follow a sentence.
func (v Verdict) Ending() string { return lastLines(v.Output) }

// Verify runs the commands in a checkout of the commit. That checkout is kept, so the next run
// rewrites only what changed and finds its ignored files (dependencies, build caches).
func (c Code) Verify(ctx context.Context, check Check) (Verdict, error) {
	const notFound = 127
	dir, lock, err := c.freeScratch(ctx)
	if err != nil {
		return Verdict{}, err
	}
	defer func() { _ = lock.Unlock() }()
	scratch, err := c.fillScratch(ctx, dir, check.Commit)
	if err != nil {
		return Verdict{}, err
	}
	// The set-up runs below, so that it ends and is logged as verify is.
	if err := c.Prepare(ctx, scratch, ""); err != nil {
		return Verdict{}, err
	}

	var last proc.Tail
	run := proc.Tied{Dir: dir, Output: &last, InUse: dir + inUse}
	if c.Output != nil {
		run.Output = io.MultiWriter(&last, c.Output)
	}
	run.Env = append(git.WithoutRepository(os.Environ()), "PWD="+dir, "COLLAB_TASK="+check.Task, "COLLAB_BASE="+check.Base, "COLLAB_CHECKOUT="+c.Repo.Dir())
	for _, step := range []struct{ name, line string }{{"set-up", check.Setup}, {"verify", check.Command}} {
		if step.line == "" {
			continue
		}
		run.Line = step.line
		err := run.Run(ctx)
		if exited, ran := errors.AsType[*exec.ExitError](err); ran && ctx.Err() == nil {
			output := text.Terminal(text.Redact(strings.ToValidUTF8(string(last), "")))
			output = strings.ReplaceAll(output, dir+string(filepath.Separator), "") // Or an agent would mend the files there.
			return Verdict{Step: step.name, Exit: exited.String(), MissingTool: exited.ExitCode() == notFound, Output: output}, nil
		}
		if err != nil || ctx.Err() != nil {
			return Verdict{}, cmp.Or(ctx.Err(), err)
		}
	}
	return Verdict{}, nil
}

// inUse ends the name of the lock that a checkout's commands hold.
const inUse = ".running"

// freeScratch locks the first verify checkout that no other landing is using, and in which nothing
// survives of one that was killed.
func (c Code) freeScratch(ctx context.Context) (string, *flock.Flock, error) {
	root, err := c.folder(ctx, "verify")
	for slot := 1; err == nil; slot++ {
		dir := filepath.Join(root, "verify-"+strconv.Itoa(slot))
		lock, survivors := flock.New(dir+".lock"), flock.New(dir+inUse)
		free, failure := lock.TryLock()
		if free {
			free, failure = survivors.TryLock()
			_ = survivors.Unlock()
		}
		if free {
			return dir, lock, nil
		}
		_ = lock.Unlock()
		err = disk.Failure(failure)
	}
	return "", nil, err
}

func (c Code) fillScratch(ctx context.Context, dir, commit string) (git.Repo, error) {
	reset := func() (git.Repo, error) {
		scratch, err := git.Open(ctx, dir)
		if err != nil {
			return scratch, err
		}
		// A copied clone's folder still points at the original, which must not be reset.
		if !sameFolder(scratch.Top, dir) || !sameFolder(scratch.Common, c.Repo.Common) {
			return scratch, fault.New(fault.LocalDisk, "%s is not a worktree of this clone.", dir).WithHint("Delete that folder.")
		}
		return scratch, scratch.ResetScratch(ctx, commit)
	}
	if scratch, err := reset(); err == nil || ctx.Err() != nil {
		return scratch, err
	}
	// It is new, or a killed run left it half made.
	if err := os.RemoveAll(dir); err != nil {
		return git.Repo{}, disk.Failure(err)
	}
	if err := c.Repo.AddScratchWorktree(ctx, dir, commit); err != nil {
		return git.Repo{}, err
	}
	return reset()
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
