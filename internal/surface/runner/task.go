package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"collab/claims"
	"collab/gitstate/git"
	"collab/internal/domain/attempts"
	"collab/internal/domain/landings"
	"collab/internal/feature/landing"
	"collab/internal/feature/tasks"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
)

// A task is one that a job has taken, with its worktree. All else that is known of it is in the
// ledger, so that a restart goes on from the same point.
type task struct {
	*job
	id       string
	place    landing.WorkResult
	worktree git.Repo
	// start is the branch's commit when the task was taken, and litter the untracked files then.
	start  string
	litter []string
	// log is the latest attempt's.
	log attemptLog
	// waits counts the landings that a broken base has refused in a row.
	waits int
	// setupFailed has the uptimes at which the set-up has failed in a row, through no doing of the task's.
	setupFailed []time.Duration
}

// work takes a task, and stays with it until it is finished, lost or given back.
func (j *job) work(ctx context.Context, request landing.WorkRequest) error {
	t := &task{job: j}
	if err := t.open(ctx, request); err != nil {
		return err
	}
	t.event("Took %s: %s", t.id, t.place.Title)
	if err := j.forgetFinished(ctx); err != nil {
		return err
	}
	defer t.log.replace(nil)
	for {
		over, err := t.advance(ctx)
		if over {
			t.tidy(ctx)
			return err
		}
		if attempts.Respond(err) == attempts.LookAgain {
			// The refusal has shown that this clone's state is behind. The next step meets any failure again.
			_, _ = look(ctx, t.agent.Fresh(), t.standing)
		}
		if err := t.endure(ctx, err); err != nil {
			return err
		}
	}
}

// tidy removes the worktree of a task that is done, while the job goes on. `collab clean` gets any that stays.
func (t *task) tidy(ctx context.Context) {
	t.tidying.Go(func() {
		if now, err := t.current(ctx); err == nil && now.task.Status == claims.Done {
			_, _ = ops.Do(ctx, t.agent, landing.Clean, landing.CleanRequest{Only: t.id})
		}
	})
}

// open claims the task, or renews the claim, and makes its worktree as ready as it can be.
func (t *task) open(ctx context.Context, request landing.WorkRequest) error {
	request.DespiteSetup = true
	place, err := ops.Do(ctx, t.agent, landing.Work, request)
	if err != nil {
		return err
	}
	t.place, t.id = place, place.Task
	if place.SetupFailure != "" {
		t.setupFailed = append(t.setupFailed, t.client.Service.Clock().Uptime)
	}
	if t.worktree, err = git.Open(ctx, t.place.Path); err != nil {
		return err
	}
	if t.start, err = t.head(ctx); err != nil {
		return err
	}
	left, err := t.worktree.Uncommitted(ctx)
	if t.record().Attempts == 0 {
		t.litter = left.Untracked
	}
	return err
}

// forgetFinished drops the records of finished tasks, so that one that is reopened starts afresh.
func (j *job) forgetFinished(ctx context.Context) error {
	_, err := look(ctx, j.agent.Cached(), func(r *ops.Reading) (ops.None, error) {
		board := r.Board()
		return ops.None{}, j.store.changeLedger(func(ledger *attempts.Ledger) {
			maps.DeleteFunc(ledger.Tasks, func(id string, _ attempts.Record) bool { return board.Find(id) == nil || !board.Find(id).Open() })
		})
	})
	return err
}

// head is the commit of the task's branch.
func (t *task) head(ctx context.Context) (string, error) {
	ids, err := t.worktree.Resolve(ctx, git.Heads+landings.Branch(t.id))
	if err != nil {
		return "", err
	}
	return ids[0], nil
}

func (t *task) record() attempts.Record { return t.store.ledger().Tasks[t.id] }

func (t *task) changeRecord(change func(*attempts.Record)) error {
	return t.store.changeLedger(func(ledger *attempts.Ledger) { ledger.Change(t.id, change) })
}

// advance takes the next step, whichever that is, and reports whether the job is through with the task.
func (t *task) advance(ctx context.Context) (over bool, err error) {
	now, err := t.current(ctx)
	if err != nil {
		return fault.Is(err, fault.NotFound, fault.Ended), err
	}
	if !now.held {
		return true, t.conclude(now)
	}
	head, err := t.head(ctx)
	if err != nil {
		return false, err
	}
	record, spent := t.record(), t.overBudget()
	pause, paused := t.paused()
	switch {
	case len(now.blockers) > 0:
		return t.giveBack(ctx, "It now waits for "+text.List(now.blockers, 5)+".")
	case t.place.SetupFailure != "" && record.SetupComesFirst():
		return false, t.retrySetup(ctx)
	case record.Built == built(head, now.terms):
		return t.deliver(ctx, now, record)
	case record.Built != "":
		return false, t.sendBack(attempts.Setback{Kind: attempts.Changed, Text: "The task, a decision that it rests on, or its branch has changed since the last attempt. Check the work against this brief."})
	case t.caps.Exhausted(record) != "":
		return t.fail(ctx, t.caps.Exhausted(record))
	case spent != "":
		return t.giveBack(ctx, spent)
	case paused && pause.Long(time.Now()):
		return t.giveBack(ctx, "Its runner's client cannot work for now.")
	case paused:
		t.sayPaused(pause)
		proc.Sleep(ctx, time.Until(pause.Until))
		return false, nil
	default:
		return false, t.attempt(ctx, now, record)
	}
}

// built identifies a commit as made for certain terms.
func built(head, terms string) string { return head + " " + terms }

func (t *task) sendBack(setback attempts.Setback) error {
	t.log.note("Sent back", setback.Text)
	counts := "which is no failed attempt"
	err := t.changeRecord(func(r *attempts.Record) {
		if r.SendBack(setback) {
			counts = fmt.Sprintf("failure %d of %d", r.Failures, attempts.MostFailures)
		}
	})
	t.event("%s goes back (%s): %s", t.id, counts, text.Line(setback.Text, 200))
	return err
}

func (t *task) giveBack(ctx context.Context, why string) (over bool, err error) {
	if err := release(ctx, t.agent, t.id, why); err != nil {
		return false, err
	}
	t.event("Gave %s back. %s", t.id, why)
	t.locked(func() { t.result.Released = append(t.result.Released, t.id) })
	return true, nil
}

func (t *task) fail(ctx context.Context, why string) (over bool, err error) {
	reason := shareable(why) + "\n" + strings.TrimSpace(keepWork(ctx, t.agent, t.id))
	if _, err := ops.Do(ctx, t.agent, tasks.Fail, tasks.FailRequest{Held: tasks.Held{ID: t.id}, Reason: strings.TrimSpace(reason)}); err != nil {
		return false, err
	}
	return true, t.finish(&t.result.Failed, "%s failed. %s Its worktree is %s", t.id, text.Line(why, 300), t.place.Path)
}

// shareable makes a program's words fit for the state branch.
func shareable(words string) string {
	const longest = 4000
	words, _ = text.Fit(text.Terminal(text.Redact(strings.ToValidUTF8(words, "?"))), longest)
	if text.Check("", words) != nil {
		return "The reason may hold a secret, so it is only in the log on that machine."
	}
	return words
}

// conclude accounts for a task that has left the job's hands: by its agent's own tools, by a
// landing whose answer was lost, or by someone else.
func (t *task) conclude(now standing) error {
	switch mine := now.task.FinishedBy == now.agent; {
	case mine && now.task.Status == claims.Done && t.record().Built != "" && now.task.Type == claims.Coding:
		return t.finish(&t.result.Landed, "Landed %s.", t.id)
	case mine && now.task.Status == claims.Done:
		return t.finish(&t.result.Done, "Its agent finished %s.", t.id)
	case mine && now.task.Status == claims.Review:
		return t.finish(&t.result.Review, "%s is in review.", t.id)
	case mine && now.task.Status == claims.Failed:
		return t.finish(&t.result.Failed, "Its agent gave %s up.", t.id)
	case now.task.Open() && !now.lost && len(now.blockers) == 0:
		// Otherwise the job would take it again, for ever.
		return t.sendBack(attempts.Setback{Kind: attempts.GaveBack, Text: "The agent gave the task back unfinished."})
	default:
		t.event("%s is out of its hands, and is %s.", t.id, now.state)
		return nil
	}
}

// finish puts the task on one of the result's lists, and forgets its attempts.
func (t *task) finish(list *[]string, format string, args ...any) error {
	t.event(format, args...)
	t.log.note("Outcome", fmt.Sprintf(format, args...))
	t.locked(func() {
		*list = append(*list, t.id)
		t.result.Released = slices.DeleteFunc(t.result.Released, func(id string) bool { return id == t.id })
	})
	return t.store.changeLedger(func(ledger *attempts.Ledger) { delete(ledger.Tasks, t.id) })
}
