package worker_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"collab/internal/adapter/provider"
	"collab/internal/domain/turn"
	"collab/internal/leaf/fault"
	"collab/internal/state/worker"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func fresh() worker.State {
	return worker.State{Settings: worker.Settings{Limits: worker.DefaultLimits()}}
}

func TestBudgetIsSixtyAttemptsInAnyHourAcrossRestarts(t *testing.T) {
	dir := worker.Store(t.TempDir())
	if _, err := dir.Update(func(s *worker.State) error {
		*s = fresh()
		for i := range 60 {
			if err := s.Charge(noon.Add(time.Duration(i) * 10 * time.Second)); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	state, err := dir.Read()
	if err != nil || !state.NextTry().Equal(noon.Add(time.Hour)) {
		t.Fatalf("next try at %v, %v", state.NextTry(), err)
	}
	for _, step := range []struct {
		after   time.Duration
		allowed bool
	}{{time.Hour - time.Second, false}, {time.Hour, true}, {time.Hour + 9*time.Second, false}, {time.Hour + 10*time.Second, true}} {
		if err := state.Charge(noon.Add(step.after)); (err == nil) != step.allowed {
			t.Errorf("after %v: %v", step.after, err)
		}
	}
	yesterday := noon.Add(-24 * time.Hour)
	if err := state.Charge(yesterday); err == nil || !state.NextTry().Equal(yesterday.Add(time.Hour)) {
		t.Errorf("with the clock set back: %v, next try at %v", err, state.NextTry())
	}
}

func TestPauseGrowsWithFailuresAndEndsWithThem(t *testing.T) {
	state := fresh()
	var pauses []int
	broken := errors.New("broken")
	for _, err := range append(slices.Repeat([]error{broken}, 8), nil) {
		state.Count(noon, turn.Conversation, provider.Usage{InputTokens: 10}, err)
		if err != nil {
			if giveUp, _ := state.Strike(turn.Conversation, 1, err); giveUp {
				t.Fatal("it gave up early")
			}
		}
		pauses = append(pauses, int(state.NextTry().Sub(noon).Seconds()))
	}
	if want := []int{5, 10, 20, 40, 80, 160, 300, 300, 5}; !slices.Equal(pauses, want) {
		t.Errorf("paused %v s, want %v", pauses, want)
	}
	if stats := state.Stats; stats.Failures != 8 || stats.Turns != 1 || stats.InputTokens != 90 || state.Trouble.Error != nil {
		t.Errorf("got %+v, %+v", stats, state.Trouble)
	}
}

func TestRejectedAnswersAreExplainedInTheirOwnModeAndThenGivenUp(t *testing.T) {
	state := fresh()
	var reported []bool
	for {
		giveUp, tellOwner := state.Strike(turn.Persona, 1, provider.Reject("too long"))
		if giveUp {
			break
		}
		reported = append(reported, tellOwner)
		if state.Trouble.RejectionFor(turn.Conversation) != "" || !strings.Contains(state.Trouble.RejectionFor(turn.Persona), "too long") {
			t.Fatalf("got %+v", state.Trouble)
		}
	}
	if want := []bool{false, false, true, false}; !slices.Equal(reported, want) {
		t.Errorf("reported %v, want %v", reported, want)
	}
}

func TestTheLatestEightFactsWithinSixteenKiB(t *testing.T) {
	state := fresh()
	add := func(fact string) int {
		dropped, err := state.AddFact(fact)
		if err != nil {
			t.Fatal(err)
		}
		return dropped
	}
	for i := range 10 {
		add(fmt.Sprint(i))
	}
	add("4")
	if strings.Join(state.Facts, "") != "23567894" {
		t.Errorf("kept %v", state.Facts)
	}
	if dropped := add(strings.Repeat("x", 16<<10-1)); dropped != 7 || state.Facts[0] != "4" {
		t.Errorf("dropped %d, and kept %d", dropped, len(state.Facts))
	}
	if _, err := state.AddFact(strings.Repeat("x", 16<<10+1)); !fault.Is(err, fault.TooLarge) || len(state.Facts) != 2 {
		t.Errorf("got %v, and kept %d", err, len(state.Facts))
	}
}

func TestDamagedStateIsNotAFreshBudget(t *testing.T) {
	dir := worker.Store(t.TempDir())
	if err := os.WriteFile(dir.File(), []byte(`{"on":tr`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := dir.Update(func(s *worker.State) error { return s.Charge(noon) }); !fault.Is(err, fault.LocalDisk) {
		t.Errorf("got %v", err)
	}
}

func TestASecretFactIsRefusedForTheRightReason(t *testing.T) {
	state := fresh()
	_, err := state.AddFact("the key is npm_" + strings.Repeat("a1B2", 9))
	if !fault.Is(err, fault.Secret) || !strings.Contains(fault.From(err).Hint, "your provider") {
		t.Errorf("got %+v", fault.From(err))
	}
}
