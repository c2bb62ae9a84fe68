package landing

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"collab/claims"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// Conflicts trial-merges the in-flight task branches, with the caller's own as they are in this clone.
var Conflicts = ops.Flow(spec.Op{
	Name: "conflicts", Summary: "which task branches will collide, and where", ReadOnly: true,
	Tool: spec.Tool{Name: "show", Action: "conflicts", About: "which tasks in flight will collide, and in which files"},
}, conflicts, func(p *words.Printer, r ConflictsResult) {
	switch {
	case len(r.Tasks) == 0:
		p.Line("No task has a branch yet. `collab checkpoint` pushes one.")
	case len(r.Conflicts) == 0:
		p.Line("No conflicts among %s and %s.", text.List(r.Tasks, 10), r.Base)
	}
	sayConflicts(p, r.Conflicts, r.Base)
})

// ConflictsResult is the outcome of trial merges.
type ConflictsResult struct {
	Conflicts []Conflict `json:"conflicts"`
	// Base is the team's base, and Tasks are those whose branches were tried.
	Base  string   `json:"base"`
	Tasks []string `json:"tasks"`
}

// Conflict is a merge that will conflict, with whom to talk to.
type Conflict struct {
	landings.Collision
	Holder     string `json:"holder"`
	WithHolder string `json:"with_holder"`
	// Base is the task's, if it has one of its own.
	Base string `json:"base,omitempty"`
}

func conflicts(ctx context.Context, c *ops.Client, _ ops.None) (result ConflictsResult, err error) {
	ws, err := openWorkspace(ctx, c)
	if err != nil {
		return result, err
	}
	var mine []string
	var groups []baseGroup
	if err := ws.call.Read(ctx, func(r *ops.Reading) error {
		groups, mine = ws.byBase(r.Reader, tasksInFlight(r.Reader)), r.HeldIDs()
		return nil
	}); err != nil {
		return result, err
	}
	local, err := ws.code.LocalHeads(ctx)
	if err != nil {
		return result, err
	}
	maps.DeleteFunc(local, func(task, _ string) bool { return !slices.Contains(mine, task) })
	var collisions []landings.Collision
	result.Tasks = []string{}
	for _, group := range groups {
		up, err := group.code.Look(ctx, group.tasks...)
		if result.Base != "" && fault.Is(err, fault.NotFound) {
			continue // One task's base is gone, which its holder hears on landing.
		}
		if err != nil {
			return result, err
		}
		tried := candidates(up, group.tasks, local)
		found, err := group.code.Predict(ctx, up, tried, "")
		if err != nil {
			return result, err
		}
		result.Base, collisions = cmp.Or(result.Base, up.Branch), append(collisions, found...)
		result.Tasks = append(result.Tasks, list.Map(tried, func(candidate codebase.Candidate) string { return candidate.Task })...)
	}
	return ops.Look(ctx, ws.call.Cached(), func(r *ops.Reading) (ConflictsResult, error) {
		result.Conflicts = describeConflicts(r.Reader, collisions)
		return result, nil
	})
}

// tasksInFlight are the unfinished tasks that may have a branch on the remote.
func tasksInFlight(r *team.Reader) []string {
	board := r.Board()
	named := list.Union(
		list.Map(board.Claims(), func(claim *claims.Claim) string { return claim.Task }),
		list.Map(landings.Checkpoints(r.View), func(checkpoint landings.Checkpoint) string { return checkpoint.Task }),
		list.Map(landings.Open(r.View, ""), func(landing landings.Landing) string { return landing.Task }),
	)
	return list.Keep(named, func(id string) bool {
		task := board.Find(id)
		return task != nil && (task.Open() || task.Status == claims.Review)
	})
}

// candidates are the tasks' commits: those given, and otherwise the remote's.
func candidates(up codebase.Upstream, tasks []string, local map[string]string) (all []codebase.Candidate) {
	for _, task := range tasks {
		if head := cmp.Or(local[task], up.TaskTip(task)); head != "" {
			all = append(all, codebase.Candidate{Task: task, Head: head})
		}
	}
	return all
}

// describeConflicts adds who is on each side.
func describeConflicts(r *team.Reader, collisions []landings.Collision) []Conflict {
	board := r.Board()
	return list.Map(collisions, func(c landings.Collision) Conflict {
		conflict := Conflict{Collision: c, Holder: r.ResponsibleFor(c.Task), WithHolder: r.ResponsibleFor(c.With)}
		if task := board.Find(c.Task); task != nil {
			conflict.Base = task.Base
		}
		return conflict
	})
}

func sayConflicts(p *words.Printer, conflicts []Conflict, base string) {
	side := func(task, holder string) string {
		return words.Short(task + " (" + cmp.Or(holder, "unclaimed") + ")")
	}
	for _, conflict := range conflicts {
		with := words.Short(cmp.Or(conflict.Base, base))
		if conflict.With != "" {
			with = side(conflict.With, conflict.WithHolder)
		}
		p.Line("%s will conflict with %s in:", side(conflict.Task, conflict.Holder), with)
		for _, file := range conflict.Files {
			p.Line("  %s", text.Line(file, 200))
		}
		p.More(conflict.More, "")
	}
}
