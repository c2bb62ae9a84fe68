package views

import (
	"collab/flags"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

type StatusRequest struct{}
type Participant struct{ Agents []view.Agent }
type StatusResult struct {
	Flags        []flags.Flag
	Participants []Participant
}

var Status = ops.Read(spec.Op{Name: "status"}, func(*team.Reader, StatusRequest) (StatusResult, error) { return StatusResult{}, nil }, nil)
