package brainstorm

import (
	"slices"

	"collab/claims"
)

// putLast has a task wait for all other work: the plan's, and what is open already. Only the tasks
// that nothing else waits for are named, since those wait for the rest.
func (r *resolver) putLast(last *NewTask, planned []*NewTask) {
	awaited, awaitedIDs := map[*NewTask]bool{last: true}, map[string]bool{}
	for _, task := range planned {
		for _, dependency := range task.after {
			if !task.exists {
				awaited[dependency], awaitedIDs[dependency.ID] = true, true
			}
		}
	}
	open := slices.DeleteFunc(slices.Clone(r.Tasks), func(task Task) bool { return task.closed() || task.State == claims.Failed })
	for _, task := range open {
		for _, id := range task.After {
			awaitedIDs[id] = true
		}
	}
	for _, task := range open {
		if !awaitedIDs[task.ID] {
			last.after = append(last.after, &NewTask{ID: task.ID, exists: true})
		}
	}
	for _, task := range planned {
		if !task.exists && !awaited[task] {
			last.after = append(last.after, task)
		}
	}
}
