package codebase

import (
	"cmp"
	"context"
	"strings"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Source is the commits that are to be pushed or landed.
type Source struct {
	// Name is what the user calls them, and Ref the branch's ref or HEAD.
	Name, Ref string
	Head      string
	// Checkout is the worktree that has them checked out, if any does.
	Checkout *git.Repo
}

// CurrentBranch is the branch that is checked out here, or empty if HEAD is detached.
func (c Code) CurrentBranch(ctx context.Context) (string, error) {
	ref, err := c.Repo.SymbolicRef(ctx, "HEAD")
	return strings.TrimPrefix(ref, git.Heads), err
}

// FindSource picks a task's commits: those of the branch from, if given; else the task's own
// branch, unless it has been left for one here that continues it; else what is checked out here.
func (c Code) FindSource(ctx context.Context, task, current, from string) (Source, error) {
	named := cmp.Or(from, landings.Branch(task))
	ids, err := c.Repo.Resolve(ctx, "HEAD", git.Heads+text.Line(named, len(named)))
	if err != nil {
		return Source{}, err
	}
	here := Source{Name: current, Ref: git.Heads + current, Head: ids[0], Checkout: &c.Repo}
	if current == "" {
		here.Name, here.Ref = "HEAD", "HEAD"
	}
	switch branchHead := ids[1]; {
	case named == current && c.Repo.Unfinished():
		return here, unfinished(c.Repo.Top)
	case from != "" && branchHead == "":
		return here, fault.New(fault.NotFound, "This clone has no branch %s.", from).WithHint("`git branch` lists them.")
	case branchHead != "" && named != current:
		checkout, err := c.checkoutOf(ctx, named)
		if err == nil && checkout == nil && from == "" && landings.TaskOf(current) == "" && c.Reaches(ctx, here.Head, branchHead) {
			return here, nil
		}
		return Source{Name: named, Ref: git.Heads + named, Head: branchHead, Checkout: checkout}, err
	case here.Head == "":
		return here, fault.New(fault.Invalid, "%s has no commits yet.", here.Name).WithHint("Commit your work first.")
	case from == "" && landings.TaskOf(current) != "" && !strings.EqualFold(landings.TaskOf(current), task):
		return here, fault.New(fault.Invalid, "This is the branch of %s, not of %s.", landings.TaskOf(current), task).
			WithHint("Run this where the work on %s is, or name its branch, as in `collab checkpoint %[1]s --from BRANCH` or `collab land %[1]s%[2]s --from BRANCH`.", task, c.LandOptions)
	}
	return here, nil
}

func (c Code) checkoutOf(ctx context.Context, branch string) (*git.Repo, error) {
	found, err := c.worktreeOf(ctx, branch)
	if found == nil {
		return nil, err
	}
	if found.Unfinished {
		return nil, unfinished(found.Path)
	}
	repo, err := git.Open(ctx, found.Path)
	return &repo, err
}

func unfinished(path string) error {
	return fault.New(fault.LocalDisk, "Git has not finished making the worktree %s, so files may be missing.", text.ShellWord(path)).
		WithHint("Run `collab work ID`, which finishes it and keeps your changes.")
}

// Uncommitted is the work in the source's checkout that pushing it leaves behind.
func (s Source) Uncommitted(ctx context.Context) (git.Uncommitted, error) {
	if s.Checkout == nil {
		return git.Uncommitted{}, nil
	}
	return s.Checkout.Uncommitted(ctx)
}

// Supersedes reports whether the source may replace a task's remote branch without losing anyone's
// work: each commit there is or was on this branch (so a rebase is fine), only stands for such, or has landed.
func (c Code) Supersedes(ctx context.Context, source Source, up Upstream, task string) (bool, error) {
	tip := up.TaskTip(task)
	if tip == "" || tip == source.Head {
		return true, nil
	}
	past, err := c.Repo.Reflog(ctx, source.Ref)
	if err != nil {
		return false, err
	}
	if covered, err := c.covers(ctx, append(past, source.Head, up.Tip), tip); covered || err != nil {
		return covered, err
	}
	unlanded, err := c.Compare(ctx, up.Tip, tip)
	return len(unlanded.Commits) == 0, err
}

func (c Code) covers(ctx context.Context, ours []string, tip string) (bool, error) {
	beyond, err := c.Repo.Log(ctx, git.LogQuery{Include: []string{tip}, Exclude: ours})
	if err != nil || len(beyond) != 1 {
		return len(beyond) == 0, err
	}
	squashed := landings.TrailerValues(beyond[0].Message, landings.SourceTrailer)
	if len(squashed) != 1 || !landings.IsCommitID(squashed[0]) {
		return false, nil
	}
	base, err := c.Repo.MergeBase(ctx, squashed[0], ours...)
	// Git fails if it has never seen that commit, which is an answer too.
	return err == nil && base == squashed[0], ctx.Err()
}
