// Package formats recognises a task list by its content and reads it. Each tool's rules are one
// file here, or in the package outline if the tool plans in Markdown.
package formats

import (
	"strings"
	"sync"

	"collab/claims/tasklist"
	"collab/claims/tasklist/outline"
	"collab/internal/leaf/list"
	"collab/internal/leaf/markdown"
	"collab/internal/leaf/text"
)

// These bound what a list of very short lines or values can cost.
const maxLines, maxValues = 20 * tasklist.MaxItems, 20 * tasklist.MaxItems

// schemas are the tools whose exports are rows or objects.
var schemas = sync.OnceValue(func() []tasklist.Schema {
	return []tasklist.Schema{jira(), linear(), trello(), beads(), gitLab(), gitHub()}
})

type reader struct{ tasklist.List }

// Parse reads decoded text. It returns at least one item, or an error that names the line at fault.
func Parse(input string, options tasklist.Options) (tasklist.Result, error) {
	if len(input) > text.MaxImport {
		return tasklist.Result{}, tasklist.TooLarge("The list is over the limit of %s.", text.Size(text.MaxImport))
	}
	input = text.Newlines(strings.TrimPrefix(input, "\ufeff"))
	if strings.Count(input, "\n") > maxLines {
		return tasklist.Result{}, tasklist.TooLarge("The list is over the limit of %d lines.", maxLines)
	}
	if isExport(input) {
		return readExport(input)
	}
	r := reader{tasklist.List{Options: options}}
	r.Refuse(r.read(unwrap(input)))
	return r.Finish()
}

// read returns the faults of syntax. Those of what the list says, the list keeps.
func (r *reader) read(input string) error {
	if looksLikeJSON(input) {
		r.Format = "JSON"
		return r.readJSON(input)
	}
	if isBacklogTask(input) {
		return r.readBacklog(input)
	}
	if comma, ok := r.delimiter(input); ok {
		r.Format = "CSV"
		return r.readDelimited(input, comma)
	}
	input = r.withoutFrontMatter(input)
	lines, err := markdown.Read(input)
	if err != nil {
		return err
	}
	if looksLikeYAML(lines) {
		r.Format = "YAML"
		return r.readYAML(input)
	}
	r.Refuse(refuseUnknownTable(input, lines))
	outline.Read(&r.List, lines)
	return nil
}

func schemaOf(record tasklist.Record) tasklist.Schema {
	return list.Find(schemas(), func(schema tasklist.Schema) bool { return schema.Matches(record) })
}

// withoutFrontMatter blanks the settings that note-taking tools put above a Markdown file.
func (r *reader) withoutFrontMatter(input string) string {
	rest, opened := strings.CutPrefix(strings.TrimLeft(input, "\n"), "---\n")
	matter, body, closed := strings.Cut(rest, "\n---\n")
	key, _ := keyOf(matter)
	if !opened || !closed || key == "" || outline.NamesTheList(key) && key != "title" || strings.TrimSpace(body) == "" {
		return input
	}
	if key, _ := keyOf(body); tasklist.FieldNamed(key) == tasklist.Title {
		return input // YAML documents, one for each task.
	}
	r.Ignore("the front matter")
	return strings.Repeat("\n", strings.Count(input[:len(input)-len(body)], "\n")) + body
}
