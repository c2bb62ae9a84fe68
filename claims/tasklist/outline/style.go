package outline

import (
	"slices"
	"strings"

	"collab/claims/tasklist"
	"collab/internal/leaf/markdown"
)

// A style is one tool's way of writing a plan in Markdown.
type style struct {
	name    string
	matches func(*reader) bool
	// cutID splits an item into its id and the rest. An item without an id is no task, unless it
	// has a checkbox and boxesCount.
	cutID      func(markdown.Marker) (id, rest string)
	boxesCount bool
	// read takes the tool's marks off a task's title.
	read func(*reader, *branch)
	// order adds the dependencies that follow from where the tasks stand.
	order func(*reader)
}

func recognise(r *reader) *style {
	for _, s := range []*style{forge(), specKit(), kiro(), openSpec()} {
		if s.matches(r) {
			return s
		}
	}
	return &style{name: "a Markdown list"}
}

// count is how many items pass a test.
func (r *reader) count(test func(markdown.Marker) bool) (n int) {
	for _, line := range r.lines {
		if line.Item && test(markdown.ReadMarker(line.Text)) {
			n++
		}
	}
	return n
}

// hasHeading reports whether any heading starts with a word.
func (r *reader) hasHeading(word string) bool {
	return slices.ContainsFunc(r.lines, func(l markdown.Line) bool { return l.Kind == markdown.Heading && strings.HasPrefix(l.Text, word) })
}

// inSequence has siblings wait for each other in the order of the file, but for neighbours in one
// section that are both marked parallel. An optional one holds up no other.
func (r *reader) inSequence(siblings []*branch) {
	var steps [][]*tasklist.Entry
	var previous *branch
	for _, b := range siblings {
		switch {
		case b.optional && previous != nil:
			r.Follow(b.task, steps[len(steps)-1])
		case b.optional:
		case previous != nil && b.parallel && previous.parallel && b.section == previous.section:
			steps[len(steps)-1] = append(steps[len(steps)-1], b.task)
		default:
			steps, previous = append(steps, []*tasklist.Entry{b.task}), b
		}
	}
	r.Sequence(steps)
}
