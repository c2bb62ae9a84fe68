package ops

import (
	"fmt"
	"slices"
	"strings"

	"collab/claims"
	"collab/flags"
	"collab/internal/domain/mail"
	"collab/internal/domain/overview"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/text"
)

// Digest is what someone who was away needs to know. Its lists are oldest first.
type Digest struct {
	// Landed has the last finish of each task that is still done.
	Landed []Update `json:"landed"`
	// Decided has the flags that were raised, and the decision tasks that were settled.
	Decided    []Decided `json:"decided"`
	Overridden []Update  `json:"overridden"`
	// Said is what the reader's worker said in their name.
	Said []Update `json:"said"`
	// Stuck is what stands still now, whenever that began.
	Stuck []Stuck `json:"stuck"`
	// Other counts the remaining events by kind.
	Other map[string]int `json:"other"`
}

// Decided is a decision, and what has become of it.
type Decided struct {
	Update
	// Outcome is a flag's status now, or the start of a decision task's result.
	Outcome string `json:"outcome"`
}

// Stuck is something that will not move without a person.
type Stuck struct {
	// Kind is failed, lapsed, override, blocked, question, review or conflict.
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	Text    string `json:"text"`
}

func (s *State) digest(updates []Update) *Digest {
	d := &Digest{Landed: []Update{}, Decided: []Decided{}, Overridden: []Update{}, Said: []Update{}, Stuck: s.stuck(), Other: map[string]int{}}
	board, flagged := s.Board(), map[string]*flags.Flag{}
	for _, flag := range flags.Load(s.View).All {
		flagged[flag.ID] = flag
	}
	finished := map[string]bool{}
	for _, update := range slices.Backward(updates) {
		task := board.Find(update.Subject)
		_, inMyName := mail.WorkerSaid(s.View, s.Me.Handle, update.Event)
		switch {
		case inMyName:
			d.Said = append(d.Said, update)
		case update.Kind == "overrode":
			d.Overridden = append(d.Overridden, update)
		case update.Kind == "flagged" && flagged[update.Subject] != nil:
			d.Decided = append(d.Decided, Decided{update, string(flagged[update.Subject].Status)})
		case update.Kind != string(claims.Done) || task == nil || task.Status != claims.Done:
			d.Other[update.Kind]++
		case finished[task.ID]:
		case task.Type == claims.Decision:
			d.Decided, finished[task.ID] = append(d.Decided, Decided{update, brief(task.Result)}), true
		default:
			d.Landed, finished[task.ID] = append(d.Landed, update), true
		}
	}
	slices.Reverse(d.Landed)
	slices.Reverse(d.Decided)
	slices.Reverse(d.Overridden)
	slices.Reverse(d.Said)
	return d
}

// withWorkerWords adds the words to an update, if it is a reply that the caller's worker made in their name.
func (s *State) withWorkerWords(update Update) (_ Update, inMyName bool) {
	words, inMyName := mail.WorkerSaid(s.View, s.Me.Handle, update.Event)
	if inMyName {
		update.Text += ": " + words
	}
	return update, inMyName
}

func (s *State) stuck() []Stuck {
	g, board, stuck := glance{State: s, rows: mostLogged}, s.Board(), []Stuck{}
	add := func(kind, subject, format string, args ...any) {
		stuck = append(stuck, Stuck{Kind: kind, Subject: subject, Text: fmt.Sprintf(format, args...)})
	}
	for _, task := range g.latest(board, claims.Failed) {
		add("failed", task.ID, "%s gave up on %s (%s)", brief(task.FinishedBy), task.Label(), g.card(board, task, claims.Failed).Note)
	}
	for _, claim := range board.Claims() {
		if claim.Standing(s.Now) != lease.Live {
			add("lapsed", claim.Task, "%s has gone quiet on %s (%s)", brief(claim.Holder), claim.Task, claim.Describe(s.Now))
		}
		for _, flag := range flags.Load(s.View).Unheeded(claim.Task) {
			add("override", claim.Task, "%s has not acknowledged the override of %s, so %s cannot finish", brief(claim.Holder), flag.ID, claim.Task)
		}
	}
	for _, wait := range g.waits().Items {
		to, age := strings.Join(wait.To, ", "), text.Span(s.Now.Time.Sub(wait.At))
		if wait.Kind == overview.Question {
			add("question", wait.ID, "%s has waited %s for %s to answer %s: %s", wait.From, age, to, wait.ID, wait.Text)
		} else {
			add("blocked", wait.From, "%s has been blocked on %s for %s: %s", wait.From, to, age, wait.Text)
		}
	}
	for _, task := range g.latest(board, claims.Review) {
		add("review", task.ID, "%s waits for a review of %s", brief(task.FinishedBy), task.Label())
	}
	for _, conflict := range g.conflicts().Items {
		add("conflict", "", "%s and %s will conflict in %s", conflict.Between[0], conflict.Between[1], strings.Join(conflict.Paths.Items, ", "))
	}
	return stuck
}
