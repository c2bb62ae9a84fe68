package team

import (
	"slices"
	"testing"
	"time"

	"collab/brainstorm"
	"collab/claims"
	"collab/gitstate"
	"collab/internal/leaf/lease"
)

func TestNextPrefersUrgentThenProposedThenFittingThenUnblocking(t *testing.T) {
	now := lease.Now{Time: time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC), Clock: lease.HostClock}
	w := NewWriter(&Reader{Now: now, Me: Identity{Handle: "ana", Actor: claims.Actor{Agent: "ana"}}}, gitstate.NewTx())
	w.Tx.Put(brainstorm.InputPath("ana"), []byte("- Postgres schema"))
	if _, err := claims.Add(w.Tx, now, "ben", []claims.Task{
		{Title: "plain"}, {Title: "unblocks"}, {Title: "blocked", After: []string{"unblocks"}}, {Title: "Migrate the Postgres schema"},
		{Title: "proposed", Contributors: []string{"ben", "ana"}}, {Title: "urgent", Priority: 1}, {Title: "later", Priority: -1, Contributors: []string{"ana"}},
	}); err != nil {
		t.Fatal(err)
	}
	var got []string
	for task := w.bestReady(w.Board()); task != nil; task = w.bestReady(w.Board()) {
		got = append(got, task.ID)
		claims.HandOver(w.Tx, now, task, w.Me.Actor, claims.Terms{})
	}
	if !slices.Equal(got, []string{"T6", "T5", "T4", "T2", "T1", "T7"}) {
		t.Errorf("got %v", got)
	}
}
