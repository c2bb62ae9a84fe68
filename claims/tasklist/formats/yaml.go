package formats

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"collab/claims/tasklist"
	"collab/claims/tasklist/outline"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/markdown"
	"collab/internal/leaf/text"
)

// keyOf reads the `key:` that s starts with.
func keyOf(s string) (key, value string) {
	key, value, found := strings.Cut(s, ":")
	key = strings.Trim(key, `"' `)
	odd := func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '-' }
	if !found || strings.ContainsFunc(key, odd) || value != "" && !unicode.IsSpace(rune(value[0])) {
		return "", ""
	}
	return key, strings.TrimSpace(value)
}

// isFlowTask reports whether s is a mapping on one line with a title in any place, like {id: T1, title: Log in}.
func isFlowTask(s string) bool {
	fields, opened := strings.CutPrefix(strings.TrimSpace(s), "{")
	return opened && strings.HasSuffix(fields, "}") && slices.ContainsFunc(strings.Split(fields, ","), func(field string) bool {
		key, _ := keyOf(field)
		return tasklist.FieldNamed(key) == tasklist.Title
	})
}

// looksLikeYAML looks for the keys of a task. A Markdown list is often valid YAML too, but
// reading it so would cut "Fix bug #12" short.
func looksLikeYAML(lines []markdown.Line) bool {
	// A checkbox or a table is not YAML, whatever its description holds.
	if slices.ContainsFunc(lines, func(l markdown.Line) bool {
		return l.Indent == 0 && (l.Item && markdown.ReadMarker(l.Text).Box || markdown.IsTableRule(l.Text))
	}) {
		return false
	}
	previous := tasklist.Other
	for i, l := range lines {
		if l.Kind != markdown.Words {
			continue
		}
		rest, listed := strings.CutPrefix(l.Text, "- ")
		key, value := keyOf(strings.TrimLeft(rest, " {"))
		named := tasklist.FieldNamed(key)
		if named != tasklist.Other && previous != tasklist.Other && !listed && (named == tasklist.Title || previous == tasklist.Title) {
			return true
		}
		if key == "title" && (listed || l.Indent > 0) || key == "name" && listed || outline.NamesTheList(key) && strings.HasPrefix(value, "[") {
			return true
		}
		if listed && isFlowTask(rest) {
			return true
		}
		if key == "title" && i > 0 && lines[i-1].Text == "---" {
			return true
		}
		previous = named
		if value == "" {
			previous = tasklist.Other
		}
	}
	return false
}

func (r *reader) readYAML(input string) error {
	if err := text.CheckYAMLValues("the list", input, maxValues); err != nil {
		return err
	}
	documents := yaml.NewDecoder(strings.NewReader(input))
	sizes := expansion{of: map[*yaml.Node]int{}}
	for {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) || r.Refused() {
			return nil
		} else if err != nil {
			return fault.New(fault.Invalid, "The list is not valid YAML: %s.", text.Line(strings.TrimPrefix(err.Error(), "yaml: "), 200)).
				WithHint("Indent with spaces, and put quotes around text that holds a colon.")
		}
		if err := sizes.add(&document); err != nil {
			return err
		}
		r.readDocument(document.Content[0])
	}
}

// An expansion measures documents as they would be with every alias written out.
type expansion struct {
	total int
	// of is the size of each anchored node that has been measured to its end.
	of map[*yaml.Node]int
}

func (x *expansion) add(node *yaml.Node) error {
	before := x.total
	x.total += 1 + len(node.Value)
	if node.Kind == yaml.AliasNode {
		size, measured := x.of[node.Alias]
		x.total += size
		if !measured || x.total > 2*text.MaxImport {
			return tasklist.Invalid(node.Line, "the YAML aliases expand beyond the limit on a list's size.").WithHint("Write the values out in place of the aliases.")
		}
	}
	for _, child := range node.Content {
		if err := x.add(child); err != nil {
			return err
		}
	}
	if node.Anchor != "" {
		x.of[node] = x.total - before
	}
	return nil
}
