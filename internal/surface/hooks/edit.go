package hooks

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"collab/internal/domain/landings"
	"collab/internal/feature/paths"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
)

// resolve follows the links in a file's path, as far as it exists, and gives the nearest folder
// that does. That folder decides the worktree, which need not be the one the client started in.
func resolve(cwd, file string) (dir, path string) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(cwd, file)
	}
	path, _ = filepath.Abs(file) // It fails only for a relative path in a deleted folder.
	path = disk.ResolveLinks(path)
	for dir = path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			break
		}
	}
	return dir, path
}

func beforeEdit(ctx context.Context, c *ops.Client, event Event) *Answer {
	repo := c.Caller.Repo
	_, file := resolve(event.Dir, event.editedFile())
	path, err := filepath.Rel(repo.Top, file)
	if err != nil || !filepath.IsLocal(path) {
		return nil
	}
	edit := paths.EditRequest{Path: filepath.ToSlash(path)}
	if repo.Worktree() != "" {
		branch, _ := repo.Run(ctx, "branch", "--show-current") // Empty on a detached HEAD.
		edit.Task = landings.TaskOf(branch)
	}
	switch objection := ask(ctx, c, paths.EditCheck, edit); {
	case objection.Lost != nil:
		return event.deny(leaseLost(objection.Lost, edit.Task != ""))
	case objection.Reserved == nil:
		return redirect(ctx, c, event, objection.Held)
	case objection.Reserved.Doubtful:
		return event.addContext(reserved(edit.Path, objection.Reserved, "That may have expired, so the edit was not stopped."))
	default:
		return event.deny(reserved(edit.Path, objection.Reserved, "Do not change it by other means; work on something else meanwhile."))
	}
}

// redirect tells an agent that edits another checkout where its task's worktree is. Only the first
// such edit is stopped, as the user may well have asked for it.
func redirect(ctx context.Context, c *ops.Client, event Event, held []string) *Answer {
	if len(held) == 0 {
		return nil
	}
	worktrees, _ := c.Caller.Repo.Worktrees(ctx) // Without them there is nowhere to point to.
	var places []string
	for _, w := range worktrees {
		if task := landings.TaskOf(w.Branch); slices.Contains(held, task) && !w.Missing {
			if w.Path == c.Caller.Repo.Top {
				return nil
			}
			places = append(places, name(task)+" in "+quote(w.Path, 1000))
		}
	}
	if len(places) == 0 {
		return nil
	}
	where := strings.Join(places, ", and ")
	advice := "collab: work on " + where + ". This file is outside that worktree, so a change to it does not land with the task."
	if recall(c).Redirected == where || remember(c, func(talk *conversation) { talk.Redirected = where }) != nil {
		return event.addContext(advice)
	}
	return event.deny(advice + " If it is meant for something else, make the edit again.")
}

func reserved(path string, held *paths.ReservedPath, consequence string) string {
	holder := name(held.Holder)
	task := text.Optional(" for %s", name(held.Task))
	return fmt.Sprintf("collab: %s is reserved by %s%s, as %s. %s %s",
		quote(path, 200), holder, task, quote(held.Glob, 200), consequence, spellBoth("Ask: collab ask "+text.ShellWord(holder)+" 'May I edit a file that you have reserved?'"))
}

func leaseLost(lost *paths.LostTask, inItsWorktree bool) string {
	reason := "collab: you have lost the lease on " + name(lost.Task) + text.Optional(", which %s now holds", name(lost.Holder))
	reason += ". Stop work on it, and tell the user."
	switch {
	case inItsWorktree:
		return reason + " Its worktree takes no more edits, unless you claim the task again."
	case lost.Notice != "":
		return reason + spellBoth(" If this edit is for something else, first acknowledge that: collab ack "+lost.Notice)
	default:
		return reason + spellBoth(" If this edit is for something else, first look at the session: collab status")
	}
}
