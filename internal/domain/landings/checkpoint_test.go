package landings

import (
	"fmt"
	"strings"
	"testing"

	"collab/gitstate/tree"
)

func TestCheckpointsKeepEachCollisionOnce(t *testing.T) {
	tx := tree.NewTx()
	save := func(task string, collisions ...Collision) int {
		return len(Checkpoint{Task: task, Commit: strings.Repeat("a", 40), Collisions: collisions}.Save(tx))
	}
	expect := func(want string) {
		t.Helper()
		if got := fmt.Sprint(Collisions(&tx.View)); got != want || tx.Err() != nil {
			t.Errorf("got %s, %v; want %s", got, tx.Err(), want)
		}
	}
	one, two := NewCollision("T2", "T1", []string{"a"}), NewCollision("T1", "T2", []string{"a", "b"})
	if news := fmt.Sprint(save("T1"), save("T2", one), save("T1", one), save("T2", two)); news != "0 1 0 1" {
		t.Errorf("news at each checkpoint: %s", news)
	}
	expect("[{T1 T2 [a b] 0}]")
	save("T1")
	expect("[]")
	save("T1", one)
	DropCheckpoint(tx, "T1", true)
	expect("[{T2  [a] 0}]")
}
