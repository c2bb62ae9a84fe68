package formats

import (
	"slices"

	"gopkg.in/yaml.v3"

	"collab/claims/tasklist"
	"collab/claims/tasklist/outline"
)

// readDocument first tries the tools whose files have a shape of their own. Each reports whether the file is its.
func (r *reader) readDocument(node *yaml.Node) {
	isFirst := len(r.Entries) == 0 && r.Schema.Name == ""
	recognised := isFirst && (readRalph(r, node) || readTaskMaster(r, node) || readTrelloBoard(r, node)) || readJiraSearch(r, node)
	if !recognised {
		r.readNode(node, tasklist.Entry{})
	}
}

// readNode finds the tasks in a YAML or JSON value. They start as copies of within.
func (r *reader) readNode(node *yaml.Node, within tasklist.Entry) {
	within.Line = node.Line
	node = resolve(node)
	switch {
	case r.Refused():
	case node.Kind == yaml.SequenceNode:
		for _, child := range node.Content {
			r.readNode(child, within)
		}
	case node.Kind == yaml.MappingNode && (r.Schema.Name != "" || r.isTask(node, within)):
		r.readTask(node, within)
	case node.Kind == yaml.MappingNode:
		r.readGroups(node, within)
	case textAt(node) != "":
		r.ReadTitle(scalar(node), within)
	}
}

func holdsTasks(key string, value *yaml.Node) bool {
	return value.Kind != yaml.ScalarNode && (outline.NamesTheList(key) || key == "nodes")
}

// isTask tells a task from a mapping that holds tasks, such as {name: Sprint 1, tasks: [...]}.
func (r *reader) isTask(node *yaml.Node, within tasklist.Entry) bool {
	named, holdsList := within.ID != "", false
	for key, value := range pairs(node) {
		field := r.Meaning(key)
		named = named || value.Kind == yaml.ScalarNode && (field == tasklist.Title || field == tasklist.ID || key == "number" || key == "iid")
		holdsList = holdsList || holdsTasks(key, value) && key != "checklist"
	}
	return named && !holdsList
}

// readGroups reads a mapping from ids to tasks, or from categories to lists. Beside a key
// such as `tasks`, other keys are the file's own settings.
func (r *reader) readGroups(node *yaml.Node, within tasklist.Entry) {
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
		case key == "nodes":
			group.Category = "" // The keys above it are a GraphQL query's, such as "data".
		case id != "":
			group.ID = id
		case value.Kind == yaml.MappingNode && r.isTask(value, within):
			group.ID = key
		case !wrapped:
			group.Category = key
		}
		r.readNode(value, group)
	}
	if len(r.Entries) == before && !wrapped {
		r.Refuse(tasklist.Invalid(node.Line, "this task has no title.").
			WithHint("Give it a `title`, or name the field that holds it with --column title=NAME. Put quotes around a title that holds a colon."))
	}
}

func (r *reader) ignoreField(key string) {
	if tasklist.FieldNamed(key) != tasklist.Category {
		r.IgnoreField(key)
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

func (r *reader) readTask(node *yaml.Node, task tasklist.Entry) {
	r.refuseRepeatedKey(node)
	record := recordOf(node)
	// A tool's first record may have none of the fields by which it is known.
	if r.Schema.Name == "" {
		r.Schema = schemaOf(record)
	}
	switch r.Schema.Name {
	case beadsName:
		record = withBeadsLinks(record, child(node, "dependencies"))
	case gitHubName:
		record = withIssueNumbers(record, node)
	case gitLabName:
		record = withDuplicateOf(record, node)
	case linearName:
		record = withRelations(record, node)
	}
	for _, cell := range record {
		if field := r.Meaning(cell.Name); cell.Value == unnamed && field != tasklist.Other && field < tasklist.Subtasks {
			r.Refuse(tasklist.Invalid(task.Line, "%s takes plain values.", tasklist.Quote(cell.Name)).
				WithHint("Put quotes around text that holds a colon or a bracket, or leave the field out with --column none=NAME."))
			return
		}
	}
	if !r.Read(record, &task) {
		return
	}
	for key, value := range pairs(node) {
		if r.Meaning(key) == tasklist.Subtasks {
			r.readNode(value, tasklist.Entry{Item: tasklist.Item{Category: task.Category}, Parent: &task, Nested: true})
		}
	}
}

func (r *reader) refuseRepeatedKey(node *yaml.Node) {
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if seen[key.Value] && tasklist.FieldNamed(key.Value) != tasklist.Other {
			r.Refuse(tasklist.Invalid(key.Line, "this task has %s twice.", tasklist.Quote(key.Value)).WithHint("Start each task with `- `."))
			return
		}
		seen[key.Value] = true
	}
}
