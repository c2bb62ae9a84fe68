package ops

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"collab/claims"
	"collab/flags"
	"collab/internal/domain/mail"
	"collab/internal/domain/presence"
	"collab/internal/domain/turn"
)

// How much of the team's state a turn is given, so that its cost does not grow with the project.
const (
	briefedTasks     = 60
	briefedDecisions = 20
	briefedMembers   = 100
	briefedPending   = 10
	briefedText      = 300
)

var workerBriefing = memberRead("worker.briefing", func(s *State, events []turn.Event) (turn.Input, error) {
	for i := range events {
		events[i].From = cmp.Or(events[i].From, s.Me.Agent)
	}
	return s.briefing(events), nil
})

// briefing is the part of a turn's input that comes from the branch.
func (s *State) briefing(events []turn.Event) turn.Input {
	input := turn.Input{Owner: s.Me.Handle, Events: events, OwnerSaid: mail.OwnerSaid(s.View, s.Me.Handle)}
	for _, agent := range s.Roster().Agents {
		if !agent.Left && len(input.Roster) < briefedMembers {
			view := s.viewAgent(agent)
			activity := strings.TrimSuffix(string(view.State)+": "+view.Activity, ": ")
			input.Roster = append(input.Roster, turn.Member{Agent: agent.ID, Role: turn.Clip(agent.Role, briefedText), Activity: turn.Clip(activity, briefedText)})
		}
	}
	pending := mail.Waiting(s.View, s.Me.Handle)
	for _, p := range pending[max(0, len(pending)-briefedPending):] {
		input.Pending = append(input.Pending, turn.Escalation{Reason: p.Reason, Question: turn.Clip(string(p.Question), briefedText), InReplyTo: p.InReplyTo})
	}
	board, named := s.Board(), idsIn(events)
	for _, task := range s.tasksToBrief(named) {
		view := viewTask(board, task)
		input.Board.Tasks = append(input.Board.Tasks, turn.Task{ID: view.ID, Title: turn.Clip(view.Title, briefedText), State: string(view.State), Holder: view.Holder})
	}
	all := flags.Load(s.View).All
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
func (s *State) tasksToBrief(named map[string]bool) []*claims.Task {
	board := s.Board()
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
			if own == (presence.Handle(claim.Holder) == s.Me.Handle) {
				add(board.Find(claim.Task))
			}
		}
	}
	for _, task := range slices.Backward(board.Tasks()) {
		add(task)
	}
	return tasks
}
