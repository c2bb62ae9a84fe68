package ops

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"collab/claims"
	"collab/flags"
	"collab/gitstate"
	"collab/internal/domain/inbox"
	"collab/internal/leaf/lease"
)

// memoryState is a transaction by ana on an empty branch, with no remote behind it.
func memoryState() *State {
	tx := gitstate.NewTx()
	now := lease.Now{Time: time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC), Clock: lease.HostClock}
	return &State{Tx: tx, View: &tx.View, Now: now, Me: Identity{Handle: "ana", Actor: claims.Actor{Agent: "ana"}}}
}

// drawBacklog adds tasks in every stage of life, and returns each one's stage.
func drawBacklog(t *rapid.T, s *State) (ids []string, stages map[string]string) {
	stages = map[string]string{}
	for i := range rapid.IntRange(1, 8).Draw(t, "tasks") {
		draft := claims.Task{Title: "work"}
		if i > 0 {
			draft.After = rapid.SliceOfN(rapid.SampledFrom(ids), 0, 2).Draw(t, "after")
		}
		added, err := claims.Add(s.Tx, s.Now, "ana", []claims.Task{draft})
		if err != nil {
			t.Fatal(err)
		}
		task, holder := added[0], fmt.Sprint("ben/", i)
		stage := rapid.SampledFrom([]string{"new", "held", "released", "review", "done", "failed", "cancelled"}).Draw(t, "stage")
		if ids, stages[task.ID] = append(ids, task.ID), stage; stage != "new" {
			task = claims.HandOver(s.Tx, s.Now, task, claims.Actor{Agent: holder}, claims.Terms{}).Task
		}
		if stage == "released" {
			claims.End(s.Tx, s.Now, task, claims.Ending{By: holder})
		} else if stage != "new" && stage != "held" {
			claims.End(s.Tx, s.Now, task, claims.Ending{By: holder, Status: claims.State(stage)})
		}
	}
	return ids, stages
}

func TestAnOverrideTouchesExactlyTheTaskAndItsStartedDependents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := memoryState()
		ids, stages := drawBacklog(t, s)
		root := rapid.SampledFrom(ids).Draw(t, "flagged")
		if _, err := s.RaiseFlag(flags.Draft{Task: root, Decision: "this"}); err != nil {
			t.Fatal(err)
		}
		before := s.Board()
		result, err := s.Override(OverrideRequest{ID: "F1", Decision: "that"})
		if err != nil {
			t.Fatal(err)
		}
		after, rests, notice := s.Board(), map[string]bool{}, inbox.Get(s.View, 1).Value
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
			case told != waits, (checkFinish(s, task) != nil) != waits:
				t.Fatalf("%s (%s): told %v, finishing gives %v", id, stage, told, checkFinish(s, task))
			}
		}
	})
}

func TestOverridingAPersonaWithoutATaskWakesItsAgent(t *testing.T) {
	s := memoryState()
	if _, err := s.RaiseFlag(flags.Draft{Question: "Tabs?", Decision: "yes", Persona: true}); err != nil {
		t.Fatal(err)
	}
	result, err := s.Override(OverrideRequest{ID: "1", Decision: "no"})
	if err != nil || result.Previous != "yes" || len(result.Rework) > 0 || !slices.Equal(result.Notified, []string{"ana"}) {
		t.Errorf("got %+v, %v", result, err)
	}
}
