// Package worker keeps a worker's state on its owner's machine, in one file that changes atomically.
package worker

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"collab/internal/adapter/provider"
	"collab/internal/domain/mail"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/state/local"
)

// Limits on what the owner supplies.
const (
	MaxFacts     = 8
	MaxFactBytes = 16 << 10
	MaxScope     = 4 << 10
	MaxSoul      = 32 << 10
)

// Store is the folder of one clone's worker.
type Store string

// Open reads nothing yet.
func Open(clone local.Clone) Store { return Store(clone.Path("worker")) }

// Settings are the owner's choices at `worker start`.
type Settings struct {
	Provider provider.Spec `json:"provider"`
	Scope    string        `json:"scope"`
	// Soul is a path. The file is read at each of the persona's turns, and never copied.
	Soul string `json:"soul,omitempty"`
	Limits
}

// State is everything that survives a restart.
type State struct {
	On bool `json:"on"`
	// Started says that it has been on in this session, and so has a cursor.
	Started bool `json:"started"`
	Settings
	// Session is the session and person that the worker was started for. It serves nobody else.
	Session string `json:"session"`

	Facts   []string `json:"facts"`
	Summary string   `json:"summary"`
	// Cursor is the last message dealt with. Up to Backlog, only open questions are taken.
	Cursor  int `json:"cursor"`
	Backlog int `json:"backlog"`
	// Suspect is the last message of a turn that kept failing. Up to it, messages are taken one at a time.
	Suspect int `json:"suspect,omitempty"`
	// Unsent is a finished turn, saved with its cursor, that has yet to reach the outbox.
	Unsent *mail.Batch `json:"unsent,omitempty"`
	// Running is the provider of the turn in progress.
	Running proc.Process `json:"running,omitzero"`

	AwaySince      time.Time `json:"away_since,omitzero"`
	PersonaStopped bool      `json:"persona_stopped,omitempty"`
	// Decided lists the persona's decisions since the owner went away.
	Decided []string `json:"decided,omitempty"`

	Attempts []time.Time `json:"attempts"`
	LastTurn time.Time   `json:"last_turn,omitzero"`
	Trouble  Trouble     `json:"trouble,omitzero"`
	Stats    Stats       `json:"stats"`
	// BudgetReported is when the owner was last told that the budget holds messages up.
	BudgetReported time.Time `json:"budget_reported,omitzero"`
}

// Stats are totals since the worker was first started.
type Stats struct {
	Attempts     int `json:"attempts"`
	Turns        int `json:"turns"`
	PersonaTurns int `json:"persona_turns"`
	Failures     int `json:"failures"`
	Replies      int `json:"replies"`
	Escalations  int `json:"escalations"`
	provider.Usage
}

// File is where the state is.
func (s Store) File() string { return filepath.Join(string(s), "worker.json") }

// Read returns the state; a worker that was never started has the zero one. A damaged file is an
// error, since starting afresh would forget the budget.
func (s Store) Read() (State, error) {
	state, err := disk.ReadJSON[State](s.File())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return State{}, fault.New(fault.LocalDisk, "The worker's state cannot be read: %w.", err).
			WithHint("Delete %s, and run `collab worker start` again.", text.ShellWord(s.File()))
	}
	return state, nil
}

// Update applies all of a change durably, or none of it, and returns the new state.
func (s Store) Update(change func(*State) error) (State, error) {
	var state State
	err := disk.Locked(s.File()+".lock", func() error {
		before, err := s.Read()
		if err != nil {
			return err
		}
		state = before
		state.Attempts = slices.Clone(before.Attempts) // Age changes it in place.
		if err := change(&state); err != nil || reflect.DeepEqual(state, before) {
			return err
		}
		return disk.WriteJSON(s.File(), state)
	})
	return state, err
}

// Lock waits until no other process takes a step for this worker.
func (s Store) Lock(ctx context.Context) (unlock func(), err error) {
	return disk.Lock(ctx, filepath.Join(string(s), "step.lock"))
}

// ReadSoul reads a SOUL.md as it is now.
func ReadSoul(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fault.New(fault.Invalid, "The persona's file cannot be read: %w.", err).WithHint("Give its path with `collab worker start --soul FILE`.")
	}
	defer file.Close()
	soul, err := text.Read(file, path, MaxSoul)
	if err == nil && strings.TrimSpace(soul) == "" {
		return "", fault.New(fault.Invalid, "%s is empty.", path).WithHint("Write down what you prefer, and what must always wait for you.")
	}
	return strings.TrimSpace(text.Newlines(soul)), err
}

// HasPersona reports whether the owner's own agents get answers.
func (s *State) HasPersona() bool { return s.On && s.Soul != "" && !s.PersonaStopped }

// Away reports whether the persona also answers what a client would ask on the owner's screen.
func (s *State) Away() bool { return s.HasPersona() && !s.AwaySince.IsZero() }

// What a persona can be doing.
const (
	PersonaNone    = "none"
	PersonaStopped = "stopped"
	PersonaOn      = "on"
	PersonaAway    = "away"
)

// Persona says what the persona is doing.
func (s *State) Persona() string {
	switch {
	case s.Soul == "":
		return PersonaNone
	case s.Away():
		return PersonaAway
	case s.HasPersona():
		return PersonaOn
	default:
		return PersonaStopped
	}
}

// Remember keeps the persona's latest decisions for ComeBack.
func (s *State) Remember(decisions []string) {
	const most = 20
	s.Decided = list.Last(slices.Concat(s.Decided, decisions), most)
}

// ComeBack ends the owner's absence, and returns what was decided during it.
func (s *State) ComeBack() (decisions []string) {
	decisions, s.Decided, s.AwaySince = s.Decided, nil, time.Time{}
	return decisions
}

// Enter forgets what belongs to any other session, so that nothing meant for one team reaches the
// next. What was spent still counts.
func (s *State) Enter(session string) {
	if s.Session != session {
		*s = State{Session: session, Settings: s.Settings, Running: s.Running, Attempts: s.Attempts, LastTurn: s.LastTurn, Stats: s.Stats}
	}
}

// Commit moves the cursor past a step, and keeps what it has to say until that is sent. The cursor
// also moves back, if the branch was rewritten to hold fewer messages.
func (s *State) Commit(batch mail.Batch) {
	s.Cursor = batch.Cursor
	if s.Cursor >= s.Backlog {
		s.Backlog = 0
	}
	if s.Cursor >= s.Suspect {
		s.Suspect = 0
	}
	s.Stats.Replies += len(batch.Replies)
	s.Stats.Escalations += len(batch.Escalations)
	if len(batch.Replies)+len(batch.Escalations) > 0 {
		s.Unsent = &batch
	}
}

// AddFact keeps a fact, and returns how many older ones had to go.
func (s *State) AddFact(fact string) (dropped int, err error) {
	if len(fact) > MaxFactBytes {
		return 0, fault.New(fault.TooLarge, "The fact is over the limit of %s for all facts together.", text.Size(MaxFactBytes)).WithHint("Give only what teammates will ask about.")
	}
	if err := text.Require("the fact", fact); fault.Is(err, fault.Secret) {
		return 0, fault.From(err).WithHint("Take it out and try again: facts go to your provider, and the worker may repeat them to any teammate.")
	} else if err != nil {
		return 0, err
	}
	s.Facts = append(list.Without(s.Facts, fact), fact)
	size := 0
	for i, kept := range slices.Backward(s.Facts) {
		size += len(kept)
		if size > MaxFactBytes || len(s.Facts)-i > MaxFacts {
			s.Facts = s.Facts[i+1:]
			return i + 1, nil
		}
	}
	return 0, nil
}

// Check refuses a scope or limits with which no worker can run.
func (s Settings) Check() error {
	const mostAttempts = 3600
	switch {
	case s.Scope == "":
		return fault.New(fault.Invalid, "The worker needs a scope: what it may speak about.").WithHint(`Give one like --scope "the API and its schedule".`)
	case len(s.Scope) > MaxScope:
		return fault.New(fault.TooLarge, "The scope is over the limit of %s.", text.Size(MaxScope)).WithHint("Give the details as facts, with `collab worker context`.")
	case s.Budget < 1 || s.Budget > mostAttempts:
		return fault.New(fault.Invalid, "--budget cannot be %d.", s.Budget).WithHint("Give 1 to %d attempts an hour, or run `collab worker off`.", mostAttempts)
	case s.Timeout == 0:
		return fault.New(fault.Invalid, "--timeout cannot be zero.").WithHint("Give a length like 60s.")
	}
	return text.Check("the scope", s.Scope)
}

// TurnOn forgets past failures. Only a worker that is new to its session takes the cursor and backlog.
func (s *State) TurnOn(settings Settings, cursor, backlog int) {
	if !s.Started {
		s.Started, s.Cursor, s.Backlog = true, cursor, backlog
	}
	s.On, s.Settings, s.PersonaStopped, s.Trouble = true, settings, false, Trouble{}
}
