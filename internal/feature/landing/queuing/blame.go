package queuing

import (
	"context"
	"fmt"
	"io"
	"sync"

	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/domain/queue"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
)

// blame finds out why a change has failed with nothing unlanded ahead of it: the base, something
// that has landed since its branch began, or the change itself.
func (v *Verifier) blame(ctx context.Context, failed candidate, result outcome) error {
	var record queue.Base
	mends := false
	if err := v.Call.Cached().Read(ctx, func(r *ops.Reading) error {
		record = queue.ReadBase(r.View, v.Onto)
		mends = r.FixTask(record) != nil && record.Fix == v.Task
		return nil
	}); err != nil {
		return err
	}
	if mends {
		return result.ownFailure("")
	}
	base, err := v.baseAlone(ctx, failed.base, record)
	if err != nil {
		return err
	}
	v.Say("Verify failed. Checking whether %s fails without %s.", v.Onto, v.Task)
	// The two questions are asked side by side, as the usual answer to both is that the change is at fault.
	searching, stop := context.WithCancel(ctx)
	var search sync.WaitGroup
	defer search.Wait()
	defer stop()
	var found clash
	findClash := func() { search.Go(func() { found = v.findClash(searching, failed.base) }) }
	if v.jobs() > 1 {
		findClash()
	}
	passedBefore := v.runs()
	baseResult, err := v.judge(ctx, base, io.Discard)
	switch {
	case err != nil:
		return err
	case !baseResult.Passed():
		stop()
		return v.baseFailure(ctx, failed.base, record, baseResult, passedBefore)
	case v.jobs() == 1:
		findClash()
	}
	search.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case found.with != nil:
		return result.failure(queue.Clashes, fmt.Sprintf("%s passes verify alone, but clashes with %s, which landed first. Nothing was landed.", v.Task, found.with),
			fmt.Sprintf("On your branch, run `git merge %s`, make the two work together, and land again.", text.ShellWord(v.Code.Remote+"/"+v.Onto)))
	case len(found.suspects) > 0:
		names := list.Map(found.suspects, func(suspect codebase.Arrival) string { return suspect.Name })
		return result.ownFailure(fmt.Sprintf(" If it passes on your branch, look at what has landed since: %s.", text.List(names, 10)))
	default:
		return result.ownFailure("")
	}
}

// baseAlone is the base as if it were landing on the last good commit, for a verify that tests only what differs.
func (v *Verifier) baseAlone(ctx context.Context, base queue.Point, record queue.Base) (candidate, error) {
	if good := record.Good; good.Commit != "" && good.Commit != base.Commit && v.Code.Reaches(ctx, base.Commit, good.Commit) {
		return candidate{top: base, base: good}, nil
	}
	c, err := v.candidateFor(ctx, base.Commit)
	if c.base.Commit == "" {
		c.base = base
	}
	return c, err
}

// clash is what a search has found. If it could not tell, all that has landed meanwhile is suspect.
type clash struct {
	with     *codebase.Arrival
	suspects []codebase.Arrival
}

// findClash verifies the change where its branch began, and if it passes there, bisects what has landed since.
func (v *Verifier) findClash(ctx context.Context, base queue.Point) clash {
	const mostArrivals = 1024
	fork, _ := v.Code.Repo.MergeBase(ctx, base.Commit, v.Source.Head)
	arrivals, _ := v.Code.Arrivals(ctx, base.Commit, fork, mostArrivals)
	began, err := v.Code.PointAt(ctx, fork)
	if fork == "" || len(arrivals) == 0 || err != nil {
		return clash{}
	}
	unknown := clash{suspects: arrivals}
	passesOn := func(onto queue.Point, confirmed bool) (passes, known bool) {
		moved, err := v.Code.Move(ctx, onto, v.Source, v.Squash)
		c := candidate{top: moved.Point, base: onto}
		if err != nil || !moved.Merges || v.passed(c) {
			return true, err == nil && moved.Merges
		}
		result, err := v.run(ctx, c, queue.Ticket{}, io.Discard)
		if err == nil && confirmed {
			result, err = v.confirm(ctx, c, result, queue.Ticket{}, io.Discard)
		}
		return result.Passed(), err == nil && (result.Passed() || !result.crowded)
	}
	// A failure here blames nobody new, so it is not worth another run to confirm it.
	if passes, known := passesOn(began, false); !known {
		return unknown
	} else if !passes {
		return clash{}
	}
	v.Say("%s passes alone. Looking for what it clashes with.", v.Task)
	first, last := 0, len(arrivals)-1
	for first < last {
		middle := (first + last) / 2
		switch passes, known := passesOn(arrivals[middle].Point, true); {
		case !known:
			return clash{suspects: arrivals[first : last+1]}
		case passes:
			first = middle + 1
		default:
			last = middle
		}
	}
	return clash{with: &arrivals[first]}
}

// failure is the error for a run that failed.
func (o outcome) failure(cause queue.Cause, message, hint string) *queue.Failure {
	code := fault.BaseBroken
	if cause.Own() {
		code = fault.VerifyFailed
	}
	return &queue.Failure{Cause: cause, Fault: fault.New(code, "%s%s\nThe whole output is in %s", message, text.Excerpt(o.Output), text.ShellWord(o.log)).WithHint("%s", hint)}
}

func (o outcome) ownFailure(more string) error {
	return o.failure(queue.Fails, fmt.Sprintf("The %s command failed on the merged result (%s), so nothing was landed.", o.Step, o.Exit), "Fix it on your branch and land again."+more)
}

// baseFailure tells the team which commit failed, but never what verify printed.
func (v *Verifier) baseFailure(ctx context.Context, base queue.Point, record queue.Base, result outcome, before queue.Runs) error {
	const mostSuspects = 30
	suspects, err := v.Code.Arrivals(ctx, base.Commit, record.Good.Commit, mostSuspects)
	if err != nil {
		return err
	}
	report := baseReport{Branch: v.Onto, Seen: record.Tip, BaseFailure: queue.BaseFailure{
		Point: base, PassedBefore: before.EverPassed(v.digest(), ""), PassedSame: before.EverPassed(v.digest(), base.Tree), MissingTool: result.MissingTool,
	}}
	for _, suspect := range suspects {
		report.Suspects = append(report.Suspects, text.Redact(fmt.Sprintf("%s %s (%s)", landings.Short(suspect.Commit), suspect.Subject, suspect.Author)))
	}
	verdict, err := ops.Do(ctx, v.Client, reportBase, report)
	if fault.Is(err, fault.Outdated) {
		return ErrChanged
	} else if err != nil {
		return err
	}
	where := fmt.Sprintf("%s at %s", v.Onto, landings.Short(base.Commit))
	told := fmt.Sprintf("Verify fails on %s without your change, so %s is not to blame. Nothing was landed.", where, v.Task)
	hint := fmt.Sprintf("Mend %s, or land again once someone has.", v.Onto)
	switch {
	case verdict.Fix != "":
		hint = fmt.Sprintf("%s is the team's task to mend it. Take it if it is free (`collab work %[1]s`), and land %s again once it is done.", verdict.Fix, v.Task)
	case verdict.Cause == queue.FlakyBase:
		told = fmt.Sprintf("Verify fails on %s without your change, though it has passed on that very tree: a test is flaky. Nothing was landed.", where)
		hint = "Land again. If it fails on a second machine too, the team gets a task to mend it."
	case verdict.Cause == queue.BaseFailsHere:
		hint = "It may be this machine: check that it has what verify needs, and land again. If it fails on a second machine too, the team gets a task to mend it."
	}
	broken := result.failure(verdict.Cause, told, hint)
	broken.Fix = verdict.Fix
	return broken
}
