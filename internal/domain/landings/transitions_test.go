package landings

import (
	"testing"

	"collab/claims"
)

func TestTheNextStepOfALanding(t *testing.T) {
	arrived, overtaken := Fate{Commit: "abc"}, Fate{Overtaken: true}
	for name, c := range map[string]struct {
		fate Fate
		how  Settling
		// want is for a landing that is pushing, interrupted and in review.
		want [3]Step
	}{
		"the branch stands still":  {Fate{}, Settling{}, [3]Step{Wait, Wait, Wait}},
		"someone wants the task":   {Fate{}, Settling{Interrupt: true}, [3]Step{Interrupt, Wait, Wait}},
		"arrived":                  {arrived, Settling{}, [3]Step{Arrive, Arrive, Arrive}},
		"arrived before takeover":  {arrived, Settling{Interrupt: true}, [3]Step{Arrive, Arrive, Arrive}},
		"arrived, with more to do": {arrived, Settling{KeepOpen: true}, [3]Step{Forget, Forget, Forget}},
		"overtaken":                {overtaken, Settling{}, [3]Step{Forget, Forget, Wait}},
		"overtaken at a takeover":  {overtaken, Settling{Interrupt: true}, [3]Step{Forget, Forget, Wait}},
	} {
		for i, stage := range []Stage{Pushing, Interrupted, InReview} {
			if got := (Landing{Stage: stage}).Next(c.fate, c.how); got != c.want[i] {
				t.Errorf("%s, at stage %s: got %s; want %s", name, stage, got, c.want[i])
			}
		}
	}
}

func TestWhatAnArrivalDoesToItsTask(t *testing.T) {
	for name, c := range map[string]struct {
		landing Landing
		task    *claims.Task
		awaited bool
		want    Effect
	}{
		"an open task":              {Landing{Stage: Pushing}, &claims.Task{}, false, Finishes},
		"a late push":               {Landing{Stage: Interrupted}, &claims.Task{}, false, Finishes},
		"a merged review":           {Landing{Stage: InReview}, &claims.Task{Status: claims.Review}, false, Finishes},
		"a review since reopened":   {Landing{Stage: InReview}, &claims.Task{}, false, NoEffect},
		"a cancelled task":          {Landing{Stage: Pushing}, &claims.Task{Status: claims.Cancelled}, false, NoEffect},
		"a deleted task":            {Landing{Stage: Pushing}, nil, false, NoEffect},
		"an override that it heeds": {Landing{Stage: Pushing, Rework: []string{"F1"}}, &claims.Task{Rework: []string{"F1"}}, false, Finishes},
		"a later override":          {Landing{Stage: Pushing}, &claims.Task{Rework: []string{"F1"}}, false, Reopens},
		"an unread override":        {Landing{Stage: Pushing}, &claims.Task{}, true, Reopens},
	} {
		if got := c.landing.EffectOn(c.task, c.awaited); got != c.want {
			t.Errorf("%s: got %s; want %s", name, got, c.want)
		}
	}
}
