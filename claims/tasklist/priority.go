package tasklist

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"collab/claims"
	"collab/internal/leaf/text"
)

// topPriority is that of P0, and of 0 where low numbers are urgent.
const topPriority = 2

func (l *List) setPriority(e *Entry, value string) {
	switch number, err := strconv.ParseFloat(strings.Replace(Unmarked(value), ",", ".", 1), 64); {
	case err == nil && number == math.Trunc(number) && math.Abs(number) < 1e9:
		e.Priority, e.ranked, e.prioritised = int(number), true, true
	case e.SetNamedPriority(value):
	case l.Schema.OwnPriorities:
		l.Remark("The priority %s is not known, so it counts as none.", Quote(value))
	default:
		l.Refuse(Invalid(e.Line, "%s is not a priority.", Quote(value)).
			WithHint("Write a whole number, or critical, high, medium or low. To leave priorities out, give --column none=priority."))
	}
}

func partsWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// SetNamedPriority reads "High", "P1" or "🔴 2 - High", and reports whether it could.
func (e *Entry) SetNamedPriority(value string) bool {
	value = strings.NewReplacer("very high", "highest", "very low", "lowest").Replace(text.Fold(value))
	for word := range strings.FieldsFuncSeq(value, partsWords) {
		for steps, names := range [][]string{
			{"p0", "critical", "urgent", "highest", "blocker"}, {"p1", "high", "must"}, {"p2", "medium", "med", "normal", "major", "should", "no"},
			{"p3", "low", "minor", "could"}, {"p4", "lowest", "trivial"}, {"p5"},
		} {
			if slices.Contains(names, word) {
				e.Priority, e.ranked, e.prioritised = topPriority-steps, false, true
				return true
			}
		}
	}
	return false
}

// NamesPriority reports whether a heading is "High priority" or "Priority: low", and says no more.
func NamesPriority(heading string) bool {
	if len(heading) > MaxName {
		return false
	}
	words := strings.FieldsFunc(text.Fold(heading), partsWords)
	words = slices.DeleteFunc(words, func(word string) bool { return word == "tasks" || word == "items" })
	return len(words) == 2 && slices.Contains(words, "priority") && new(Entry).SetNamedPriority(heading)
}

// settlePriorities turns numbers so that higher is more urgent. Only the team's own scale goes below zero.
func (l *List) settlePriorities() {
	var first, other *Entry
	direction := cmp.Or(l.urgent, l.Schema.Urgent)
	for _, e := range l.Entries {
		if !e.ranked {
			continue
		}
		if e.Priority < 0 {
			direction = cmp.Or(direction, HighFirst)
		}
		first = cmp.Or(first, e)
		if e.Priority != first.Priority {
			other = cmp.Or(other, e)
		}
	}
	if direction == "" && other != nil {
		low, high := min(first.Priority, other.Priority), max(first.Priority, other.Priority)
		l.Refuse(Invalid(other.Line, "the list does not say whether priority %d or %d is more urgent.", low, high).
			WithHint("Give --urgent low if it is %d, or --urgent high if it is %d.", low, high))
	}
	for _, e := range l.Entries {
		if e.ranked && direction == LowFirst {
			e.Priority = topPriority - e.Priority
		}
	}
}

// postpone puts what the list has put off behind everything else, and on hold. A task that is
// only blocked by others in the list may start once they are done.
func (l *List) postpone() {
	lowest := 0
	for _, e := range l.Entries {
		lowest = min(lowest, e.Priority)
	}
	for _, e := range l.Entries {
		if e.postponed && e.Status == "" {
			e.Priority = lowest - 1
			if len(e.needs) == 0 || !slices.Contains(e.Labels, "blocked") {
				l.Label(e, claims.HoldLabel)
			}
			l.Remark("Tasks that are blocked, deferred or on hold get the lowest priority and, unless they only wait for others, the label on-hold. Such a task is taken only by its id.")
		}
	}
}
