package landing

import (
	"context"
	"errors"
	"time"

	"collab/claims"
	"collab/gitstate/git"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
	"collab/internal/runtime/ops"
)

// saveInterval is how often the daemon looks for new commits, unless leases are shorter still.
const saveInterval = 10 * time.Second

// A saving is a task that this clone holds or has held, and what became of its commits.
type saving struct {
	Generation int `json:"generation"`
	// Seen is the branch's commit at the last look.
	Seen string `json:"seen,omitempty"`
	// Commit is the last one that was dealt with, and Failures counts the attempts since.
	Commit   string `json:"commit,omitempty"`
	Failures int    `json:"failures,omitempty"`
	// Stored says that the remote may have saves of the task, from this clone or an earlier holder.
	Stored bool `json:"stored,omitempty"`
}

// saveCommits pushes the commits of this clone's tasks as they are made, so that whoever takes one
// over can start from them, and deletes those saves once the task is over.
func saveCommits(ctx context.Context, s *ops.Service) {
	for interval := time.Second; ctx.Err() == nil; {
		proc.Sleep(ctx, interval)
		call, err := s.Background().Member(ctx)
		if err != nil || call.Link.Engine.Contact().Err != nil {
			continue
		}
		path := s.Local.Path("saves.json")
		savings := disk.Load[map[string]saving](path) // Without the file, commits are only pushed again.
		if savings == nil {
			savings = map[string]saving{}
		}
		tasks, err := ops.Look(ctx, call, func(r *ops.Reading) (map[string]*claims.Task, error) {
			interval = min(saveInterval, r.Session.Lease/4)
			return noteClaims(r, savings), nil
		})
		if err != nil || len(savings) == 0 || s.Local.CheckSettings() != nil || git.IsFalse(s.Local.Settings()["auto_push"]) {
			continue
		}
		code := s.Code(ctx, call.Caller)
		if code.Fork != "" {
			continue // The user's work goes to their fork, where no successor would look for a save.
		}
		for id, task := range tasks {
			err = errors.Join(err, saveTask(ctx, code, savings, id, task))
		}
		if err = errors.Join(err, disk.CacheJSON(path, savings)); err != nil && ctx.Err() == nil {
			s.Log("saving commits: %v", err)
		}
	}
}

// noteClaims adds this clone's claims to the savings, and returns the task of each saving, or nil if it is gone.
func noteClaims(r *ops.Reading, savings map[string]saving) map[string]*claims.Task {
	for _, claim := range claims.All(r.View) {
		if known := savings[claim.Task]; claim.Clone == r.Me.Clone && known.Generation != claim.Generation {
			savings[claim.Task] = saving{Generation: claim.Generation, Stored: known.Stored || claim.Generation > 1}
		}
	}
	tasks := map[string]*claims.Task{}
	for id := range savings {
		tasks[id] = r.Board().Find(id)
	}
	return tasks
}

func saveTask(ctx context.Context, code codebase.Code, savings map[string]saving, id string, task *claims.Task) (err error) {
	const patience, mostFailures = 2 * time.Minute, 3
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	state := savings[id]
	switch {
	case task == nil, task.Generation != state.Generation && !state.Stored:
		delete(savings, id)
		return nil
	case task.Status == claims.Done:
		if state.Stored {
			err = code.DropSaves(ctx, id, state.Generation)
		}
		state.Failures++
		savings[id] = state
		if err == nil || state.Failures >= mostFailures {
			delete(savings, id)
		}
		return err
	case task.Generation != state.Generation:
		return nil // The saving stays until the task is done, which its next holder's daemon may never see.
	case task.Status == claims.Cancelled:
		// The saving stays, so that the commits are saved again if the task is reopened.
		savings[id] = saving{Generation: state.Generation}
		if !state.Stored {
			return nil
		}
		if tip, err := code.LocalTip(ctx, id); tip == "" || err != nil {
			return err // Without the branch here, a save may be the only copy.
		}
		return code.DropSaves(ctx, id, state.Generation)
	case task.HandedIn >= state.Generation, task.Status == claims.Review:
		return nil
	}
	heads, err := code.Repo.Resolve(ctx, git.Heads+landings.Branch(id))
	if err != nil || heads[0] == "" || heads[0] == state.Commit {
		return err
	}
	// A commit gets one interval in which to be landed or amended, which spares most pushes.
	if state.Seen != heads[0] {
		state.Seen = heads[0]
		savings[id] = state
		return nil
	}
	pushed, err := code.Save(ctx, id, state.Generation, heads[0])
	state.Stored = state.Stored || pushed
	state.Failures++
	// A hook or a host that refuses this commit will refuse it again.
	if err == nil || state.Failures >= mostFailures {
		state.Commit, state.Failures = heads[0], 0
	}
	savings[id] = state
	return err
}
