package claims

import (
	"slices"

	"collab/gitstate/tree"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
)

// Standing is the lease's, unless the task is in review.
func (r Reservation) Standing(now lease.Now) lease.Standing {
	if r.InReview {
		return lease.Live
	}
	return r.Lease.Standing(now)
}

// inReviewBy reports whether an agent has put a task up for review. It usually reads that task alone.
func inReviewBy(v *tree.View, id, agent string) bool {
	if _, err := ParseID(id); err != nil {
		return false
	}
	task := tree.Load[Task](v, tasksDir+"/"+Shard(id)+"/"+id+".yaml").Value
	if task == nil { // One written by hand may be in any folder.
		task = Read(v, lease.Now{}).Find(id)
	}
	return task != nil && task.Status == Review && task.FinishedBy == agent
}

// endReviewReservations is for a task that is about to leave review, if it is there.
func endReviewReservations(tx *tree.Tx, task *Task) {
	if task.Status == Review {
		dropReserved(tx, task.FinishedBy, func(path reservedPath) bool { return path.isFor(task.ID) })
	}
}

// AddMerged keeps with a task the commits that a host has squashed or rebased, so that its branch can go on.
func AddMerged(tx *tree.Tx, task *Task, commits []string) {
	const mostKept = 10
	fresh := list.Without(list.Union(commits), task.Merged...)
	Update(tx, task, func(t *Task) { t.Merged = list.Last(slices.Concat(t.Merged, fresh), mostKept) })
}
