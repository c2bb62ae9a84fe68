package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"collab/claims"
	"collab/gitstate/transport"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

func (l *lander) forReview() bool {
	return l.request.Review || l.team.Review || l.task.Status == claims.Review
}

func (l *lander) describe(landing string) codebase.Description {
	about := landings.Squash{Task: l.task.ID, Title: string(l.task.Title), Landing: landing, Message: l.request.Message}
	return codebase.Description{Squash: about, AllowMarkers: l.request.AllowMarkers}
}

// review verifies what a merge would give, and puts the commits up as they are.
func (l *lander) review(ctx context.Context) (LandResult, error) {
	id, open := l.task.ID, l.openReview()
	unchanged := l.request.Message == "" && (l.request.Onto == "" || l.request.Onto == l.task.Base)
	if open != nil && unchanged && l.code.Reaches(ctx, l.up.TaskTip(id), l.source.Head) && l.code.Reaches(ctx, open.Commit, l.source.Head) {
		result := l.already(claims.Review, l.up.TaskTip(id), l.code.PlaceOf(id).Branch)
		result.Fork, result.Link = l.forkOf(id), open.Link
		return result, nil
	}
	// This comes before verify, which may be slow.
	if err := l.requireSuperseded(ctx, l.source, l.up, id); err != nil {
		return LandResult{}, err
	}
	about := l.describe("")
	about.Trial = true
	merged, err := l.code.Squash(ctx, l.hooks, l.up, l.source, about)
	if err != nil {
		return LandResult{}, err
	}
	l.leaveQueue(ctx, false)
	verifier, err := l.newVerifier()
	if err != nil {
		return LandResult{}, err
	}
	verifier.Squash = merged
	if err := verifier.Check(ctx); err != nil {
		return LandResult{}, err
	}
	what := fmt.Sprintf("%s of %s to %s, for review", text.Count(merged.Commits, "commit"), l.source.Name, l.reviewBranch())
	if err := l.confirm(l.request.Yes, what, l.request.again()); err != nil {
		return LandResult{}, err
	}
	return l.pushForReview(ctx, "")
}

func (l *lander) openReview() *landings.Landing {
	if at := slices.IndexFunc(l.earlier, func(landing landings.Landing) bool { return landing.Stage == landings.InReview }); at >= 0 && l.task.Status == claims.Review {
		return &l.earlier[at]
	}
	return nil
}

// goneOnSinceReview reports whether the source has commits that the review never had. If that
// review has been merged, the rest of this run takes only those.
func (l *lander) goneOnSinceReview(ctx context.Context, delta codebase.Delta) (bool, error) {
	open := l.openReview()
	if open == nil || len(delta.Commits) == 0 {
		return false, nil
	}
	fate, err := l.code.FateOf(ctx, l.up, *open)
	if fate.Commit == "" || err != nil {
		return false, err
	}
	l.code.Merged = append(l.code.Merged, fate.Merged...)
	reviewed := slices.ContainsFunc(fate.Merged, func(tip string) bool { return l.code.Reaches(ctx, tip, l.source.Head) })
	return !reviewed, nil
}

// reviewBranch is the branch that a review is on already, or the user's own, or else the task's.
func (l *lander) reviewBranch() string {
	name, branch := l.source.Name, l.code.PlaceOf(l.task.ID).Branch
	teams := []string{"HEAD", l.up.Branch, l.up.Default, l.code.StateBranch}
	// A branch that the remote has is the user's own only if its commits there have passed as this task's.
	own := !l.up.Has(name) || l.ownsRemoteBranch
	if !own || l.up.TaskTip(l.task.ID) != "" || slices.Contains(teams, name) || landings.TaskOf(name) != "" {
		return branch
	}
	return name
}

// pushForReview pushes the task's commits for someone to merge. refusal is why they did not land, if they were to.
func (l *lander) pushForReview(ctx context.Context, refusal string) (LandResult, error) {
	about := l.describe(cmp.Or(l.landing.ID, landings.NewID())).Squash
	tip, err := l.code.ReviewTip(ctx, l.hooks, l.up, l.source, about)
	if err != nil {
		return LandResult{}, err
	}
	push := taskPush{label: "land", task: l.task.ID, branch: l.reviewBranch(), source: l.source, commit: tip}
	push.listen = l.knownLink(push.branch) == ""
	return pushTask(ctx, l.workspace, l.up, push, func(w *team.Writer, heard []string) (LandResult, error) {
		task, err := l.fenceOnBase(w)
		if err != nil {
			return LandResult{}, err
		}
		landing := landings.Landing{
			ID: about.Landing, Task: task.ID, Stage: landings.InReview, By: w.Me.Agent, At: w.Now.Second(), Commit: tip, Base: l.up.Tip, Rework: task.Rework,
			Link: cmp.Or(l.knownLink(push.branch), landings.LinkIn(heard)),
		}
		if open := l.openReview(); open != nil {
			landing.Link = cmp.Or(landing.Link, open.Link)
		}
		finished := view.EndTask(w, task, claims.Ending{Status: claims.Review})
		landing.Save(w.Tx)
		return LandResult{Finish: finished, Commit: tip, Branch: push.branch, Refusal: refusal, Fork: l.forkOf(task.ID), Link: landing.Link}, nil
	})
}

func (l *lander) knownLink(branch string) string {
	request := landings.PullRequest{
		Repository: transport.Canonical(l.teamURL), Base: l.up.Branch, Branch: branch, Title: text.Line(string(l.task.Title), 100), Body: landings.Closing(l.task.ID, ""),
	}
	if l.forkOf(l.task.ID) != "" {
		request.Fork = transport.Canonical(l.forkURL)
	}
	return request.Link()
}

func sayInReview(p *words.Printer, r LandResult) {
	if r.Refusal != "" {
		p.Line("%s cannot be pushed to: %s", r.Base, r.Refusal)
	}
	p.Line("%s is in review, as %s on %s.", r.Task, landings.Short(r.Commit), inFork(r.Branch, r.Fork))
	if r.Link == "" {
		p.Line("Open a pull request from that branch into %s.", r.Base)
	} else {
		p.Line("Its pull request into %s: %s", r.Base, text.Line(r.Link, 1000))
	}
	p.Advise("The task is done once that is merged. `collab land %s` updates it.", r.Task)
}
