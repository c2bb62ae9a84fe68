package landing

import (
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
)

// Clean removes the worktrees and task branches whose work is on the base.
var Clean = ops.Flow(spec.Op{
	Name: "clean", Summary: "remove the worktrees and task branches whose work has landed",
	Details: "It never deletes unlanded or uncommitted work, and names what it keeps. A worktree's ignored files go with it.",
}, clean, sayCleaned)

// CleanRequest asks for tidying up. The command line adds the rest of what All means.
type CleanRequest struct {
	All bool `json:"all,omitempty" cli:"--all" help:"also leave, and take collab out of this clone and, if the session has ended, off the remote"`
	Yes bool `json:"yes,omitempty" cli:"--yes" help:"delete an ended session from the remote without asking"`
	// Only, if set, is the one task to tidy up after.
	Only string `json:"-"`
}

// CleanResult says what went, and what stayed and why.
type CleanResult struct {
	Removed []codebase.Remnant `json:"removed"`
	Kept    []codebase.Remnant `json:"kept"`
}

// Add sorts remnants by whether there was a reason to keep them.
func (r *CleanResult) Add(remnants ...codebase.Remnant) {
	for _, remnant := range remnants {
		if remnant.Reason == "" {
			r.Removed = append(r.Removed, remnant)
		} else {
			r.Kept = append(r.Kept, remnant)
		}
	}
}

// cleaning is the tasks that have a branch, and what the state says of them.
type cleaning struct {
	*workspace
	all        bool
	local      map[string]string
	groups     []baseGroup
	done, held map[string]bool
	result     CleanResult
}

func clean(ctx context.Context, c *ops.Client, request CleanRequest) (CleanResult, error) {
	ws, err := openWorkspace(ctx, c)
	if err != nil {
		return CleanResult{}, err
	}
	job := &cleaning{workspace: ws, all: request.All, result: CleanResult{Removed: []codebase.Remnant{}, Kept: []codebase.Remnant{}}}
	if err := job.survey(ctx, request.Only); err != nil {
		return job.result, err
	}
	for _, group := range job.groups {
		if err := job.cleanGroup(ctx, group); err != nil {
			return job.result, err
		}
	}
	if request.Only != "" {
		return job.result, nil
	}
	scratch, err := ws.code.RemoveScratch(ctx, request.All)
	job.result.Add(scratch...)
	return job.result, err
}

func (j *cleaning) survey(ctx context.Context, only string) (err error) {
	if j.local, err = j.code.LocalHeads(ctx); err != nil {
		return err
	}
	tasks := []string{only}
	if only == "" {
		up, err := j.code.Look(ctx)
		if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
		tasks = list.Union(up.Tasks(), slices.Collect(maps.Keys(j.local)))
	}
	j.groups, j.done, j.held = []baseGroup{{j.code, tasks}}, map[string]bool{}, map[string]bool{}
	err = j.call.Read(ctx, func(r *ops.Reading) error {
		j.groups = j.byBase(r.Reader, tasks)
		for _, id := range tasks {
			task, claim := r.Board().Find(id), r.Board().Claim(id)
			j.done[id], j.held[id] = task != nil && task.Status == claims.Done, claim != nil && claim.Clone == r.Me.Clone
		}
		return nil
	})
	if fault.Is(err, fault.NoSession) {
		return nil
	}
	return err
}

func (j *cleaning) cleanGroup(ctx context.Context, group baseGroup) error {
	if len(group.tasks) == 0 {
		return nil
	}
	up, err := group.code.Look(ctx, group.tasks...)
	if fault.Is(err, fault.NotFound) {
		for _, task := range group.tasks {
			j.result.Add(codebase.Remnant{Task: task, Branch: landings.Branch(task), Reason: "its base is gone"})
		}
		return nil
	}
	for _, task := range group.tasks {
		if err == nil && j.local[task] != "" {
			err = j.cleanLocal(ctx, group.code, up, task)
		}
		if err == nil && group.code.MayRemove(up, task) && (j.done[task] || j.all) {
			err = j.cleanRemote(ctx, group.code, up, task)
		}
	}
	return err
}

func (j *cleaning) cleanLocal(ctx context.Context, code codebase.Code, up codebase.Upstream, task string) error {
	unlock, err := j.lockWorktree(ctx, task)
	if err != nil {
		return err
	}
	defer unlock()
	var reason string
	if j.held[task] && !j.all {
		reason = "it is claimed in this clone"
	}
	remnant, err := code.RemoveTask(ctx, up, task, j.done[task], reason)
	j.result.Add(remnant)
	return err
}

// cleanRemote deletes what `land` would have. The branches of unfinished tasks are teammates' business.
func (j *cleaning) cleanRemote(ctx context.Context, code codebase.Code, up codebase.Upstream, task string) (err error) {
	remnant := codebase.Remnant{Task: task, Branch: landings.Branch(task), Remote: text.Redact(code.PlaceOf(task).Remote)}
	if remnant.Reason, err = code.Unlanded(ctx, up, up.TaskTip(task), j.done[task]); err != nil {
		return err
	}
	if remnant.Reason == "" && !j.done[task] {
		remnant.Reason = "its task is not done"
	}
	if remnant.Reason == "" {
		remnant.Reason = code.RemoveTaskBranch(ctx, up, task)
	}
	j.result.Add(remnant)
	return ctx.Err()
}

func sayCleaned(p *words.Printer, r CleanResult) {
	if len(r.Removed)+len(r.Kept) == 0 {
		p.Line("There is nothing to clean.")
	}
	for _, remnant := range r.Removed {
		p.Line("Removed %s", describe(remnant))
	}
	for _, remnant := range r.Kept {
		p.Line("Kept %s: %s.", describe(remnant), remnant.Reason)
	}
}

func describe(r codebase.Remnant) string {
	switch {
	case r.Line:
		return "collab's line from " + text.ShellWord(r.Path)
	case r.Remote != "":
		return r.Branch + " on " + r.Remote
	case r.Branch != "" && r.Path != "":
		return r.Branch + " and " + text.ShellWord(r.Path)
	case r.Branch != "":
		return r.Branch
	default:
		return text.ShellWord(r.Path)
	}
}
