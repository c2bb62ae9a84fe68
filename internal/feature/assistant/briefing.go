package assistant

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"collab/claims"
	"collab/internal/domain/mail"
	"collab/internal/domain/presence"
	"collab/internal/domain/turn"
	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// How much of the team's state a turn is given, so that its cost does not grow with the project.
const (
	briefedTasks     = 60
	briefedDecisions = 20
	briefedMembers   = 100
	briefedPending   = 10
	briefedText      = 300
)

var readBriefing = ops.Read(spec.Op{Name: "worker briefing"}, func(r *team.Reader, events []turn.Event) (turn.Input, error) {
	for i := range events {
		events[i].From = cmp.Or(events[i].From, r.Me.Agent)
	}
	return briefing(r, events), nil
}, nil).ForMembers()

// briefing is the part of a turn's input that comes from the branch.
func briefing(r *team.Reader, events []turn.Event) turn.Input {
	input := turn.Input{Owner: r.Me.Handle, Events: events, OwnerSaid: mail.OwnerSaid(r.View, r.Me.Handle)}
	for _, agent := range r.Roster().Agents {
		if !agent.Left && len(input.Roster) < briefedMembers {
			line := view.NewAgent(r, agent)
			activity := strings.TrimSuffix(string(line.State)+": "+line.Activity, ": ")
			input.Roster = append(input.Roster, turn.Member{Agent: agent.ID, Role: turn.Clip(agent.Role, briefedText), Activity: turn.Clip(activity, briefedText)})
		}
	}
	for _, p := range list.Last(mail.Waiting(r.View, r.Me.Handle), briefedPending) {
		input.Pending = append(input.Pending, turn.Escalation{Reason: p.Reason, Question: turn.Clip(string(p.Question), briefedText), InReplyTo: p.InReplyTo})
	}
	board, named := r.Board(), idsIn(events)
	for _, task := range tasksToBrief(r, named) {
		summary := board.Summarize(task)
		summary.Title = turn.Clip(summary.Title, briefedText)
		input.Board.Tasks = append(input.Board.Tasks, summary)
	}
	all := r.Flags().All
	for i, flag := range slices.Backward(all) {
		wanted := i >= len(all)-briefedDecisions || named[claims.Key(flag.ID)] || flag.Task != "" && named[claims.Key(flag.Task)]
		if wanted && len(input.Board.Decisions) < 2*briefedDecisions {
			input.Board.Decisions = append(input.Board.Decisions, turn.Decision{
				ID: flag.ID, Task: flag.Task, Question: turn.Clip(string(flag.Question), briefedText),
				Decision: turn.Clip(string(flag.Decision), briefedText), Status: string(flag.AsDecision().Status),
			})
		}
	}
	return input
}

// idsIn returns the keys of the words that could be ids.
func idsIn(events []turn.Event) map[string]bool {
	named := map[string]bool{}
	for _, event := range events {
		for word := range strings.FieldsFuncSeq(event.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' }) {
			if strings.ContainsFunc(word, unicode.IsDigit) {
				named[claims.Key(word)] = true
			}
		}
	}
	return named
}

// tasksToBrief prefers the tasks that were asked about, then the owner's, then those in progress, then the newest.
func tasksToBrief(r *team.Reader, named map[string]bool) []*claims.Task {
	board := r.Board()
	var tasks []*claims.Task
	add := func(task *claims.Task) {
		if task != nil && len(tasks) < briefedTasks && !slices.Contains(tasks, task) {
			tasks = append(tasks, task)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(named)) {
		add(board.Find(key))
	}
	for _, own := range []bool{true, false} {
		for _, claim := range board.Claims() {
			if own == (presence.Handle(claim.Holder) == r.Me.Handle) {
				add(board.Find(claim.Task))
			}
		}
	}
	for _, task := range slices.Backward(board.Tasks()) {
		add(task)
	}
	return tasks
}
