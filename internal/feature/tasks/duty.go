package tasks

import (
	"collab/claims"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Duty says whether the caller should resume a task, take one, park or stop. To park, pass its Tip
// to ops.Await with a timeout of some seconds, since a lease expires without a commit.
var Duty = ops.LocalRead(spec.Op{Name: "duty"}, func(r *ops.Reading, request DutyRequest) (DutyResult, error) {
	duty, err := r.Duty(request.Match, request.Skip...)
	return DutyResult{Duty: duty, Tip: r.Snapshot.Tip().String()}, err
}, nil).ForMembers()

// DutyRequest says which tasks the caller cares for.
type DutyRequest struct {
	claims.Match
	// Skip are ids to treat as if they did not match.
	Skip []string `json:"skip,omitempty"`
}

// DutyResult is the next step, and the commit that was read.
type DutyResult struct {
	team.Duty
	Tip string `json:"tip"`
	view.Age
}
