// Package queuing takes one run of land through the landing queue. It verifies the change on top of
// those ahead of it, waits for its turn, and finds out who is to blame for a failure. It never moves the base.
package queuing

import (
	"context"
	"os"

	"collab/internal/domain/queue"
	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// Feature has the writes that a lander calls. They are pure, so that they can share a push.
func Feature() ops.Feature {
	return ops.Feature{Ops: []ops.Operation{enter, extend, leave, giveWay, reportBase}, Tick: tick}
}

var enter = ops.Write(spec.Op{Name: "queue enter"}, func(w *team.Writer, entry queue.Entry) (queue.Entry, error) {
	task, _, err := w.Board().Fence(w.Me.Actor, entry.Task, entry.Generation)
	if err != nil {
		return entry, err
	}
	if err := w.Flags().MayFinish(task.ID); err != nil {
		return entry, err
	}
	w.PruneQueue()
	entry.Holder, entry.Clone = w.Me.Agent, w.Me.Clone
	w.Event("queued", task.ID, "queued %s for landing", task.ID)
	return queue.Enter(w.Tx, w.Now, entry), nil
}, nil)

type extension struct {
	ID    string      `json:"id"`
	Stage queue.Stage `json:"stage"`
	// Tip, if set, is where a plain push has put the base.
	Tip queue.Point `json:"tip"`
}

// extend gives an entry a new deadline. One that is gone stays gone.
var extend = ops.Write(spec.Op{Name: "queue extend"}, func(w *team.Writer, request extension) (ops.None, error) {
	w.PruneQueue()
	for _, entry := range queue.All(w.View) {
		if entry.ID != request.ID {
			continue
		}
		entry.Stage = request.Stage
		queue.Enter(w.Tx, w.Now, entry)
		if request.Tip.Commit != "" {
			queue.ReadBase(w.View, entry.Onto).Landed(request.Tip, false).Save(w.Tx)
		}
	}
	return ops.None{}, nil
}, nil)

type departure struct {
	ID string `json:"id"`
}

var leave = ops.Write(spec.Op{Name: "queue leave"}, takeOut, nil)

func takeOut(w *team.Writer, request departure) (ops.None, error) {
	for _, entry := range queue.All(w.View) {
		if entry.ID == request.ID {
			queue.Remove(w.Tx, entry.Task)
			w.Event("unqueued", entry.Task, "took %s out of the landing queue", entry.Task)
		}
	}
	return ops.None{}, nil
}

type baseReport struct {
	Branch string `json:"branch"`
	queue.BaseFailure
	Suspects []string `json:"suspects"`
	// Seen is the recorded tip from before the base was checked.
	Seen queue.Point `json:"seen"`
}

type baseVerdict struct {
	Cause queue.Cause `json:"cause"`
	Fix   string      `json:"fix"`
}

var reportBase = ops.Write(spec.Op{Name: "queue base"}, func(w *team.Writer, report baseReport) (verdict baseVerdict, err error) {
	if base := queue.ReadBase(w.View, report.Branch); base.Tip != report.Seen && base.Tip.Tree != report.Tree && base.Good == base.Tip {
		return verdict, fault.New(fault.Outdated, "The base has been mended meanwhile.")
	}
	verdict.Cause, verdict.Fix, err = w.ReportBase(report.Branch, report.BaseFailure, report.Suspects)
	return verdict, err
}, nil)

// tick takes this clone's entries out of the queue as soon as their land has died.
func tick(ctx context.Context, call *ops.Call) error {
	if alive, _ := os.ReadDir(call.Service.Local.Path("verify", "alive")); len(alive) == 0 {
		return nil // A land that is killed leaves its lock's file.
	}
	return call.Cached().Read(ctx, func(r *ops.Reading) error {
		dropAbandoned(call, r.Reader)
		return nil
	})
}

func dropAbandoned(call *ops.Call, r *team.Reader) {
	service := call.Service
	for _, entry := range queue.All(r.View) {
		if entry.Clone != r.Me.Clone {
			continue
		}
		// With the dead run's lock in hand, nobody else here sets about the same.
		release, free, _ := hold(service.Local, entry.ID)
		if !free {
			continue
		}
		service.Go(func(ctx context.Context) {
			defer release()
			_, err := ops.Transact(ctx, call, ops.Push{NoAgent: true}, func(w *team.Writer) (ops.None, error) { return takeOut(w, departure{entry.ID}) })
			if err != nil {
				service.Log("taking %s out of the landing queue: %v", entry.Task, err)
			}
		})
	}
}
