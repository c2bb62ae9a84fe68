package turn

import (
	"strings"
	"testing"
	"unicode/utf8"

	"collab/claims"
	"collab/gitstate/tree"
)

func TestDetailsGoToTheFirstTasksAndAreBounded(t *testing.T) {
	long := tree.Text(strings.Repeat("界", 3*maxDetail))
	tasks := []*claims.Task{{Result: "Use Redis.", Rework: []string{"F1"}, Notes: []claims.Note{{Text: "first"}, {Text: "second"}}}}
	for range 59 {
		tasks = append(tasks, &claims.Task{Body: long, Result: long, Notes: []claims.Note{{Text: long}}})
	}
	described, size := Describe(tasks, func(*claims.Task) claims.Summary { return claims.Summary{} }), 0
	for _, task := range described {
		size += utf8.RuneCountInString(task.Body + task.Result)
		for _, note := range task.Notes {
			size += utf8.RuneCountInString(note.Text)
		}
	}
	if first := described[0]; first.Result != "" || len(first.Notes) != 2 || first.Notes[0].Text != "first" {
		t.Errorf("a task with an outdated result is %+v", first)
	}
	if size > maxDetails || len(described) != len(tasks) || described[1].Body == "" || described[1].Result == "" {
		t.Errorf("%d characters on %d tasks", size, len(described))
	}
}
