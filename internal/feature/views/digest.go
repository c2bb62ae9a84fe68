package views

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"collab/claims"
	"collab/flags"
	"collab/internal/domain/mail"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/state/team"
)

// Digest is what someone who was away needs to know. Its lists are oldest first.
type Digest struct {
	// Landed has the last finish of each task that is still done.
	Landed []ops.Update `json:"landed"`
	// Decided has the flags that were raised, and the decision tasks that were settled.
	Decided    []Decided    `json:"decided"`
	Overridden []ops.Update `json:"overridden"`
	// Said is what the reader's worker said in their name.
	Said []ops.Update `json:"said"`
	// Stuck is what stands still now, whenever that began.
	Stuck []Stuck `json:"stuck"`
	// Other counts the remaining events by kind.
	Other map[string]int `json:"other"`
}

// Decided is a decision, and what has become of it.
type Decided struct {
	ops.Update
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

// digest leaves out what is stuck, which is no part of the events.
func digest(r *team.Reader, updates []ops.Update) *Digest {
	d := &Digest{Landed: []ops.Update{}, Decided: []Decided{}, Overridden: []ops.Update{}, Said: []ops.Update{}, Other: map[string]int{}}
	board, flagged := r.Board(), map[string]*flags.Flag{}
	for _, flag := range r.Flags().All {
		flagged[flag.ID] = flag
	}
	finished := map[string]bool{}
	for _, update := range slices.Backward(updates) {
		task := board.Find(update.Subject)
		_, inMyName := mail.WorkerSaid(r.View, r.Me.Handle, update.Event)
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
			d.Decided, finished[task.ID] = append(d.Decided, Decided{update, oneLine(task.Result)}), true
		case task.WithoutCode:
			d.Other["done without code"]++
			finished[task.ID] = true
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

func stuckNow(r *team.Reader) []Stuck {
	b, board, stuck := builder{Reader: r, rows: mostLogged}, r.Board(), []Stuck{}
	add := func(kind, subject, format string, args ...any) {
		stuck = append(stuck, Stuck{Kind: kind, Subject: subject, Text: fmt.Sprintf(format, args...)})
	}
	for _, task := range b.latest(board, claims.Failed) {
		add("failed", task.ID, "%s gave up on %s (%s)", oneLine(task.FinishedBy), task.Label(), latestNote(task))
	}
	for _, claim := range board.Claims() {
		if claim.Standing(r.Now) != lease.Live {
			add("lapsed", claim.Task, "%s has gone quiet on %s (%s)", oneLine(claim.Holder), claim.Task, claim.Describe(r.Now))
		}
		for _, flag := range r.Flags().Unheeded(claim.Task) {
			add("override", claim.Task, "%s has not acknowledged the override of %s, so %s cannot finish", oneLine(claim.Holder), flag.ID, claim.Task)
		}
	}
	for _, wait := range waiting(r) {
		to, age := strings.Join(firstNames(wait.To), ", "), text.Span(r.Now.Time.Sub(wait.Since))
		if wait.ID != "" {
			add(string(wait.Kind), wait.ID, "%s has waited %s for %s to answer %s: %s", oneLine(wait.From), age, to, wait.ID, oneLine(wait.Text))
		} else {
			add(string(wait.Kind), wait.From, "%s has been blocked on %s for %s: %s", wait.From, to, age, oneLine(wait.Text))
		}
	}
	for _, task := range b.latest(board, claims.Review) {
		add("review", task.ID, "%s waits for a review of %s", oneLine(task.FinishedBy), task.Label())
	}
	for _, conflict := range b.conflicts().Items {
		add("conflict", "", "%s and %s will conflict in %s", conflict.Between[0], conflict.Between[1], strings.Join(conflict.Paths.Items, ", "))
	}
	return stuck
}

func sayDigest(p *words.Printer, r LogResult) {
	const defaultRows = 20
	d, rows := r.Digest, cmp.Or(r.Limit, defaultRows)
	part := func(title string, lines []string) {
		if len(lines) > 0 {
			p.Heading("%s", title)
		}
		for _, line := range list.First(lines, rows) {
			p.Line("  %s", line)
		}
		p.More(len(lines)-rows, "raise --limit")
	}
	p.Line("Since %s: %d landed, %d decided, %d overridden, %d stuck.", words.Day(r.Since), len(d.Landed), len(d.Decided), len(d.Overridden), len(d.Stuck))
	part("Landed", list.Map(d.Landed, eventLine))
	part("Decided", list.Map(d.Decided, func(decided Decided) string {
		return eventLine(decided.Update) + text.Optional(" [%s]", words.Short(decided.Outcome))
	}))
	part("Overrides", list.Map(d.Overridden, eventLine))
	part("Said in your name", list.Map(d.Said, func(said ops.Update) string {
		return words.Day(said.At) + "  " + text.Line(said.Subject+" "+said.Text, text.MaxText)
	}))
	part("Stuck now", list.Map(d.Stuck, func(stuck Stuck) string { return text.Line(stuck.Text, 4*words.TitleWidth) }))
	other := list.Map(slices.Sorted(maps.Keys(d.Other)), func(kind string) string { return fmt.Sprint(words.Short(kind), " ", d.Other[kind]) })
	p.Optional("\nOther events: %s. Add --all to list them.", strings.Join(other, ", "))
}
