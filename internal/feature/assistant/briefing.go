package assistant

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
	"collab/internal/domain/session"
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
	input.Board = briefedBoard(r, idsIn(events))
	return input
}

func briefedBoard(r *team.Reader, named map[string]bool) turn.Board {
	board, briefed := r.Board(), turn.Board{Brief: turn.Clip(string(r.Session.Brief), session.MaxBrief), Deadline: r.Session.Deadline}
	if r.Session.Freeze != nil {
		briefed.Frozen = r.Session.Freeze.String()
	}
	focus := tasksInFocus(r, named)
	briefed.Tasks = turn.Describe(tasksToBrief(board, focus), func(task *claims.Task) claims.Summary {
		summary := board.Summarize(task)
		summary.Title = turn.Clip(summary.Title, briefedText)
		return summary
	})
	briefed.Decisions = list.Map(decisionsToBrief(r, named, focus), func(flag *flags.Flag) turn.Decision {
		return turn.Decision{
			ID: flag.ID, Task: flag.Task, Question: turn.Clip(string(flag.Question), briefedText), Status: string(flag.AsDecision().Status),
			Decision: turn.Clip(string(flag.Decision), briefedText), Why: turn.Clip(string(flag.Why), briefedText),
		}
	})
	return briefed
}

// decisionsToBrief prefers those that were asked about, then those in force for the tasks in focus, then the newest.
func decisionsToBrief(r *team.Reader, named map[string]bool, focus []*claims.Task) []*flags.Flag {
	inForce := map[string]bool{}
	for _, task := range focus {
		for _, decision := range r.DecisionsFor(task) {
			inForce[decision.ID] = true
		}
	}
	all := slices.Clone(r.Flags().All)
	slices.Reverse(all)
	asked := list.Keep(all, func(flag *flags.Flag) bool {
		return named[claims.Key(flag.ID)] || flag.Task != "" && named[claims.Key(flag.Task)]
	})
	binding := list.Keep(all, func(flag *flags.Flag) bool { return inForce[flag.ID] })
	return list.First(list.Distinct(slices.Concat(asked, binding, list.First(all, briefedDecisions))), 2*briefedDecisions)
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

// tasksInFocus are those that were asked about, then the owner's.
func tasksInFocus(r *team.Reader, named map[string]bool) []*claims.Task {
	board, ids := r.Board(), slices.Sorted(maps.Keys(named))
	for _, claim := range board.Claims() {
		if presence.Handle(claim.Holder) == r.Me.Handle {
			ids = append(ids, claim.Task)
		}
	}
	return firstTasks(list.Map(ids, board.Find))
}

// tasksToBrief adds what those come after, then the tasks in progress, then the newest.
func tasksToBrief(board claims.Board, focus []*claims.Task) []*claims.Task {
	tasks := slices.Clone(focus)
	for _, task := range focus {
		tasks = append(tasks, list.Map(list.First(task.After, briefedTasks), board.Find)...)
	}
	for _, claim := range board.Claims() {
		tasks = append(tasks, board.Find(claim.Task))
	}
	for _, task := range slices.Backward(list.Last(board.Tasks(), briefedTasks)) {
		tasks = append(tasks, task)
	}
	return firstTasks(tasks)
}

func firstTasks(tasks []*claims.Task) []*claims.Task {
	return list.First(list.Distinct(list.Without(tasks, nil)), briefedTasks)
}
