package ops

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"collab/brainstorm"
	"collab/claims"
	"collab/gitstate"
	"collab/internal/leaf/text"
)

// ConsolidateBeginRequest asks for the consolidation lease.
type ConsolidateBeginRequest struct {
	Steal bool `json:"steal,omitempty" jsonschema:"go ahead although someone else is consolidating; only if the user says so"`
}

// ConsolidateBeginResult is what to write a plan from. Without ideas there is no lease.
type ConsolidateBeginResult struct {
	brainstorm.Brief
	ExpiresAt time.Time         `json:"expires_at,omitzero"`
	Broken    []gitstate.Broken `json:"broken"`
}

// ConsolidateBegin tells others that the caller is writing a plan, or renews that.
var ConsolidateBegin = write("brainstorm begin", func(s *State, request ConsolidateBeginRequest) (ConsolidateBeginResult, error) {
	ledger := s.ledger()
	result := ConsolidateBeginResult{Brief: ledger.Brief(), Broken: ledger.SetAside()}
	if len(ledger.Pending) == 0 {
		return result, nil
	}
	if err := brainstorm.CheckFree(s.View, s.Me.Agent, s.Now); err != nil && !request.Steal {
		return ConsolidateBeginResult{}, err
	}
	result.ExpiresAt = brainstorm.Take(s.Tx, s.Me.Agent, s.Now).ExpiresAt()
	return result, nil
})

// ConsolidateCancelResult says whether the caller had the lease.
type ConsolidateCancelResult struct {
	Released bool `json:"released"`
}

// ConsolidateCancel gives the consolidation lease up.
var ConsolidateCancel = write("brainstorm cancel", func(s *State, _ None) (ConsolidateCancelResult, error) {
	return ConsolidateCancelResult{Released: brainstorm.Release(s.Tx, s.Me.Agent)}, nil
})

// ConsolidateRequest turns the pending ideas into tasks.
type ConsolidateRequest struct {
	Plan   string `json:"plan,omitempty"    jsonschema:"the plan as JSON text; without one, each idea becomes a task"`
	DryRun bool   `json:"dry_run,omitempty" jsonschema:"check and preview, and change nothing"`
	Steal  bool   `json:"steal,omitempty"   jsonschema:"go ahead although someone else is consolidating; only if the user says so"`
}

// ConsolidatedTask is a task that a round adds.
type ConsolidatedTask struct {
	ID           string   `json:"id"`
	Title        string   `json:"title"`
	Type         string   `json:"type"`
	Category     string   `json:"category,omitempty"`
	After        []string `json:"after"`
	Ideas        []string `json:"ideas"`
	Contributors []string `json:"contributors"`
}

// ConsolidateResult is what a round did or, in a dry run, would do. Added is then empty.
type ConsolidateResult struct {
	Added    []string            `json:"added"`
	Tasks    []ConsolidatedTask  `json:"tasks"`
	Credited []brainstorm.Credit `json:"credited"`
	Skipped  []brainstorm.Skip   `json:"skipped"`
	// Ideas counts those that were pending.
	Ideas  int    `json:"ideas"`
	Path   string `json:"path"`
	DryRun bool   `json:"dry_run"`
	// Note says why nothing was done, or how little can be done without a plan.
	Note   string            `json:"note,omitempty"`
	Broken []gitstate.Broken `json:"broken"`
}

// Consolidate checks a plan, or makes one without a model, and lands its tasks and its write-up together.
var Consolidate = hosted("brainstorm consolidate", func(ctx context.Context, c *Call, request ConsolidateRequest) (result ConsolidateResult, err error) {
	var plan *brainstorm.Plan
	if request.Plan != "" {
		if plan, err = brainstorm.ParsePlan(request.Plan); err != nil {
			return result, err
		}
	}
	if !request.DryRun {
		return Transact(ctx, c, Terms{ID: c.request.ID, Label: "brainstorm consolidate"}, func(s *State) (ConsolidateResult, error) {
			if err := brainstorm.CheckFree(s.View, s.Me.Agent, s.Now); err != nil && !request.Steal {
				return ConsolidateResult{}, err
			}
			return s.consolidate(plan)
		})
	}
	c.Caller.Fresh = !c.Caller.Cached
	err = c.Read(ctx, func(s *State) (err error) {
		trial := *s
		trial.Tx = s.View.Fork()
		trial.View = &trial.Tx.View
		if result, err = trial.consolidate(plan); err != nil {
			return err
		}
		result.Added, result.DryRun = []string{}, true
		if held := brainstorm.CheckFree(s.View, s.Me.Agent, s.Now); held != nil {
			result.Note = strings.TrimSpace(result.Note + " " + held.Error())
		}
		return trial.Tx.Err()
	})
	return result, err
})

func (s *State) consolidate(plan *brainstorm.Plan) (ConsolidateResult, error) {
	board, ledger, planned := s.Board(), s.ledger(), plan != nil
	result := ConsolidateResult{Added: []string{}, Tasks: []ConsolidatedTask{}, Ideas: len(ledger.Pending), Path: brainstorm.SummaryPath}
	result.Broken = append(ledger.SetAside(), board.Broken()...)
	if !planned {
		plan, result.Note = ledger.Automatic(), brainstorm.Unplanned
	}
	round, err := ledger.Resolve(plan, func(id string) (string, bool) {
		if task := board.Find(id); task != nil {
			return task.ID, true
		}
		return "", false
	})
	if err != nil {
		return ConsolidateResult{}, err
	}
	result.Credited, result.Skipped = orEmpty(round.Credits), orEmpty(round.Skipped)
	if round.Empty() {
		result.Note = nothingPending(ledger)
		return result, nil
	}
	drafts := make([]claims.Task, len(round.Tasks))
	for i, task := range round.Tasks {
		task.ID = "T" + strconv.Itoa(board.NextNumber()+i)
		drafts[i] = claims.Task{
			ID: task.ID, Title: gitstate.Text(task.Title), Body: gitstate.Text(task.Body), Type: claims.Type(task.Type), Priority: task.Priority,
			After: task.After(), Category: task.Category, Paths: task.Paths, Contributors: task.Contributors, Ideas: task.Ideas,
		}
		result.Added, result.Tasks = append(result.Added, task.ID), append(result.Tasks, ConsolidatedTask{
			ID: task.ID, Title: task.Title, Type: task.Type, Category: task.Category, After: drafts[i].After, Ideas: task.Ideas, Contributors: task.Contributors,
		})
	}
	if _, err := claims.Add(s.Tx, s.Now, s.Me.Agent, drafts); err != nil {
		return ConsolidateResult{}, err
	}
	s.credit(board, round.Credits)
	ledger.Record(s.Tx, round, planned, s.Me.Agent, s.Now.Second())
	s.announceBacklog(result.Added)
	return result, nil
}

func nothingPending(ledger *brainstorm.Ledger) string {
	if number, by := ledger.Last(); number > 0 {
		return fmt.Sprintf("Nothing was added: every idea has been consolidated, last by %s in round %d.", text.Line(by, 80), number)
	}
	return "Nothing was added: there are no ideas yet. Add some with `collab brainstorm add`."
}

// announceBacklog wakes those who wait for work.
func (s *State) announceBacklog(added []string) {
	board := s.Board()
	var ready []*claims.Task
	for _, id := range added {
		if task := board.Find(id); task != nil && board.State(task) == claims.Ready {
			ready = append(ready, task)
		}
	}
	s.announceUnblocked(ready)
}

// credit adds ideas to tasks, and leaves their state and claims alone.
func (s *State) credit(board claims.Board, credits []brainstorm.Credit) {
	changed := map[string]*claims.Task{}
	for _, credit := range credits {
		if changed[credit.Task] == nil {
			changed[credit.Task] = board.Find(credit.Task)
		}
		changed[credit.Task] = claims.Update(s.Tx, changed[credit.Task], func(task *claims.Task) {
			task.Ideas = slices.Compact(slices.Sorted(slices.Values(slices.Concat(task.Ideas, credit.Ideas))))
			task.Contributors = slices.Compact(slices.Sorted(slices.Values(slices.Concat(task.Contributors, credit.Contributors))))
			if body := strings.TrimSpace(string(task.Body) + "\n\nAlso from the brainstorm:\n" + credit.Quotes); len(body) <= text.MaxText {
				task.Body = gitstate.Text(body)
			}
		})
	}
}
