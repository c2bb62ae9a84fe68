package landing

import (
	"context"
	"errors"
	"slices"
	"strings"

	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// Checkpoint pushes a task's commits to its branch, under the fence, and predicts collisions.
var Checkpoint = ops.Flow(spec.Op{
	Name: "checkpoint", Summary: "push your task's commits, and learn of collisions",
	Tool: spec.Tool{Name: "land", Action: "checkpoint", About: "push only the task's branch, so that someone could take over"},
}, checkpoint, sayCheckpoint)

// CheckpointRequest pushes a task's commits.
type CheckpointRequest struct {
	Note string `json:"note,omitempty" cli:"--note TEXT" help:"where the work stands, for whoever takes over" check:"the note"`
	Pushing
}

// CheckpointResult is a task's branch as the remote now has it.
type CheckpointResult struct {
	Task   string `json:"task"`
	Branch string `json:"branch"`
	// Fork is the remote that has Branch, if that is the user's fork.
	Fork   string `json:"fork,omitempty"`
	Commit string `json:"commit"`
	// Pushed is false if the remote had these commits already.
	Pushed    bool       `json:"pushed"`
	Conflicts []Conflict `json:"conflicts"`
	Leftovers
}

func checkpoint(ctx context.Context, c *ops.Client, request CheckpointRequest) (result CheckpointResult, err error) {
	ws, current, err := openToPush(ctx, c)
	if err != nil {
		return result, err
	}
	var inFlight []string
	claim, err := ops.Look(ctx, ws.call, func(r *ops.Reading) (*claims.Claim, error) {
		id, err := meantTask(r, request.ID, current)
		if err != nil {
			return nil, err
		}
		inFlight = onBase(r.Reader, tasksInFlight(r.Reader), r.BaseOf(id))
		ws.code = ws.codeFor(r.Reader, id, inFlight...)
		_, claim, err := r.Board().Fence(r.Me.Actor, id, 0)
		return claim, err
	})
	if err != nil {
		return result, err
	}
	source, err := ws.code.FindSource(ctx, claim.Task, current, request.From)
	if err != nil {
		return result, err
	}
	up, err := ws.code.Look(ctx, inFlight...)
	if err != nil {
		return result, err
	}
	pushed := up.TaskTip(claim.Task) != source.Head
	if pushed {
		if err := ws.requireSuperseded(ctx, source, up, claim.Task); err != nil {
			return result, err
		}
		if err := ws.confirm(request.Yes, source.Name+" to "+ws.code.PlaceOf(claim.Task).String(), "collab checkpoint "+claim.Task+request.options()); err != nil {
			return result, err
		}
	}
	left, err := source.Uncommitted(ctx)
	if err != nil {
		return result, err
	}
	collisions, err := ws.code.Predict(ctx, up, candidates(up, inFlight, map[string]string{claim.Task: source.Head}), claim.Task)
	if err != nil {
		ws.progress.Warn("Conflicts could not be predicted: %v", err)
	}
	push := taskPush{label: "checkpoint", task: claim.Task, branch: ws.code.PlaceOf(claim.Task).Branch, source: source, commit: source.Head}
	result = CheckpointResult{Task: claim.Task, Branch: push.branch, Commit: source.Head, Pushed: pushed, Leftovers: ws.leftovers(left)}
	result.Conflicts, err = pushTask(ctx, ws, up, push, func(w *team.Writer, _ []string) ([]Conflict, error) {
		return recordCheckpoint(w, claim, source.Head, request.Note, collisions)
	})
	result.Fork = ws.forkOf(claim.Task)
	if errors.Is(err, errMoved) {
		err = fault.New(fault.Outdated, "The task's branch changed on the remote meanwhile. Nothing was pushed.").WithHint("Run this again.")
	}
	return result, err
}

func recordCheckpoint(w *team.Writer, claim *claims.Claim, commit, note string, collisions []landings.Collision) ([]Conflict, error) {
	task, _, err := w.Board().Fence(w.Me.Actor, claim.Task, claim.Generation)
	if err != nil {
		return nil, err
	}
	inFlight := tasksInFlight(&w.Reader)
	collisions = list.Keep(collisions, func(c landings.Collision) bool { return c.With == "" || slices.Contains(inFlight, c.Other(task.ID)) })
	claims.Annotate(w.Tx, task, w.Me.Agent, w.Now.Second(), note)
	news := landings.Checkpoint{Task: task.ID, Commit: commit, By: w.Me.Agent, At: w.Now.Second(), Collisions: collisions}.Save(w.Tx)
	w.Event("checkpoint", task.ID, "pushed a checkpoint of %s", strings.TrimSuffix(task.ID+": "+text.Line(note, 120), ": "))
	for _, collision := range news {
		other := collision.Other(task.ID)
		if holder := w.ResponsibleFor(other); holder != "" {
			w.Notify(holder, inbox.Conflict, other, "Your %s will conflict with %s (%s) in %s. Agree who goes first; `collab conflicts` shows where things stand.",
				other, task.ID, w.Me.Agent, text.Line(text.List(collision.Files, 5), 600))
		}
	}
	return describeConflicts(&w.Reader, collisions), nil
}

func sayCheckpoint(p *words.Printer, r CheckpointResult) {
	if r.Pushed {
		p.Line("Pushed %s to %s.", landings.Short(r.Commit), inFork(r.Branch, r.Fork))
	} else {
		p.Line("%s is already at %s.", r.Branch, landings.Short(r.Commit))
	}
	r.say(p)
	sayConflicts(p, r.Conflicts, "the base")
}
