package claims

import (
	"slices"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

const maxLabels, maxLabelSize = 20, 50

// Match chooses tasks by what they are about. Requests embed it. The zero value matches all.
type Match struct {
	Labels []string `json:"labels,omitempty" cli:"--label NAME"  help:"with all these labels"`
	For    string   `json:"for,omitempty"    cli:"--for WHO"     help:"assigned to them, or to me"`
	Search string   `json:"search,omitempty" cli:"--search TEXT" help:"with all these words"`
}

// IsZero reports whether every task matches.
func (m Match) IsZero() bool { return len(m.Labels) == 0 && m.For == "" && m.Search == "" }

// Matcher returns the test for one task. For must be a handle or an agent, in its one spelling.
func (m Match) Matcher() func(*Task) bool {
	labels, words := list.Map(m.Labels, strings.ToLower), strings.Fields(strings.ToLower(m.Search))
	return func(task *Task) bool {
		if m.For != "" && !covers(m.For, task.For) && !covers(task.For, m.For) {
			return false
		}
		return !slices.ContainsFunc(labels, func(label string) bool { return !task.HasLabel(label) }) && task.hasWords(words)
	}
}

// covers reports whether a name is an agent's own, or its person's.
func covers(name, agent string) bool {
	rest, begins := strings.CutPrefix(agent, name)
	return name != "" && begins && (rest == "" || rest[0] == '/')
}

// AssignedTo reports whether the task is for an agent, or for its person.
func (t *Task) AssignedTo(agent string) bool { return covers(t.For, agent) }

// HasLabel reports whether the task has a label, in any letter case.
func (t *Task) HasLabel(label string) bool {
	return slices.ContainsFunc(t.Labels, func(own string) bool { return strings.EqualFold(own, label) })
}

// IsFix reports whether the task may be claimed and landed in a freeze.
func (t *Task) IsFix() bool { return t.HasLabel(FixLabel) }

// IsDispute reports whether the task is to decide between what several people want.
func (t *Task) IsDispute() bool { return t.Type == Decision && len(t.Contributors) > 1 }

// AnyPath reports whether one of the globs where the work is likely to be passes a test.
func (t *Task) AnyPath(passes func(Glob) bool) bool {
	return slices.ContainsFunc(t.Paths, func(typed string) bool {
		glob, err := CleanGlob(typed, nil)
		return err == nil && passes(glob)
	})
}

func (t *Task) hasWords(words []string) bool {
	if len(words) == 0 {
		return true
	}
	parts := slices.Concat([]string{t.ID, string(t.Title), string(t.Body), t.Category, string(t.Result)}, t.Labels, t.Paths)
	for _, note := range t.Notes {
		parts = append(parts, string(note.Text))
	}
	all := strings.ToLower(strings.Join(parts, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
}

// ParseLabels puts labels in lower case, with dashes for spaces, and drops repeats.
func ParseLabels(typed []string) ([]string, error) {
	labels := list.Distinct(list.Without(list.Map(typed, func(label string) string {
		return strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(label, ",", " "))), "-")
	}), ""))
	if len(labels) > maxLabels {
		return nil, fault.New(fault.TooLarge, "A task can have at most %d labels.", maxLabels).WithHint("Drop some.")
	}
	for _, label := range labels {
		if text.Line(label, maxLabelSize) != label {
			return nil, fault.New(fault.Invalid, "%q cannot be a label.", text.Line(label, maxLabelSize)).WithHint("Use up to %d printable characters, like api.", maxLabelSize)
		}
	}
	return labels, nil
}
