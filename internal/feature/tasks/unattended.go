package tasks

import (
	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// AddCost adds what a model was paid to a task's cost.
var AddCost = ops.Queued(spec.Op{Name: "task cost"}, nil, func(w *team.Writer, request CostRequest) (view.Delivery, error) {
	if task := w.Board().Find(request.ID); task != nil {
		claims.Update(w.Tx, task, func(t *claims.Task) { t.Cost += request.Dollars })
	}
	return view.Delivery{}, nil
}, nil)

// CostRequest is the cost of one attempt.
type CostRequest struct {
	ID      string  `json:"id"`
	Dollars float64 `json:"dollars"`
}

// Lazy lets it share the push that lands the task.
func (CostRequest) Lazy() bool { return true }

// SetResult stores what a research or decision task found, ahead of the landing that finishes it.
var SetResult = ops.Write(spec.Op{Name: "task result"}, func(w *team.Writer, request ResultRequest) (ops.None, error) {
	task, _, err := w.Board().Fence(w.Me.Actor, request.ID, 0)
	if err == nil {
		claims.Update(w.Tx, task, func(t *claims.Task) { t.Result, t.Rework = tree.Text(request.Result), nil })
	}
	return ops.None{}, err
}, nil)

// ResultRequest is a held task's result.
type ResultRequest struct {
	ID     string `json:"id"`
	Result string `json:"result,omitempty" check:"the result"`
}
