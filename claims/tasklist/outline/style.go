package outline

import "collab/internal/leaf/markdown"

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
	order func(*reader) error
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
	for _, line := range r.lines {
		if line.Kind == markdown.Heading && len(line.Text) >= len(word) && line.Text[:len(word)] == word {
			return true
		}
	}
	return false
}
