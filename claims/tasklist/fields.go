package tasklist

import (
	"slices"
	"strconv"
	"strings"

	"collab/internal/leaf/text"
)

// A field is a key of a YAML or JSON record, or a column of a table.
type field uint8

const (
	otherField field = iota
	idField
	githubField
	gitlabField
	rowField
	titleField
	bodyField
	typeField
	categoryField
	priorityField
	afterField
	pathsField
	doneField
	stateField
	subtasksField
)

func fieldNamed(name string) field {
	if len(name) > maxLabel {
		return otherField
	}
	letters := strings.Map(func(r rune) rune {
		if invisible(r) || strings.ContainsRune("_-*", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
	switch letters {
	case "id", "taskid", "key", "issuekey":
		return idField
	case "number":
		return githubField
	case "iid":
		return gitlabField
	case "#":
		return rowField
	case "title", "task", "name", "summary":
		return titleField
	case "body", "description", "details", "notes":
		return bodyField
	case "type":
		return typeField
	case "category", "area":
		return categoryField
	case "priority":
		return priorityField
	case "after", "dependson", "dependencies", "deps", "blockedby", "needs":
		return afterField
	case "paths", "files":
		return pathsField
	case "done", "completed", "closed":
		return doneField
	case "state", "status":
		return stateField
	case "tasks", "subtasks", "children":
		return subtasksField
	}
	return otherField
}

// set gives a field a value that was written as one piece of text.
func (e *entry) set(f field, value string) (err error) {
	if value = strings.TrimSpace(value); value == "" {
		return nil
	}
	switch f {
	case idField:
		// A tracker's export has an internal id beside the number that people know.
		if e.ID == "" {
			e.ID = value
		}
	case githubField:
		e.ID = "GH-" + strings.TrimSuffix(strings.TrimPrefix(value, "#"), ".0")
	case gitlabField:
		e.ID = "GL-" + value
	case rowField:
		e.number = value
	case titleField:
		e.Title = text.SingleSpaced(value)
		if !strings.Contains(value, "\n") {
			e.Title = value
		}
	case bodyField:
		e.Body = strings.TrimSpace(e.Body + "\n\n" + strings.ReplaceAll(value, "\r\n", "\n"))
		if len(e.Body) > text.MaxText {
			return textTooLong(e.Line, "description")
		}
	case typeField:
		e.Type = strings.ToLower(value)
	case categoryField:
		e.Category = value
	case priorityField:
		e.Priority, err = priority(value, e.Line)
	case afterField:
		if !strings.EqualFold(value, "none") {
			e.waits = value
		}
	case pathsField:
		if len(value) > text.MaxText {
			return textTooLong(e.Line, "list of paths")
		}
		e.Paths = append(e.Paths, splitPaths(value)...)
	case doneField:
		e.Done, err = truth(value, e.Line)
	case stateField:
		e.Done = e.Done || isFinished(value)
	case otherField, subtasksField:
	}
	return err
}

// addRecord adds an entry whose fields were named. Its title is read like a typed line only
// if it has no id: an issue called "Crash (after upgrade)" waits for nothing.
func (l *list) addRecord(e *entry) error {
	if e.Title == "" {
		return invalid(e.Line, "this task has no title.").WithHint("Give it a `title`.")
	}
	if e.ID == "" && e.waits == "" {
		e.setTitle(e.Title)
	}
	return l.add(e)
}

func isFinished(state string) bool {
	return slices.Contains([]string{"done", "closed", "completed", "complete", "finished", "merged", "resolved"},
		strings.Trim(fold(state), tickedBoxes+"\ufe0f "))
}

func truth(value string, line int) (bool, error) {
	switch word := fold(value); {
	case slices.Contains([]string{"true", "yes", "y", "x", "[x]", "1"}, word) || isFinished(word) || strings.Trim(word, tickedBoxes+"\ufe0f") == "":
		return true, nil
	case slices.Contains([]string{"false", "no", "n", "[ ]", "0"}, word):
		return false, nil
	}
	return false, invalid(line, "%s does not say whether the task is done.", quote(value)).WithHint("Write true or false.")
}

func priority(value string, line int) (int, error) {
	if number, err := strconv.Atoi(strings.TrimSuffix(value, ".0")); err == nil {
		return number, nil
	}
	switch fold(value) {
	case "critical", "urgent", "highest", "p0":
		return 2, nil
	case "high", "p1":
		return 1, nil
	case "medium", "normal", "p2":
		return 0, nil
	case "low", "p3":
		return -1, nil
	case "lowest", "p4":
		return -2, nil
	}
	return 0, invalid(line, "%s is not a priority.", quote(value)).WithHint("Give a whole number (higher is more urgent), or critical, high, medium or low.")
}

// splitPaths cuts at commas, except those of a glob such as src/{api,web}/**.
func splitPaths(value string) []string {
	var paths []string
	start, depth := 0, 0
	for i, r := range value + "," {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == ',' && (depth <= 0 || i == len(value)):
			if path := strings.Trim(value[start:i], " `"); path != "" {
				paths = append(paths, path)
			}
			start = i + 1
		}
	}
	return paths
}
