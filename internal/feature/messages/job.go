package messages

import (
	"collab/internal/domain/presence"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// ReportJob shows the team what one of a runner's agents is at.
var ReportJob = ops.Queued(spec.Op{Name: "job report"}, nil, func(w *team.Writer, request JobRequest) (view.Delivery, error) {
	w.ChangeAgent(func(agent *presence.Agent) { agent.Job = &request.Job })
	return view.Delivery{}, nil
}, nil)

// JobRequest replaces the caller's last report.
type JobRequest struct{ presence.Job }

// Lazy lets it share another push, unless it is the job's last word.
func (r JobRequest) Lazy() bool { return !r.Stopped && !r.Ended }
