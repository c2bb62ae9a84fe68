package landings

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestWhichCommitsOfAWorktreeAreATasks(t *testing.T) {
	const leaves, returns = "checkout: moving from collab/task/T1 to mine", "checkout: moving from mine to collab/task/T1"
	for name, c := range map[string]struct {
		moves []string
		// since and want are places in moves, from 1.
		since int64
		want  string
	}{
		"switched away":           {moves: []string{leaves, "commit: a", "commit (amend): a"}, want: "2 3"},
		"switched back":           {moves: []string{leaves, "commit: a", returns}, want: "2"},
		"renamed":                 {moves: []string{"commit: a", "Branch: renamed refs/heads/collab/task/T1 to refs/heads/mine"}, want: "1"},
		"rebased":                 {moves: []string{leaves, "commit: a", "pull --rebase (pick): a"}, want: "2 3"},
		"another's branch pulled": {moves: []string{leaves, "commit: a", "checkout: moving from mine to theirs", "pull: Fast-forward"}, want: "2"},
		"only looked at":          {moves: []string{leaves, "pull: Fast-forward", "reset: moving to theirs"}},
		"before it had the task":  {moves: []string{"commit: a", returns}},
		"given to another task":   {moves: []string{leaves, "checkout: moving from mine to collab/task/T2", "commit: a"}},
		"a subject is no switch":  {moves: []string{"commit: " + leaves, "commit: b"}},
		"since the claim":         {moves: []string{"commit: a", "commit: b"}, since: 2, want: "2"},
		"older work rebased":      {moves: []string{"commit: a", "rebase (pick): a"}, since: 2},
	} {
		var moves []Move
		for i, why := range c.moves {
			moves = append(moves, Move{Commit: strconv.Itoa(i + 1), Why: why, At: time.Unix(int64(i+1), 0)})
		}
		var since time.Time
		if c.since > 0 {
			since = time.Unix(c.since, 0)
		}
		if got := strings.Join(MadeFor("t1", moves, since), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
