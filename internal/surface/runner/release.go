package runner

import (
	"context"
	"errors"
	"time"

	"collab/internal/feature/landing"
	"collab/internal/feature/tasks"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
)

// releaseAll gives back what the job holds as it ends, even after an interrupt.
func (j *job) releaseAll(ctx context.Context) {
	released, err := releaseHeld(context.WithoutCancel(ctx), j.agent, "Its runner was stopped.")
	for _, id := range released {
		j.event("Gave %s back.", id)
	}
	j.locked(func() { j.result.Released = append(j.result.Released, released...) })
	if err != nil {
		j.event("Could not give its task back, so the claim stands until its lease runs out: %v", err)
	}
}

func releaseHeld(ctx context.Context, agent *ops.Client, why string) (released []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	// Fresh, since a claim that was interrupted may have reached the remote.
	held, err := look(ctx, agent.Fresh(), func(r *ops.Reading) ([]string, error) { return r.HeldIDs(), nil })
	for _, id := range held {
		failed := release(ctx, agent, id, why)
		if failed == nil {
			released = append(released, id)
		}
		err = errors.Join(err, failed)
	}
	return released, err
}

// release pushes a task's commits, if it can, and gives the task back.
func release(ctx context.Context, agent *ops.Client, id, why string) error {
	_, err := ops.Do(ctx, agent, tasks.Release, tasks.ReleaseRequest{Held: tasks.Held{ID: id}, Note: why + keepWork(ctx, agent, id)})
	return err
}

// keepWork checkpoints a task, and returns a sentence on where its commits are. The run had the
// user's consent to push.
func keepWork(ctx context.Context, agent *ops.Client, id string) string {
	code := agent.Service.Code(ctx, agent.Caller)
	tip, err := code.LocalTip(ctx, id)
	if err == nil && tip == "" {
		return ""
	}
	if up, err := code.Look(ctx); err == nil && tip != "" && code.Reaches(ctx, up.Tip, tip) {
		return "" // Nothing was committed, and an empty branch would stay on the remote.
	}
	pushed, err := ops.Do(ctx, agent, landing.Checkpoint, landing.CheckpointRequest{Pushing: landing.Pushing{ID: id, Yes: true}})
	if err != nil {
		return " Its latest commits could not be pushed (" + string(fault.From(err).Code) + "), and are on that machine."
	}
	return " Any work so far is on the branch " + pushed.Branch + "."
}
