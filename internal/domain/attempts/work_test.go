package attempts

import (
	"testing"

	"collab/claims"
)

func TestAJobsAgentFinishesNoCodingTaskWithoutCode(t *testing.T) {
	for name, c := range map[string]struct {
		task                   claims.Task
		landed, unlanded, want bool
	}{
		"no commits":             {task: claims.Task{Type: claims.Coding}},
		"merged by hand":         {task: claims.Task{Type: claims.Coding}, landed: true, want: true},
		"rework that is in line": {task: claims.Task{Type: claims.Coding, Rework: []string{"F1"}}, want: true},
		"rework with commits":    {task: claims.Task{Type: claims.Coding, Rework: []string{"F1"}}, unlanded: true},
		"research":               {task: claims.Task{Type: claims.Research}, want: true},
	} {
		if got := MayFinishItself(&c.task, c.landed, c.unlanded); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
