package landings

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"collab/claims"
)

// A Move is an entry in the reflog of a worktree's HEAD.
type Move struct {
	// Commit is where HEAD moved to, and Why is git's note, like "commit: Add the form".
	Commit, Why string
	At          time.Time
}

// switched names the branches between which the move switched, or renamed one. Any other move has none.
func (m Move) switched() (from, to string) {
	if !strings.HasPrefix(m.Why, "checkout: ") && !strings.HasPrefix(m.Why, "Branch: renamed ") {
		return "", ""
	}
	before, to, _ := strings.Cut(m.Why, " to ")
	from = before[strings.LastIndex(before, " ")+1:]
	return strings.TrimPrefix(from, "refs/heads/"), strings.TrimPrefix(to, "refs/heads/")
}

func (m Move) isAny(commands ...string) bool {
	return slices.ContainsFunc(commands, func(command string) bool { return strings.HasPrefix(m.Why, command) })
}

// MadeFor picks the commits that were made for a task from a linked worktree's moves, oldest first.
// A worktree belongs to the task whose branch it last had. It also belongs to the task from the time
// since, unless that is zero. Commits that were only fetched, checked out or rebased are nobody's work.
func MadeFor(task string, moves []Move, since time.Time) (commits []string) {
	owner := ""
	for _, move := range moves { // It began on the branch that it first left.
		if from, _ := move.switched(); from != "" {
			owner = TaskOf(from)
			break
		}
	}
	for _, move := range moves {
		from, to := move.switched()
		owner = cmp.Or(TaskOf(to), TaskOf(from), owner)
		belongs := claims.Key(owner) == claims.Key(task) || !since.IsZero() && !move.At.Before(since)
		makes := move.isAny("commit", "cherry-pick", "revert", "am:")
		rewrites := len(commits) > 0 && move.isAny("rebase", "pull", "merge") && !strings.Contains(move.Why, "Fast-forward")
		if belongs && (makes || rewrites) {
			commits = append(commits, move.Commit)
		}
	}
	return commits
}
