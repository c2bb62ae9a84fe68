package ops

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"collab/claims"
	"collab/gitstate/git"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/inbox"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// WorkRequest asks for a task and a place to work on it.
type WorkRequest struct {
	ID    string `json:"id,omitempty"    jsonschema:"a task's id; by default the best ready task"`
	Steal bool   `json:"steal,omitempty" jsonschema:"take it from its holder; only if the user says so"`
	TTL   string `json:"ttl,omitempty"   jsonschema:"how long the claim lasts without a renewal, like 30m"`
	// Path, if set, is where a new worktree goes.
	Path string `json:"-"`
}

// WorkResult is a claim and its worktree.
type WorkResult struct {
	ClaimResult
	Path   string `json:"path"`
	Branch string `json:"branch"`
	// Base is the default branch, and Commits how many the task's branch has beyond it.
	Base    string `json:"base"`
	Commits int    `json:"commits"`
	// Notes are what earlier holders left, oldest first.
	Notes    []claims.Note `json:"notes"`
	Warnings []string      `json:"warnings"`
}

// Work claims a task, and makes or finds the worktree of its branch.
var Work = flow("work", func(ctx context.Context, c *Client, request WorkRequest) (result WorkResult, err error) {
	d, err := openDesk(ctx, c)
	if err != nil {
		return result, err
	}
	if request.ID == "" {
		result.ClaimResult, err = Do(ctx, c, Next, NextRequest{TTL: request.TTL})
	} else {
		result.ClaimResult, err = Do(ctx, c, Claim, ClaimRequest{ID: request.ID, Steal: request.Steal, TTL: request.TTL})
	}
	if err != nil {
		return result, err
	}
	if request.Path != "" && !filepath.IsAbs(request.Path) {
		request.Path = filepath.Join(c.Caller.Dir, request.Path)
	}
	if err := d.furnish(ctx, &result, request.Path); err != nil {
		failure := fault.From(err)
		return result, failure.WithHint("%s You hold %s: run `collab work %[2]s` again, or `collab release %[2]s`.", failure.Hint, result.Task)
	}
	return result, nil
})

// furnish comes after the claim, when the former holder's last checkpoint is final.
func (d *desk) furnish(ctx context.Context, result *WorkResult, path string) error {
	up, err := d.code.Look(ctx, result.Task)
	if err != nil {
		return err
	}
	place, err := d.code.OpenWorkplace(ctx, up, result.Task, path)
	if err != nil {
		return err
	}
	result.Path, result.Branch, result.Base, result.Commits = place.Repo.Top, codebase.Branch(result.Task), up.Branch, place.Commits
	if result.Warnings = []string{}; place.Warning != "" {
		result.Warnings = append(result.Warnings, place.Warning)
	}
	if place.Repo.Worktree() != "" {
		if err := d.call.BindWorktree(place.Repo.GitDir); err != nil {
			return err
		}
	}
	return d.readCached(ctx, func(s *State) error {
		task, err := s.Board().Task(result.Task)
		if err == nil {
			result.Notes = orEmpty(task.Notes)
		}
		return err
	})
}

// readCached reads the state as this clone last saw it.
func (d *desk) readCached(ctx context.Context, look func(*State) error) error {
	call := *d.call
	call.Caller.Cached, call.Caller.Fresh = true, false
	return call.Read(ctx, look)
}

// CheckpointRequest pushes a task's commits.
type CheckpointRequest struct {
	ID   string `json:"id,omitempty"   jsonschema:"by default the task you are working on"`
	Note string `json:"note,omitempty" jsonschema:"where the work stands, for whoever takes over"`
	From string `json:"from,omitempty" jsonschema:"the local branch that has the work, if not the task's own"`
	Yes  bool   `json:"yes,omitempty"  jsonschema:"the user has confirmed the push; needed only if auto_push is off"`
}

// Validate checks the note.
func (r *CheckpointRequest) Validate() error { return text.Check("the note", r.Note) }

// CheckpointResult is a task's branch as the remote now has it.
type CheckpointResult struct {
	Task   string `json:"task"`
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	// Pushed is false if the remote had these commits already.
	Pushed    bool           `json:"pushed"`
	Conflicts []ConflictView `json:"conflicts"`
	// Uncommitted are the files that were left behind.
	Uncommitted []string `json:"uncommitted"`
	Warnings    []string `json:"warnings"`
}

// Checkpoint pushes a task's commits to its branch, under the fence, and predicts collisions.
var Checkpoint = flow("checkpoint", func(ctx context.Context, c *Client, request CheckpointRequest) (CheckpointResult, error) {
	d, err := openDesk(ctx, c)
	if err != nil {
		return CheckpointResult{}, err
	}
	if err := d.call.Member(); err != nil {
		return CheckpointResult{}, err
	}
	result, err := d.checkpoint(ctx, request)
	if errors.Is(err, errMoved) {
		err = fault.New(fault.Outdated, "The task's branch changed on the remote meanwhile. Nothing was pushed.").WithHint("Run this again.")
	}
	return result, err
})

func (d *desk) checkpoint(ctx context.Context, request CheckpointRequest) (result CheckpointResult, err error) {
	current, err := d.code.CurrentBranch(ctx)
	if err != nil {
		return result, err
	}
	var claim *claims.Claim
	var inFlight []string
	if err := d.call.Read(ctx, func(s *State) error {
		id, err := s.taskAtHand(request.ID, current)
		if err != nil {
			return err
		}
		task, held, err := s.Board().Fence(s.Me.Actor, id, 0)
		if claim, inFlight = held, s.tasksInFlight(); err == nil {
			result.Task, result.Branch = task.ID, codebase.Branch(task.ID)
		}
		return err
	}); err != nil {
		return result, err
	}
	source, err := d.code.FindSource(ctx, result.Task, current, request.From)
	if err != nil {
		return result, err
	}
	up, err := d.code.Look(ctx, inFlight...)
	if err != nil {
		return result, err
	}
	push := move{result.Branch, up.TaskTip(result.Task), source.Head}
	if result.Commit, result.Pushed = source.Head, push.from != push.to; result.Pushed {
		if err := d.clearCheckpoint(ctx, source, up, result.Task, request.Yes); err != nil {
			return result, err
		}
	}
	left, err := source.Uncommitted(ctx)
	if err != nil {
		return result, err
	}
	result.Uncommitted, result.Warnings = uncommittedFiles(left), []string{}
	collisions, err := d.code.Predict(ctx, up, candidates(up, inFlight, map[string]string{result.Task: source.Head}), result.Task)
	if err != nil {
		result.Warnings = append(result.Warnings, "Conflicts could not be predicted: "+err.Error())
	}
	return pushTaskBranch(ctx, d, "checkpoint", push, func(s *State) (CheckpointResult, error) {
		return s.recordCheckpoint(result, claim.Generation, request.Note, collisions)
	})
}

// clearCheckpoint passes everything that may stop a push of new commits.
func (d *desk) clearCheckpoint(ctx context.Context, source codebase.Source, up codebase.Upstream, task string, yes bool) error {
	if err := d.requireSuperseded(ctx, source, up, task); err != nil {
		return err
	}
	if err := d.confirm(yes, source.Name+" to "+d.code.Remote+"/"+codebase.Branch(task)); err != nil {
		return err
	}
	hooks, err := d.code.Repo.Hooks(ctx)
	if err != nil {
		return err
	}
	return d.code.PrePush(ctx, hooks, up, codebase.Branch(task), source.Head)
}

func uncommittedFiles(left git.Uncommitted) []string {
	return orEmpty(slices.Concat(left.Modified, left.Untracked))
}

func (s *State) recordCheckpoint(result CheckpointResult, generation int, note string, collisions []codebase.Collision) (CheckpointResult, error) {
	board := s.Board()
	task, _, err := board.Fence(s.Me.Actor, result.Task, generation)
	if err != nil {
		return result, err
	}
	inFlight := s.tasksInFlight()
	collisions = slices.DeleteFunc(slices.Clone(collisions), func(c codebase.Collision) bool {
		return c.With != "" && !slices.Contains(inFlight, c.Other(task.ID))
	})
	claims.Update(s.Tx, task, func(t *claims.Task) { t.AddNote(s.Me.Agent, s.Now.Second(), note) })
	news := codebase.Checkpoint{Task: task.ID, Commit: result.Commit, By: s.Me.Agent, At: s.Now.Second(), Collisions: collisions}.Save(s.Tx)
	s.Event("checkpoint", task.ID, "pushed a checkpoint of %s", strings.TrimSuffix(task.ID+": "+text.Line(note, 120), ": "))
	for _, collision := range news {
		other := collision.Other(task.ID)
		if holder := s.workerOn(other); holder != "" {
			s.Notify(holder, inbox.Conflict, other, "Your %s will conflict with %s (%s) in %s. Agree who goes first; `collab conflicts` shows where things stand.",
				other, task.ID, s.Me.Agent, text.Line(text.List(collision.Files, 5), 600))
		}
	}
	result.Conflicts = s.conflictViews(collisions)
	return result, nil
}

// tasksInFlight are the unfinished tasks that may have a branch on the remote.
func (s *State) tasksInFlight() (ids []string) {
	board := s.Board()
	note := func(id string) {
		if task := board.Find(id); task != nil && (task.Open() || task.Status == claims.Review) {
			ids = append(ids, task.ID)
		}
	}
	for _, claim := range board.Claims() {
		note(claim.Task)
	}
	for _, checkpoint := range codebase.Checkpoints(s.View) {
		note(checkpoint.Task)
	}
	for _, landing := range codebase.Landings(s.View, "") {
		note(landing.Task)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// workerOn is a task's holder, or whoever put it up for review.
func (s *State) workerOn(id string) string {
	board := s.Board()
	if claim := board.Claim(id); claim != nil {
		return claim.Holder
	}
	if task := board.Find(id); task != nil && task.Status == claims.Review {
		return task.FinishedBy
	}
	return ""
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

// ConflictView is a merge that will conflict, with whom to talk to.
type ConflictView struct {
	codebase.Collision
	Holder     string `json:"holder"`
	WithHolder string `json:"with_holder"`
}

func (s *State) conflictViews(collisions []codebase.Collision) []ConflictView {
	views := make([]ConflictView, len(collisions))
	for i, collision := range collisions {
		views[i] = ConflictView{Collision: collision, Holder: s.workerOn(collision.Task), WithHolder: s.workerOn(collision.With)}
	}
	return views
}

// ConflictsResult is the outcome of trial merges.
type ConflictsResult struct {
	Conflicts []ConflictView `json:"conflicts"`
	// Base is the default branch, and Tasks are those whose branches were tried.
	Base  string   `json:"base"`
	Tasks []string `json:"tasks"`
}

// Conflicts trial-merges the in-flight task branches, with the caller's own as they are in this clone.
var Conflicts = flow("conflicts", func(ctx context.Context, c *Client, _ None) (result ConflictsResult, err error) {
	d, err := openDesk(ctx, c)
	if err != nil {
		return result, err
	}
	var inFlight, mine []string
	if err := d.call.Read(ctx, func(s *State) error {
		inFlight = s.tasksInFlight()
		mine = slices.DeleteFunc(slices.Clone(inFlight), func(id string) bool { return !s.Board().Claim(id).HeldBy(s.Me.Actor) })
		return nil
	}); err != nil {
		return result, err
	}
	up, err := d.code.Look(ctx, inFlight...)
	if err != nil {
		return result, err
	}
	local, err := d.code.LocalHeads(ctx, mine)
	if err != nil {
		return result, err
	}
	tried := candidates(up, inFlight, local)
	collisions, err := d.code.Predict(ctx, up, tried, "")
	if err != nil {
		return result, err
	}
	result.Base, result.Tasks = up.Branch, []string{}
	for _, candidate := range tried {
		result.Tasks = append(result.Tasks, candidate.Task)
	}
	err = d.readCached(ctx, func(s *State) error {
		result.Conflicts = s.conflictViews(collisions)
		return nil
	})
	return result, err
}).reading()
