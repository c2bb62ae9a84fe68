package formats

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"collab/claims/tasklist"
	"collab/claims/tasklist/outline"
	"collab/internal/leaf/text"
)

func (r *reader) readDocument(node *yaml.Node) error {
	if r.schema == nil {
		for _, read := range documents() {
			if recognised, err := read(r, node); recognised {
				return err
			}
		}
	}
	return r.readNode(node, tasklist.Entry{})
}

// readNode finds the tasks in a YAML or JSON value. They start as copies of within.
func (r *reader) readNode(node *yaml.Node, within tasklist.Entry) error {
	within.Line = node.Line
	switch node = resolve(node); node.Kind {
	case yaml.SequenceNode:
		for _, child := range node.Content {
			if err := r.readNode(child, within); err != nil {
				return err
			}
		}
	case yaml.MappingNode:
		if r.Foreign || r.isTask(node, within) {
			return r.readTask(node, within)
		}
		return r.readGroups(node, within)
	default:
		if title := strings.TrimSpace(scalar(node)); title != "" {
			task := within
			_, err := r.Read(&tasklist.Schema{}, tasklist.Record{{Name: "title", Value: title}}, &task)
			return err
		}
	}
	return nil
}

func holdsTasks(key string, value *yaml.Node) bool {
	return value.Kind != yaml.ScalarNode && (outline.NamesTheList(key) || key == "nodes")
}

// isTask tells a task from a mapping that holds tasks, such as {name: Sprint 1, tasks: [...]}.
func (r *reader) isTask(node *yaml.Node, within tasklist.Entry) bool {
	named, holdsList := within.ID != "", false
	for key, value := range pairs(node) {
		field := r.Meaning(&tasklist.Schema{}, key)
		named = named || value.Kind == yaml.ScalarNode && (field == tasklist.Title || field == tasklist.ID || key == "number" || key == "iid")
		holdsList = holdsList || holdsTasks(key, value) && key != "checklist"
	}
	return named && !holdsList
}

// readGroups reads a mapping from ids to tasks, or from categories to lists. Beside a key
// such as `tasks`, other keys are the file's own settings.
func (r *reader) readGroups(node *yaml.Node, within tasklist.Entry) error {
	wrapped, before := false, len(r.Entries)
	for key, value := range pairs(node) {
		wrapped = wrapped || holdsTasks(key, value)
		if tasklist.FieldNamed(key) == tasklist.Category {
			within.Category = scalar(value)
		}
	}
	for key, value := range pairs(node) {
		group, ending := within, r.Ending(key)
		switch id, _ := tasklist.CutID(key + ":"); {
		case ending != "" && value.Kind != yaml.ScalarNode:
			group.Status = ending
		case wrapped && !holdsTasks(key, value), id == "" && value.Kind == yaml.ScalarNode:
			r.ignoreField(key)
			continue
		case id != "":
			group.ID = id
		case value.Kind == yaml.MappingNode && r.isTask(value, within):
			group.ID = key
		case !wrapped:
			group.Category = key
		}
		if err := r.readNode(value, group); err != nil {
			return err
		}
	}
	if len(r.Entries) == before && !wrapped {
		return tasklist.Invalid(node.Line, "this task has no title.").
			WithHint("Give it a `title`, or name the field that holds it with --column title=NAME. Put quotes around a title that holds a colon.")
	}
	return nil
}

func (r *reader) ignoreField(key string) {
	if tasklist.FieldNamed(key) != tasklist.Category {
		r.Ignore("%s", `the field "`+text.Line(key, tasklist.MaxName)+`"`)
	}
}

// ignoreOthers names the keys of a mapping that are not among those read.
func (r *reader) ignoreOthers(node *yaml.Node, read ...string) {
	for key := range pairs(node) {
		if !slices.Contains(read, key) {
			r.ignoreField(key)
		}
	}
}

func (r *reader) readTask(node *yaml.Node, task tasklist.Entry) error {
	if key, twice := repeatedKey(node); twice {
		return tasklist.Invalid(key.Line, "this task has %s twice.", tasklist.Quote(key.Value)).WithHint("Start each task with `- `.")
	}
	record := recordOf(node)
	// A tool's first record may have none of the fields by which it is known.
	if r.schema == nil || r.schema.Name == "" {
		r.use(schemaOf(record))
	}
	if links := child(node, "dependencies"); r.schema.Name == beadsName && links != nil {
		record = withBeadsLinks(record, links)
	}
	if r.schema.Name == gitHubName {
		record = withIssueNumbers(record, node)
	}
	for _, cell := range record {
		if field := r.Meaning(r.schema, cell.Name); cell.Value == unnamed && field != tasklist.Other && field < tasklist.Subtasks {
			return tasklist.Invalid(task.Line, "%s takes plain values.", tasklist.Quote(cell.Name)).
				WithHint("Put quotes around text that holds a colon or a bracket, or leave the field out with --column none=NAME.")
		}
	}
	if isTask, err := r.Read(r.schema, record, &task); !isTask || err != nil {
		return err
	}
	for key, value := range pairs(node) {
		if r.Meaning(r.schema, key) != tasklist.Subtasks {
			continue
		}
		if err := r.readNode(value, tasklist.Entry{Item: tasklist.Item{Category: task.Category}, Parent: &task, Nested: true}); err != nil {
			return err
		}
	}
	return nil
}

func repeatedKey(node *yaml.Node) (*yaml.Node, bool) {
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if seen[key.Value] && tasklist.FieldNamed(key.Value) != tasklist.Other {
			return key, true
		}
		seen[key.Value] = true
	}
	return nil, false
}
