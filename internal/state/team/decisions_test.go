package team

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"collab/claims"
	"collab/flags"
	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/leaf/lease"
)

// memoryWriter is a transaction by ana on an empty branch, with no remote behind it.
func memoryWriter() *Writer {
	tx := tree.NewTx()
	now := lease.Now{Time: time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC), Clock: lease.HostClock}
	return NewWriter(&Reader{Now: now, Me: Identity{Handle: "ana", Actor: claims.Actor{Agent: "ana"}}}, tx)
}

// drawBacklog adds tasks in every stage of life, and returns each one's stage.
func drawBacklog(t *rapid.T, w *Writer) (ids []string, stages map[string]string) {
	stages = map[string]string{}
	for i := range rapid.IntRange(1, 8).Draw(t, "tasks") {
		draft := claims.Task{Title: "work"}
		if i > 0 {
			draft.After = rapid.SliceOfN(rapid.SampledFrom(ids), 0, 2).Draw(t, "after")
		}
		added, err := claims.Add(w.Tx, w.Now, "ana", []claims.Task{draft})
		if err != nil {
			t.Fatal(err)
		}
		task, holder := added[0], fmt.Sprint("ben/", i)
		stage := rapid.SampledFrom([]string{"new", "held", "released", "review", "done", "failed", "cancelled"}).Draw(t, "stage")
		ids, stages[task.ID] = append(ids, task.ID), stage
		if stage != "new" {
			task = claims.HandOver(w.Tx, w.Now, task, claims.Actor{Agent: holder}, claims.Terms{}).Task
		}
		if stage == "released" {
			claims.End(w.Tx, w.Now, task, claims.Ending{By: holder})
		} else if stage != "new" && stage != "held" {
			claims.End(w.Tx, w.Now, task, claims.Ending{By: holder, Status: claims.State(stage)})
		}
	}
	return ids, stages
}

func TestAnOverrideTouchesExactlyTheTaskAndItsStartedDependents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := memoryWriter()
		ids, stages := drawBacklog(t, w)
		root := rapid.SampledFrom(ids).Draw(t, "flagged")
		if _, err := w.RaiseFlag(flags.Draft{Task: root, Decision: "this"}); err != nil {
			t.Fatal(err)
		}
		before := w.Board()
		result, err := w.Override(w.Flags().All[0], flags.Ruling{Decision: "that"})
		if err != nil {
			t.Fatal(err)
		}
		after, rests, notice := w.Board(), map[string]bool{}, inbox.Get(w.View, 1)
		for i, id := range ids {
			old, task, stage := before.Find(id), after.Find(id), stages[id]
			rests[id] = id == root || slices.ContainsFunc(task.After, func(other string) bool { return rests[other] })
			rework := id == root || rests[id] && stage != "new" && stage != "cancelled"
			reopened, waits := rework && (stage == "done" || stage == "review"), rework && stage == "held"
			told := notice != nil && slices.Contains(notice.Agents, fmt.Sprint("ben/", i))
			switch {
			case slices.Contains(result.Rework, id) != rework, slices.Contains(task.Rework, "F1") != rework:
				t.Fatalf("%s (%s): rework should be %v, in %+v", id, stage, rework, result)
			case reopened && !task.Open(), !reopened && task.Status != old.Status, after.Claim(id) != before.Claim(id):
				t.Fatalf("%s (%s) is now %s", id, stage, after.State(task))
			case told != waits, (w.Flags().MayFinish(id) != nil) != waits:
				t.Fatalf("%s (%s): told %v, finishing gives %v", id, stage, told, w.Flags().MayFinish(id))
			}
		}
	})
}

func TestOverridingAPersonaWithoutATaskWakesItsAgent(t *testing.T) {
	w := memoryWriter()
	if _, err := w.RaiseFlag(flags.Draft{Question: "Tabs?", Decision: "yes", Persona: true}); err != nil {
		t.Fatal(err)
	}
	result, err := w.Override(w.Flags().All[0], flags.Ruling{Decision: "no"})
	if err != nil || result.Previous != "yes" || len(result.Rework) > 0 || !slices.Equal(result.Notified, []string{"ana"}) {
		t.Errorf("got %+v, %v", result, err)
	}
}
