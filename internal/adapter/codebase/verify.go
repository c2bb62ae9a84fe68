package codebase

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"collab/gitstate/git"
	"collab/gitstate/git/equip"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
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

// Verify runs the commands in a checkout of the commit. That checkout is kept, so the next run
// rewrites only what changed and finds its ignored files (dependencies, build caches).
func (c Code) Verify(ctx context.Context, check Check) (Verdict, error) {
	const notFound = 127
	dir, unlock, err := c.freeScratch(ctx)
	if err != nil {
		return Verdict{}, err
	}
	defer unlock()
	if err := c.fillScratch(ctx, dir, check.Commit); err != nil {
		return Verdict{}, err
	}
	run := proc.Tied{Dir: dir, InUse: dir + inUse, Env: []string{"PWD=" + dir, "COLLAB_TASK=" + check.Task, "COLLAB_BASE=" + check.Base}}
	for _, step := range []struct{ name, line string }{{"set-up", check.Setup}, {"verify", check.Command}} {
		if step.line == "" {
			continue
		}
		run.Line = step.line
		output, err := c.shell(ctx, run)
		output = strings.ReplaceAll(output, dir+string(filepath.Separator), "") // Or an agent would mend the files there.
		switch exited, ran := errors.AsType[*exec.ExitError](err); {
		case ran:
			return Verdict{Step: step.name, Exit: exited.String(), MissingTool: exited.ExitCode() == notFound, Output: output}, nil
		case errors.Is(err, errHung):
			return Verdict{Step: step.name, Exit: err.Error(), Output: output}, nil
		case err != nil:
			return Verdict{}, err
		}
	}
	return Verdict{}, nil
}

// inUse ends the name of the lock that a checkout's commands hold.
const inUse = ".running"

// freeScratch locks the first verify checkout that is free.
func (c Code) freeScratch(ctx context.Context) (dir string, unlock func(), err error) {
	root, err := c.folder(ctx, "verify")
	for slot, free := 1, false; err == nil && !free; slot++ {
		dir = filepath.Join(root, "verify-"+strconv.Itoa(slot))
		unlock, free, err = lockScratch(dir)
	}
	return dir, unlock, err
}

// lockScratch locks a verify checkout, unless another landing is using it or anything survives there of one that was killed.
func lockScratch(dir string) (unlock func(), free bool, err error) {
	unlock, free, err = disk.TryLock(dir + ".lock")
	if free && disk.Held(dir+inUse) {
		unlock()
		free = false
	}
	return unlock, free, err
}

func (c Code) fillScratch(ctx context.Context, dir, commit string) error {
	scratch, err := c.resetScratch(ctx, dir, commit)
	if err != nil && ctx.Err() == nil {
		// It is new, or a killed run left it half made.
		if err := os.RemoveAll(dir); err != nil {
			return disk.Failure(err)
		}
		if err := c.Repo.AddScratchWorktree(ctx, dir, commit); err != nil {
			return err
		}
		scratch, err = c.resetScratch(ctx, dir, commit)
	}
	if err != nil {
		return err
	}
	main, err := c.Repo.Main(ctx)
	if err != nil {
		return err
	}
	return equip.Reset(ctx, main, scratch)
}

func (c Code) resetScratch(ctx context.Context, dir, commit string) (git.Repo, error) {
	scratch, err := git.Open(ctx, dir)
	if err != nil {
		return scratch, err
	}
	// A copied clone's folder still points at the original, which must not be reset.
	if !disk.Same(scratch.Top, dir) || !disk.Same(scratch.Common, c.Repo.Common) {
		return scratch, fault.New(fault.LocalDisk, "%s is not a worktree of this clone.", dir).WithHint("Delete that folder.")
	}
	return scratch, scratch.ResetScratch(ctx, commit)
}
