package brainstorm

import (
	"cmp"
	"strings"

	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

const (
	maxTitle      = 100
	maxTitleGiven = 200
)

// Automatic is the plan that needs no model: a task for each pending idea, and one for each set
// of near-duplicates. An idea that repeats one of an earlier round joins that idea's task.
func (l *Ledger) Automatic() *Plan {
	groups := grouper{whole: map[uint64][]*group{}, partial: map[uint64][]*group{}}
	for _, idea := range l.Ideas {
		if tasks := l.tasksOf[idea.ID]; len(tasks) > 0 {
			groups.add(idea, func(g *group) bool { return g.task == tasks[0] }).task = tasks[0]
		}
	}
	for _, task := range l.board.Tasks() {
		if len(task.Ideas) == 0 {
			groups.add(Idea{Text: string(task.Title), lead: string(task.Title)}, func(*group) bool { return false }).task = task.ID
		}
	}
	for _, idea := range l.Pending {
		joined := groups.add(idea, func(g *group) bool {
			// Nobody would read further details in a task that is closed.
			return g.task == "" || idea.lead == idea.Text || !l.board.Find(g.task).Status.Settled()
		})
		joined.ideas = append(joined.ideas, idea)
	}
	plan := &Plan{Basis: l.Basis}
	for _, g := range groups.groups {
		switch {
		case len(g.ideas) == 0:
		case g.task != "":
			plan.Merges = append(plan.Merges, Merge{Task: g.task, Ideas: idsOf(g.ideas)})
		default:
			plan.Tasks = append(plan.Tasks, taskFor(g.ideas))
		}
	}
	return plan
}

// taskFor takes its title from the idea that says the most in the fewest words.
func taskFor(ideas []Idea) PlannedTask {
	task := PlannedTask{Ideas: idsOf(ideas)}
	best, most := "", -1
	for _, idea := range ideas {
		lead := withoutHedges(cmp.Or(strings.TrimSpace(idea.lead), idea.Text))
		if terms := len(gistOf(lead).terms); terms > most || terms == most && len(lead) < len(best) {
			best, most = lead, terms
		}
		task.Category = cmp.Or(task.Category, idea.Topic)
	}
	if hasWords(best) {
		best = strings.TrimRight(best, ".:;, ")
	}
	task.Title = text.Line(best, maxTitle)
	return task
}

// withoutHedges turns "I think we should keep it simple" into "Keep it simple".
func withoutHedges(sentence string) string {
	rest := sentence
	for _, hedge := range []string{"also, ", "also ", "i think ", "maybe ", "we should ", "we could ", "we need to ", "let's ", "also "} {
		if len(rest) > len(hedge) && strings.EqualFold(rest[:len(hedge)], hedge) {
			rest = rest[len(hedge):]
		}
	}
	if first, _, _ := strings.Cut(rest, " "); rest != sentence && startsLower(first) && first == strings.ToLower(first) {
		initial := string(firstRune(rest))
		return strings.ToUpper(initial) + rest[len(initial):]
	}
	return rest
}

func idsOf(ideas []Idea) []string { return list.Map(ideas, func(idea Idea) string { return idea.ID }) }
