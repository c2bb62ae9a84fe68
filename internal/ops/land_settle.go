package ops

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"collab/claims"
	"collab/internal/adapter/codebase"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	recovery "collab/recover"
)

// guardTakeover runs before a task changes hands or ends. Its error has the caller's process settle
// the landing, which takes git, and try once more.
func guardTakeover(s *State, task *claims.Task) error {
	for _, landing := range codebase.Landings(s.View, task.ID) {
		if landing.Stage == codebase.Pushing {
			return fault.New(fault.Unsettled, "%s is landing %s, and it is not known yet whether the code arrived.", text.Line(landing.By, 80), task.ID).
				WithHint("Try again, or run `collab recover`.")
		}
	}
	return nil
}

// settling says how far a look at open landings may go.
type settling struct {
	// interrupt stops waiting for a push that has not arrived, so that the task can change hands.
	interrupt bool
	// keepOpen leaves a task unfinished even if its landing has arrived.
	keepOpen bool
}

// settle closes the landings whose fate the default branch shows, and returns the tasks that this
// finished. It is safe at any moment, also while their pushes are under way.
func settle(ctx context.Context, call *Call, code codebase.Code, up codebase.Upstream, open []codebase.Landing, how settling) ([]LandResult, error) {
	fates, due := make([]codebase.Fate, len(open)), false
	for i, landing := range open {
		var err error
		if fates[i], err = code.FateOf(ctx, up, landing); err != nil {
			return nil, err
		}
		due = due || fates[i].Commit != "" || landing.Stage != codebase.InReview && (fates[i].Overtaken || how.interrupt)
	}
	if !due {
		return nil, nil
	}
	return Transact(ctx, call, Terms{anonymous: true}, func(s *State) (finished []LandResult, _ error) {
		for i, seen := range open {
			switch landing := seen.Current(s.View); {
			case landing == nil:
			case fates[i].Commit != "" && !how.keepOpen:
				if result, ok := s.landingArrived(seen, fates[i].Commit, up.Branch); ok {
					finished = append(finished, result)
				}
			case fates[i].Commit != "", fates[i].Overtaken && landing.Stage != codebase.InReview:
				landing.Close(s.Tx)
			case how.interrupt && landing.Stage == codebase.Pushing:
				interrupted := *landing
				interrupted.Stage = codebase.Interrupted
				interrupted.Save(s.Tx)
				s.Event("landing", landing.Task, "found that %s's landing of %s had not arrived", landing.By, landing.Task)
			}
		}
		return finished, nil
	})
}

// landingArrived closes a landing whose code is on the default branch, and finishes its task in the
// name of whoever landed it, unless the task has since been reopened or overridden.
func (s *State) landingArrived(seen codebase.Landing, commit, branch string) (result LandResult, finished bool) {
	landing := seen.Current(s.View)
	if landing == nil {
		return result, false
	}
	landing.Close(s.Tx)
	task := s.Board().Find(landing.Task)
	if task == nil || task.Status != claims.Review && (landing.Stage == codebase.InReview || !task.Open()) {
		return result, false
	}
	defer func(me string) { s.Me.Agent = me }(s.Me.Agent)
	s.Me.Agent = landing.By
	if slices.Equal(task.Rework, landing.Rework) && checkFinish(s, task) == nil {
		return s.finishLanded(task, commit, branch), true
	}
	note := fmt.Sprintf("landed on %s as %s, before an override that it does not heed", branch, codebase.Short(commit))
	claims.Update(s.Tx, claims.Reopen(s.Tx, task), func(t *claims.Task) { t.AddNote(landing.By, s.Now.Second(), note) })
	s.Event("landing", task.ID, "%s: %s", task.ID, note)
	return result, false
}

// openLandings lists the landings that still matter, as this clone last saw them.
func openLandings(ctx context.Context, call *Call) (open []codebase.Landing, err error) {
	err = (&desk{call: call}).readCached(ctx, func(s *State) error {
		open = slices.DeleteFunc(codebase.Landings(s.View, ""), func(landing codebase.Landing) bool {
			task := s.Board().Find(landing.Task)
			return landing.Stage == codebase.InReview && (task == nil || task.Status != claims.Review)
		})
		return nil
	})
	return open, err
}

// settleAll looks for every open landing on the default branch, and moves no ref of the user's.
func settleAll(ctx context.Context, call *Call, how settling) ([]LandResult, error) {
	open, err := openLandings(ctx, call)
	if err != nil || len(open) == 0 {
		return nil, err
	}
	code := codeOf(ctx, call.Service, call.Caller)
	code.Background = true
	up, err := code.Look(ctx)
	if err != nil {
		return nil, err
	}
	return settle(ctx, call, code, up, open, how)
}

// settleLandings must not refer to a flow's variable, or initialisation would be cyclic.
func settleLandings(ctx context.Context, c *Client) error {
	call, err := c.Local(ctx)
	if err == nil {
		_, err = settleAll(ctx, call, settling{interrupt: true})
	}
	return err
}

// reviewsMerged reports whether an answer has just been outdated by a merged review. It looks only
// when the answer may turn on one, and the daemon's watch is absent or too slow for the caller.
func reviewsMerged(ctx context.Context, c *Client, op Operation, failure *fault.Error) bool {
	showsTasks := failure == nil && (c.Daemon == nil || c.Caller.Fresh) && slices.Contains([]string{"status", "task list", "task show"}, op.Name())
	waitsForTasks := failure != nil && (failure.Code == fault.NothingReady || failure.Code == fault.Blocked)
	if !showsTasks && !waitsForTasks || c.Caller.Cached || !c.Service.Joined() {
		return false
	}
	call, err := c.Local(ctx)
	if err != nil || call.Member() != nil || call.link.engine.Contact().Err != nil {
		return false
	}
	finished, _ := settleAll(ctx, call, settling{}) // The first answer stands.
	return len(finished) > 0
}

// recoverLandings runs in `recover` when all else is healthy.
func recoverLandings(ctx context.Context, c *Client, request RecoverRequest, result *RecoverResult) error {
	call, err := c.Local(ctx)
	if err != nil {
		return err
	}
	open, err := openLandings(ctx, call)
	if err != nil {
		return err
	}
	var cutShort []string
	for _, landing := range open {
		if landing.Stage == codebase.Pushing {
			cutShort = append(cutShort, landing.Task)
		}
	}
	if len(cutShort) > 0 {
		result.Diagnosis = recovery.Diagnosis{
			Class: "unsettled_landing", Remedy: "settle",
			Finding: fmt.Sprintf("The landing of %s was recorded, but not finished.", text.List(cutShort, 5)),
			Plan:    "Look for it on the default branch: finish the task if the code is there, and otherwise leave it open.",
		}
		if result.Applied = request.Yes || c.Confirm != nil && c.Confirm(result.Finding+"\n"+result.Plan+"\nDo that now?"); !result.Applied {
			return nil
		}
	} else if !request.Yes {
		return nil
	}
	finished, err := settleAll(ctx, call, settling{interrupt: true})
	for _, landed := range finished {
		result.Notes = append(result.Notes, fmt.Sprintf("%s is done: it is on %s as %s.", landed.Task, landed.Branch, codebase.Short(landed.Commit)))
	}
	return err
}

// watchReviews runs on each of the daemon's ticks, and now and then looks for open landings. It does
// so on the side, because a long fetch must not hold up renewals.
func watchReviews(ctx context.Context, call *Call) error {
	const interval = 30 * time.Second
	service := call.Service
	if open, err := openLandings(ctx, call); err != nil || len(open) == 0 {
		return err
	}
	stamp, now := filepath.Join(service.Dir, "landings.json"), service.Clock().Uptime
	if last, err := disk.ReadJSON[time.Duration](stamp); err == nil && (now-last).Abs() < interval {
		return nil
	}
	if err := disk.CacheJSON(stamp, now); err != nil {
		return err
	}
	service.background.Go(func() {
		ctx, cancel := context.WithTimeout(service.life, 4*interval)
		defer cancel()
		if _, err := settleAll(ctx, call, settling{}); err != nil {
			service.Log("looking for landings: %v", err)
		}
	})
	return nil
}

// finishLanded makes a task done, now that its code is on the default branch.
func (s *State) finishLanded(task *claims.Task, commit, branch string) LandResult {
	for _, overtaken := range codebase.Landings(s.View, task.ID) {
		overtaken.Close(s.Tx)
	}
	codebase.DropCheckpoint(s.Tx, task.ID, true)
	note := fmt.Sprintf("landed on %s as %s", branch, codebase.Short(commit))
	return LandResult{FinishResult: s.EndTask(task, claims.Ending{Status: claims.Done, Note: note}), Commit: commit, Branch: branch}
}
