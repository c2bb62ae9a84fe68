package team

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/domain/landings"
	"collab/internal/domain/queue"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Queue lists the entries that stand in line for a branch, or for any if branch is empty. Each is
// judged here, because a deadline passes, and an older collab ends a claim, without a word to the queue.
func (r *Reader) Queue(branch string) []queue.Entry {
	return list.Keep(queue.All(r.View), func(entry queue.Entry) bool {
		return (branch == "" || entry.Onto == branch) && entry.Stands(r.Board().Claim(entry.Task), r.Now) && r.Flags().MayFinish(entry.Task) == nil
	})
}

// PruneQueue deletes the entries that no longer stand, so that none comes back ahead of others.
func (w *Writer) PruneQueue() {
	standing := w.Queue("")
	for _, entry := range queue.All(w.View) {
		if _, stands := queue.Ahead(standing, entry.ID); !stands {
			queue.Remove(w.Tx, entry.Task)
		}
	}
}

// FixTask is the unfinished task to mend a base, if it has one.
func (r *Reader) FixTask(base queue.Base) *claims.Task {
	if base.Fix == "" {
		return nil
	}
	if task := r.Board().Find(base.Fix); task != nil && !task.Status.Settled() {
		return task
	}
	return nil
}

// NoteLanding tells the queue where a landing has put a branch. A verified one shows that the
// branch is mended, whichever task it was for.
func (w *Writer) NoteLanding(branch, task string, at queue.Point, verified bool) {
	base := queue.ReadBase(w.View, branch)
	if fix := w.FixTask(base); verified && fix != nil && fix.ID != task {
		w.EndTask(fix, claims.Ending{Status: claims.Done, Note: fmt.Sprintf("verify passes again since %s landed as %s", task, landings.Short(at.Commit))})
	}
	base.Landed(at, verified).Save(w.Tx)
	w.PruneQueue()
}

// ReportBase records that a branch fails alone. Once that is beyond doubt, the team has one task to
// mend it, which names the suspects: the commits since the last good one.
func (w *Writer) ReportBase(branch string, report queue.BaseFailure, suspects []string) (cause queue.Cause, fix string, err error) {
	report.Clone = w.Me.Clone
	before := queue.ReadBase(w.View, branch)
	base, cause := before.Failed(report)
	base.Save(w.Tx)
	if task := w.FixTask(base); task != nil {
		return queue.BrokenBase, task.ID, nil
	}
	dismissed := base.Fix != "" && before.Failing == report.Tree
	if cause != queue.BrokenBase || dismissed { // Someone has closed the task for this very tree.
		return cause, "", nil
	}
	task, err := w.addFixTask(base, report.Point, suspects)
	if err != nil {
		return cause, "", err
	}
	base.Fix = task.ID
	base.Save(w.Tx)
	return cause, task.ID, nil
}

func (w *Writer) addFixTask(base queue.Base, at queue.Point, suspects []string) (*claims.Task, error) {
	branch := text.Line(base.Branch, 60)
	body := fmt.Sprintf("Verify fails on %s at %s with nothing added, so nothing lands until it is mended. Any landing that passes verify closes this task.\n\n", branch, landings.Short(at.Commit))
	switch {
	case base.Good.Tree == at.Tree:
		body += "The same tree passed when it landed, so look for a flaky test, or one that depends on the date or the network."
	case base.Good.Commit != "":
		body += fmt.Sprintf("The commits since the last good one, %s:\n- %s", landings.Short(base.Good.Commit), strings.Join(suspects, "\n- "))
	default:
		body += "No commit is known to be good. The latest:\n- " + strings.Join(suspects, "\n- ")
	}
	draft := claims.Task{Title: tree.Text("Make verify pass on " + branch), Body: tree.Text(body), Labels: []string{claims.FixLabel}, Priority: 1}
	if open := list.Keep(w.Board().Tasks(), (*claims.Task).Open); len(open) > 0 {
		top := slices.MaxFunc(open, func(a, b *claims.Task) int { return cmp.Compare(a.Priority, b.Priority) }).Priority
		draft.Priority = max(draft.Priority, top, top+1) // The sum may overflow.
	}
	added, err := claims.Add(w.Tx, w.Now, w.Me.Agent, []claims.Task{draft})
	if err != nil {
		return nil, err
	}
	w.Event("added", added[0].ID, "found that %s fails verify, and added %s", branch, added[0].Label())
	w.AnnounceReady(added)
	return added[0], nil
}
