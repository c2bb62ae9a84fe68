package formats

import (
	"regexp"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"collab/claims/tasklist"
	"collab/internal/leaf/text"
)

var (
	// backlogHead is the front matter of a task. Files that were joined may lack a line break before it.
	backlogHead = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)--- *\n+((?:\w+:.*\n)*?id: *\S.*\n(?:(?:[^-\n]|- ).*\n|\n)*?)--- *$`)
	})
	backlogMarks = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^<!-- [A-Z:_]+:(?:BEGIN|END) -->[ \t]*\n?|[ \t]+$`)
	})
)

func isBacklogTask(input string) bool {
	input = strings.TrimSpace(input)
	if !strings.HasPrefix(input, "---") {
		return false
	}
	at := backlogHead().FindStringIndex(input[:min(len(input), text.MaxText)])
	if at == nil || at[0] > 0 || !strings.Contains(input[:at[1]], "\ntitle:") || !strings.Contains(input[:at[1]], "\nstatus:") {
		return false
	}
	key, _ := keyOf(strings.TrimSpace(input[at[1]:]))
	return key != "id" && key != "title" // Those are YAML documents.
}

// readBacklog reads Backlog.md's files, one after another. Each is one task: its front matter has
// the fields, and the rest, checklists and all, is the description.
func (r *reader) readBacklog(input string) error {
	r.Schema = tasklist.Schema{Name: "Backlog.md", Urgent: tasklist.LowFirst, OwnStates: tasklist.Always, Fields: map[string]tasklist.Field{
		"milestone": tasklist.Category, "modifiedfiles": tasklist.Paths, "subtasks": tasklist.Other,
	}}
	heads := backlogHead().FindAllStringSubmatchIndex(input, tasklist.MaxItems+1)
	line, counted := 1, 0
	for i, at := range heads {
		line, counted = line+strings.Count(input[counted:at[2]], "\n"), at[2]
		end := len(input)
		if i+1 < len(heads) {
			end = heads[i+1][0]
		}
		// The tool itself writes `assignee: @ana`, which is not YAML.
		matter := strings.NewReplacer(": @", ": ", "- @", "- ", "[@", "[", ", @", ", ").Replace(input[at[2]:at[3]])
		var document yaml.Node
		if len(matter) > text.MaxText || yaml.Unmarshal([]byte(matter), &document) != nil || (&expansion{of: map[*yaml.Node]int{}}).add(&document) != nil {
			return tasklist.Invalid(line, "this task's front matter is not valid YAML.").WithHint("Put quotes around text that holds a colon.")
		}
		record := append(recordOf(document.Content[0]), tasklist.Cell{Name: "body", Value: backlogMarks().ReplaceAllString(input[at[1]:end], "")})
		r.Read(record, &tasklist.Entry{Item: tasklist.Item{Line: line}})
	}
	return nil
}
