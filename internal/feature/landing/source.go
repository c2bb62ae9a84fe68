package landing

import (
	"cmp"
	"context"

	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// checkSource refuses work that is unfinished, or that is not this task's.
func (l *lander) checkSource(ctx context.Context) error {
	switch {
	case l.left.Unmerged:
		return fault.New(fault.MergeConflict, "%s is in the middle of a merge.", l.source.Name).WithHint("Resolve the conflicts that `git status` lists, then commit.")
	case len(l.left.Modified) > 0 && l.source.Name == landings.Branch(l.task.ID) && !l.request.CommittedOnly:
		return fault.New(fault.Invalid, "%s has uncommitted changes, which would not land: %s.", l.source.Name, text.Line(text.List(l.left.Modified, 5), 400)).
			WithHint("Commit them, or land without them: %s --committed-only", l.request.again())
	case l.landing.ID != "":
		return nil
	}
	if err := l.checkWhole(ctx); err != nil || l.request.AllCommits {
		return err
	}
	branches, err := l.code.SharedWith(ctx, l.up, l.source)
	if err != nil {
		return err
	}
	for _, shared := range branches {
		if !l.isOwn(shared) {
			return l.notOurs(shared)
		}
		l.ownsRemoteBranch = l.ownsRemoteBranch || shared.Branch == l.source.Name
	}
	return nil
}

// checkWhole refuses to finish a task without some of its commits, unless the user has named the branch to land.
func (l *lander) checkWhole(ctx context.Context) error {
	if l.request.From != "" {
		return nil
	}
	stray, err := l.code.LeftOut(ctx, l.up, l.source, l.task.ID)
	if err != nil || stray.Head == "" {
		return err
	}
	other := text.Line(cmp.Or(stray.Name, landings.Short(stray.Head)), 200)
	return fault.New(fault.Unlanded, "%s also has commits on %s, which %s lacks. Nothing was changed.", l.task.ID, other, l.source.Name).
		WithHint("On %s, run `git merge %s`. If they are not to land, name the branch that is: `%s --from BRANCH`.", l.source.Name, text.ShellWord(other), l.request.again())
}

// isOwn reports whether a shared branch only has the task's own work: the user says so, or they
// began it for this task and then pushed it, or merged it there.
func (l *lander) isOwn(shared codebase.Shared) bool {
	if shared.Branch == l.request.From || shared.Branch == l.task.Branch {
		return true
	}
	sameName := shared.Branch == l.source.Name
	forTask := !shared.Began.Before(l.claimedAt) || sameName && l.forReview()
	return shared.Mine && forTask && (sameName || shared.Whole)
}

func (l *lander) notOurs(shared codebase.Shared) error {
	branch, rest := text.Line(shared.Branch, 100), l.request
	rest.Onto = ""
	return fault.New(fault.Invalid, "%s has %s of %s/%s that %s lacks. What is on another shared branch is not %s's to land, so nothing was changed.",
		l.source.Name, text.Count(shared.Commits, "commit"), l.code.Remote, branch, l.up.Branch, l.task.ID).
		WithHint("To land there: `%s --onto %s`. To keep only your own commits: `git rebase --onto %s %s`. If all are the task's: `%s --all-commits`.",
			rest.again(), text.ShellWord(branch), text.ShellWord(l.code.Remote+"/"+l.up.Branch), landings.Short(shared.Newest), l.request.again())
}
