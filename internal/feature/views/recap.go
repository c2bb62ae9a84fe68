package views

import (
	"context"
	"slices"
	"time"

	"collab/claims"
	"collab/gitstate/commits"
	"collab/internal/domain/overview"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
)

// looked is the commit up to which this clone's person has read. It moves only when they say so:
// a screen that was left on has not looked.
type looked struct {
	Commit string    `json:"commit"`
	At     time.Time `json:"at"`
}

func lookedPath(r *ops.Reading) string { return r.Call.Service.Local.Path("looked.json") }

// CatchUp starts "since you last looked" again, from the state that the view showed.
var CatchUp = ops.Hosted(spec.Op{
	Name: "caught up", Action: spec.Action{Label: "Caught up", Key: "C"},
}, func(ctx context.Context, call *ops.Call, request CatchUpRequest) (ops.None, error) {
	return ops.Look(ctx, call.Cached(), func(r *ops.Reading) (ops.None, error) {
		var shown looked
		r.History(func(commit *commits.Commit) bool {
			shown = looked{Commit: commit.Hash.String(), At: commit.Time}
			return shown.Commit != request.Version
		})
		if shown.Commit != request.Version {
			return ops.None{}, fault.New(fault.Outdated, "The team's history is no longer as you saw it.").WithHint("Read the list again.")
		}
		return ops.None{}, disk.WriteJSON(lookedPath(r), shown)
	})
}, func(p *words.Printer, _ ops.None) { p.Line("You are caught up.") }).ForMembers()

// CatchUpRequest names the overview that was read.
type CatchUpRequest struct {
	Version string `json:"version" view:"-"`
}

func (b builder) recap(r *ops.Reading) overview.Recap {
	last := disk.Load[looked](lookedPath(r)) // Without it, all is news.
	updates, partial := r.Recall(last.Commit)
	slices.Reverse(updates)
	d := digest(b.Reader, updates)
	recap := overview.Recap{Since: last.At, Partial: partial, ID: r.Snapshot.Tip().String(), Actions: b.offer(CatchUp)}
	add := func(title string, updates []ops.Update) {
		if len(updates) > 0 {
			slices.Reverse(updates)
			recap.Groups = append(recap.Groups, overview.Group{Title: title, List: overview.FirstAs(updates, b.rows, b.entry)})
		}
	}
	add("landed", d.Landed)
	add("failed", list.Keep(updates, func(update ops.Update) bool { return update.Kind == string(claims.Failed) }))
	add("decided", list.Map(d.Decided, func(decided Decided) ops.Update { return decided.Update }))
	add("overridden", d.Overridden)
	add("said in your name", d.Said)
	if len(recap.Groups) == 0 {
		return overview.Recap{}
	}
	return recap
}
