package codebase

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"collab/claims"
	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
)

// Strays finds the latest commits that were made for a task in linked worktrees, but are on no task's
// branch. A Name is empty for a detached HEAD. This worktree counts as the task's from the time
// since, unless that is zero. If git's files show that there are none, it starts no process.
func (c Code) Strays(ctx context.Context, task string, since time.Time) (strays []Source, err error) {
	worktrees, _ := os.ReadDir(filepath.Join(c.Repo.Common, "worktrees")) // Without the folder, there are none.
	for _, worktree := range worktrees {
		name, from := worktree.Name(), time.Time{}
		if name == c.Repo.Worktree() {
			from = since
		}
		if !c.mayHaveStrays(name, task, from) {
			continue
		}
		head := "worktrees/" + name + "/HEAD"
		found, err := c.latestKept(ctx, head, landings.MadeFor(task, c.moves(ctx, head), from))
		if err != nil {
			return nil, err
		}
		strays = append(strays, found...)
	}
	return strays, nil
}

// LeftOut finds a stray whose changes neither the source nor the base has. Its Head is empty if there is none.
func (c Code) LeftOut(ctx context.Context, up Upstream, source Source, task string) (Source, error) {
	strays, err := c.Strays(ctx, task, time.Time{})
	return list.Find(strays, func(stray Source) bool {
		// A stray that cannot be compared with them is in neither.
		copied, _ := c.MergedAs(ctx, Upstream{Tip: source.Head}, stray.Head, "")
		merged, _ := c.MergedAs(ctx, up, stray.Head, "")
		return copied == "" && merged == ""
	}), err
}

// mayHaveStrays is false if a worktree's reflog does not name the task's branch, and has not grown since then.
func (c Code) mayHaveStrays(worktree, task string, since time.Time) bool {
	path := filepath.Join(c.Repo.Common, "worktrees", worktree, "logs", "HEAD")
	info, err := os.Stat(path)
	if err != nil {
		return disk.Exists(filepath.Join(c.Repo.Common, "reftable"))
	}
	log, _ := os.ReadFile(path) // Git could not read it either.
	return !since.IsZero() && !info.ModTime().Before(since) || strings.Contains(strings.ToUpper(string(log)), strings.ToUpper(landings.Branch(claims.Key(task))))
}

// moves reads a reflog, oldest first.
func (c Code) moves(ctx context.Context, head string) (moves []landings.Move) {
	// Git fails for a HEAD without a commit or without a reflog, which has no moves to go by.
	out, _ := c.Repo.Run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", head, "--")
	for line := range strings.Lines(out) {
		commit, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		_, rest, _ = strings.Cut(rest, "@{")
		at, why, _ := strings.Cut(rest, "} ")
		seconds, _ := strconv.ParseInt(at, 10, 64) // An entry without a note is no commit, whenever it was.
		moves = append(moves, landings.Move{Commit: commit, Why: why, At: time.Unix(seconds, 0)})
	}
	slices.Reverse(moves)
	return moves
}

// latestKept leaves out the commits that were discarded, that a later one includes, or that a task's branch has.
func (c Code) latestKept(ctx context.Context, head string, commits []string) (latest []Source, err error) {
	const mostJudged = 200 // They go on a command line.
	commits = list.Last(commits, mostJudged)
	if len(commits) == 0 {
		return nil, nil
	}
	discarded, err := c.Repo.Run(ctx, slices.Concat([]string{"rev-list"}, commits, []string{"--not", "--branches", head, "--"})...)
	commits = list.Keep(commits, func(commit string) bool { return !strings.Contains(discarded, commit) })
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	tips, err := c.Repo.Run(ctx, append([]string{"merge-base", "--independent"}, commits...)...)
	if err != nil {
		return nil, err
	}
	for tip := range strings.FieldsSeq(tips) {
		listed, err := c.Repo.Run(ctx, "for-each-ref", "--contains", tip, "--sort=committerdate", "--format=%(refname:lstrip=2)", git.Heads)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(listed, landings.Branch("")) {
			nearest, _, _ := strings.Cut(listed, "\n")
			latest = append(latest, Source{Name: nearest, Head: tip})
		}
	}
	return latest, nil
}
