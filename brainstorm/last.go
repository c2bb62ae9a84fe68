package brainstorm

import (
	"collab/claims"
	"collab/internal/leaf/list"
)

// putLast has a task wait for all other work: the plan's, and what is open already. Only the tasks
// that nothing else waits for are named, since those wait for the rest.
func (r *resolver) putLast(last *NewTask, planned []*NewTask) {
	awaited := map[*claims.Task]bool{last.Task: true}
	var work []*NewTask
	for _, task := range r.board.Tasks() {
		if !task.Status.Settled() && task.Status != claims.Failed {
			work = append(work, &NewTask{Task: task})
			for _, id := range task.After {
				awaited[r.board.Find(id)] = true
			}
		}
	}
	for _, task := range list.Keep(planned, isNew) {
		work = append(work, task)
		for _, before := range task.after {
			awaited[before.Task] = true
		}
	}
	last.after = append(last.after, list.Keep(work, func(task *NewTask) bool { return !awaited[task.Task] })...)
}
