package formats

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"collab/claims/tasklist"
	"collab/internal/leaf/text"
)

// readTaskMaster reads tasks.json: one list, or one for each tag. Each tag numbers its tasks from
// 1, so beside "master" the others' names go before their ids.
func readTaskMaster(r *reader, document *yaml.Node) bool {
	if resolve(document).Kind != yaml.MappingNode {
		return false
	}
	var tags []string
	for tag, value := range pairs(document) {
		if isTaskMasterList(child(value, "tasks")) {
			tags = append(tags, tag)
		}
	}
	untagged := isTaskMasterList(child(document, "tasks"))
	if !untagged && tags == nil {
		return false
	}
	r.Schema = tasklist.Schema{Name: "Task Master", Urgent: tasklist.LowFirst, Fields: map[string]tasklist.Field{
		"parentid": tasklist.Used, "parenttaskid": tasklist.Used,
	}}
	if untagged {
		r.readNumbered(child(document, "tasks"), "", nil)
	}
	for tag, value := range pairs(document) {
		if !isTaskMasterList(child(value, "tasks")) {
			if tag != "tasks" {
				r.ignoreField(tag)
			}
			continue
		}
		r.ignoreOthers(value, "tasks")
		prefix := ""
		if untagged || len(tags) > 1 && tag != "master" {
			prefix = text.Slug(tag, 40) + "-"
		}
		r.readNumbered(child(value, "tasks"), prefix, nil)
	}
	return true
}

func isTaskMasterList(node *yaml.Node) bool {
	tasks := elements(node)
	return len(tasks) > 0 && child(tasks[0], "id") != nil && slices.ContainsFunc(tasks, func(task *yaml.Node) bool {
		return child(task, "testStrategy") != nil || isNumber(textAt(task, "id")) && child(task, "dependencies") != nil && (child(task, "subtasks") != nil || child(task, "details") != nil)
	})
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// readNumbered reads tasks, or a parent's subtasks. A subtask's own number, and a bare number
// among its dependencies, count within its parent. Finishing a task finishes its subtasks.
func (r *reader) readNumbered(tasks *yaml.Node, prefix string, parent *tasklist.Entry) {
	siblings, used := map[string]bool{}, map[string]bool{}
	for _, node := range elements(tasks) {
		siblings[textAt(node, "id")] = true
	}
	inFull := func(id string) string {
		if parent != nil && siblings[id] && isNumber(id) {
			return parent.ID + "." + id
		}
		return prefix + id
	}
	for _, node := range elements(tasks) {
		task := &tasklist.Entry{Item: tasklist.Item{Line: node.Line}, Parent: parent, Nested: true}
		if !r.Read(recordOf(node), task) {
			return
		}
		own := task.ID
		if parent != nil && (used[own] || parent.ID == "") {
			r.Remark("The subtask on line %d repeats a number, so it gets a new id.", task.Line)
			task.ID = ""
		} else if own != "" {
			task.ID, used[own] = inFull(own), true
		}
		for i, before := range task.After {
			task.After[i] = inFull(before)
			if before == own { // No subtask waits for itself, so this is the task of that number.
				task.After[i] = prefix + before
			}
		}
		if parent != nil && task.Status == "" && parent.Status != "" {
			task.End(parent.Status)
			r.Remark("The open subtasks of %s are %s, as it is.", tasklist.Quote(parent.ID), parent.Status)
		}
		r.readNumbered(child(node, "subtasks"), prefix, task)
	}
}
