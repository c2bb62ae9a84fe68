package claims

import (
	"reflect"
	"slices"

	"collab/gitstate/tree"
	"collab/internal/leaf/lease"
)

// Unchanged reports whether two states have the same tasks with the same holders. It reads no task.
func Unchanged(a, b *tree.View) bool {
	sameHolder := func(x, y *Claim) bool { return x.Task == y.Task && x.Holder == y.Holder }
	return a.Version(tasksDir) == b.Version(tasksDir) && slices.EqualFunc(All(a), All(b), sameHolder)
}

// Outline is Read for showing a state that follows before. After a mere change of hands it keeps
// before's graph rather than building another, so its tasks' Generation, LastHolder and LostBy may
// be out of date: never write from it.
func Outline(v, before *tree.View, now lease.Now) Board {
	if slices.EqualFunc(tree.LoadAll[Task](v, tasksDir), tree.LoadAll[Task](before, tasksDir), sameButForHolders) {
		return Board{graph: Read(before, now).graph, held: readClaims(v), now: now}
	}
	return Read(v, now)
}

func sameButForHolders(a, b tree.Record[Task]) bool {
	if a.Value == b.Value || a.Value == nil || b.Value == nil {
		return a.Value == b.Value && a.Path == b.Path
	}
	task := *a.Value
	task.Generation, task.LastHolder, task.LostBy = b.Value.Generation, b.Value.LastHolder, b.Value.LostBy
	return reflect.DeepEqual(&task, b.Value)
}
