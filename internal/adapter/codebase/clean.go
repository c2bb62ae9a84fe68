package codebase

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Remnant is something that a task, or collab itself, has left in a clone or on a remote.
type Remnant struct {
	Task   string `json:"task,omitempty"`
	Branch string `json:"branch,omitempty"`
	Path   string `json:"path,omitempty"`
	// Line says that only collab's line in the file at Path is meant.
	Line bool `json:"line,omitempty"`
	// Remote is set if Branch is a remote's.
	Remote string `json:"remote,omitempty"`
	// Reason says why it was kept, and is empty if it was removed.
	Reason string `json:"reason,omitempty"`
}

// Tasks lists the tasks that have a branch on the remote.
func (u Upstream) Tasks() []string {
	return list.Without(list.Map(slices.Sorted(maps.Keys(u.tips)), landings.TaskOf), "")
}

// Unlanded says what head has that the base lacks, and is empty if that is nothing. Of a task
// that is done, the content alone counts, as a host may have rewritten its commits.
func (c Code) Unlanded(ctx context.Context, up Upstream, head string, done bool) (string, error) {
	delta, err := c.Compare(ctx, up.Tip, head)
	if err != nil || len(delta.Commits) == 0 {
		return "", err
	}
	if done {
		if merged, err := c.hasContent(ctx, up.Tip, head); merged || err != nil {
			return "", err
		}
	}
	return "it has " + text.Count(len(delta.Commits), "commit") + " that " + up.Branch + " lacks", nil
}

// RemoveTask removes a task's worktree and local branch, unless there is a reason to keep them: the
// one given, or that they hold anything but ignored files and what is on the base.
func (c Code) RemoveTask(ctx context.Context, up Upstream, task string, done bool, reason string) (Remnant, error) {
	remnant, ref := Remnant{Task: task, Branch: landings.Branch(task)}, git.Heads+landings.Branch(task)
	heads, err := c.Repo.Resolve(ctx, ref)
	if err != nil {
		return remnant, err
	}
	if remnant.Reason, err = c.Unlanded(ctx, up, heads[0], done); err != nil {
		return remnant, err
	}
	all, err := c.worktrees(ctx)
	if err != nil {
		return remnant, err
	}
	// In a rebase or a bisection, the task's worktree is on no branch.
	own := slices.DeleteFunc(all, func(w git.Worktree) bool {
		return w.Branch != remnant.Branch && (w.Branch != "" || w.Missing || filepath.Base(w.Path) != task)
	})
	for _, w := range own {
		if !w.Missing {
			remnant.Path = w.Path
		}
		if remnant.Reason == "" {
			remnant.Reason = c.reasonToKeep(ctx, w)
		}
	}
	remnant.Reason = cmp.Or(remnant.Reason, reason)
	if remnant.Reason != "" {
		return remnant, ctx.Err()
	}
	for _, w := range own {
		if err := c.Repo.RemoveWorktree(ctx, w); err != nil {
			remnant.Reason = text.Line(err.Error(), 300)
			return remnant, ctx.Err()
		}
	}
	return remnant, c.Repo.DeleteRef(ctx, ref, heads[0])
}

// reasonToKeep says why a worktree must stay, whatever its branch holds. What cannot be read stays.
func (c Code) reasonToKeep(ctx context.Context, w git.Worktree) string {
	switch {
	case w.GitDir == "":
		return "the main checkout is on it"
	case w.Locked:
		return "its worktree is locked"
	case w.Missing:
		return ""
	case w.Branch == "":
		return "its worktree is on no branch, as in a rebase"
	case w.Unfinished:
		return "its worktree is half made, and `collab work` finishes it"
	}
	switch unsaved, err := (git.Repo{Common: c.Repo.Common, GitDir: w.GitDir, Top: w.Path}).Unsaved(ctx); {
	case err != nil:
		return "its worktree cannot be read: " + text.Line(err.Error(), 300)
	case len(unsaved) > 0:
		return "it has uncommitted or unpushed work in " + text.Line(text.List(unsaved, 3), 300)
	case disk.Same(w.Path, c.Repo.Top):
		return "you are in its worktree"
	default:
		return ""
	}
}

// RemoveScratch removes the verify checkouts that no landing is using, and then the folders for
// worktrees if they are empty. Unless all are to go, those that the next landing would reuse stay.
func (c Code) RemoveScratch(ctx context.Context, all bool) (remnants []Remnant, err error) {
	root, err := c.WorktreesDir(ctx)
	if err != nil {
		return nil, err
	}
	worktrees, err := c.worktrees(ctx)
	for _, w := range worktrees {
		dir := filepath.Dir(w.Path)
		scratch := w.GitDir != "" && w.Branch == "" && filepath.Base(dir) == "verify" && strings.HasPrefix(filepath.Base(w.Path), "verify-") && (w.Missing || disk.Exists(w.Path+".lock"))
		if !scratch || !all && disk.Same(filepath.Dir(dir), root) {
			continue
		}
		remnants = append(remnants, Remnant{Path: w.Path, Reason: c.removeScratch(ctx, w)})
		pruneFolders(filepath.Dir(dir))
	}
	if all {
		pruneFolders(root)
		pruneFolders(filepath.Join(c.Repo.Dir(), firstWorktrees))
	}
	return remnants, err
}

func (c Code) removeScratch(ctx context.Context, w git.Worktree) (reason string) {
	if disk.Same(w.Path, c.Repo.Top) {
		return "you are in it"
	}
	if !w.Missing {
		unlock, free, _ := lockScratch(w.Path)
		if !free {
			return "it is in use"
		}
		defer func() {
			unlock()
			if reason == "" {
				_ = errors.Join(os.Remove(w.Path+inUse), os.Remove(w.Path+".lock"))
			}
		}()
	}
	if err := c.Repo.RemoveWorktree(ctx, w); err != nil {
		return text.Line(err.Error(), 300)
	}
	return ""
}

// pruneFolders removes what Code.folder made, where nothing else is in it.
func pruneFolders(root string) {
	for _, kind := range []string{"work", "verify"} {
		dir := filepath.Join(root, kind)
		if inside, _ := os.ReadDir(dir); len(inside) == 1 && inside[0].Name() == ".gitignore" {
			_ = os.RemoveAll(dir) // An empty folder that stays does no harm.
			_ = os.Remove(root)
		}
	}
}

// DeleteRemote deletes a remote's ref if it is still at old, and otherwise says why it stays.
func (c Code) DeleteRemote(ctx context.Context, remote, ref, old string) (reason string) {
	if _, err := c.Repo.PushRef(ctx, remote, ref, old, "", !c.Attended); err != nil {
		return "the host did not delete it: " + text.Line(err.Error(), 300)
	}
	return ""
}
