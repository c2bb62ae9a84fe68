package landings

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/list"
)

const (
	checkpointsDir    = "checkpoints"
	maxCollisionFiles = 20
)

// Checkpoint is the last push of an unfinished task's branch.
type Checkpoint struct {
	Task   string    `yaml:"task" json:"task"`
	Commit string    `yaml:"commit" json:"commit"`
	By     string    `yaml:"by" json:"by"`
	At     time.Time `yaml:"at" json:"at"`
	// Collisions are those found at that push. Each pair is kept by the task that pushed last.
	Collisions []Collision  `yaml:"collisions,omitempty" json:"-"`
	Unknown    tree.Unknown `yaml:",inline" json:"-"`
}

// Collision is a merge that will conflict.
type Collision struct {
	Task string `yaml:"task" json:"task"`
	// With is the other task, or empty for the default branch.
	With  string   `yaml:"with,omitempty" json:"with"`
	Files []string `yaml:"files" json:"files"`
	// More counts the files that are not listed.
	More int `yaml:"more,omitempty" json:"more,omitempty"`
}

// NewCollision puts the two sides in one order, and lists the first files.
func NewCollision(task, with string, files []string) Collision {
	if with != "" && with < task {
		task, with = with, task
	}
	listed := min(len(files), maxCollisionFiles)
	return Collision{Task: task, With: with, Files: append([]string{}, files[:listed]...), More: len(files) - listed}
}

// CompareCollisions orders them by their sides.
func CompareCollisions(a, b Collision) int {
	return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.With, b.With))
}

// Involves reports whether the task is one of the two sides.
func (c Collision) Involves(task string) bool { return c.Task == task || c.With == task }

// Other is the side that is not the task.
func (c Collision) Other(task string) string {
	if c.Task == task {
		return c.With
	}
	return c.Task
}

// Validate checks that the record is the one its name says.
func (c *Checkpoint) Validate(path string) error {
	if path != checkpointPath(c.Task) || !IsCommitID(c.Commit) {
		return errors.New("it needs the task that is in its name, and a full commit id")
	}
	return nil
}

func checkpointPath(task string) string { return checkpointsDir + "/" + task + ".yaml" }

// CheckpointOf is a task's last checkpoint, if it has one.
func CheckpointOf(v *tree.View, task string) *Checkpoint {
	return tree.Load[Checkpoint](v, checkpointPath(task)).Value
}

// Checkpoints lists the checkpoints of all unfinished tasks.
func Checkpoints(v *tree.View) []Checkpoint {
	return tree.Copies[Checkpoint](v, checkpointsDir)
}

// Collisions is what the latest checkpoints predict. It starts no git, and is remembered until
// one of them changes, so the result must not be changed.
func Collisions(v *tree.View) []Collision {
	return tree.Derive(v, checkpointsDir, func() []Collision {
		var all []Collision
		for _, checkpoint := range Checkpoints(v) {
			all = append(all, checkpoint.Collisions...)
		}
		slices.SortStableFunc(all, CompareCollisions)
		return slices.CompactFunc(all, func(a, b Collision) bool { return CompareCollisions(a, b) == 0 })
	})
}

// Save records the checkpoint in place of all that was predicted for its task. It returns the
// collisions that are news: another pair, or another file.
func (c Checkpoint) Save(tx *tree.Tx) (news []Collision) {
	known := Collisions(&tx.View)
	for _, collision := range c.Collisions {
		at, found := slices.BinarySearchFunc(known, collision, CompareCollisions)
		if !found || slices.ContainsFunc(collision.Files, func(file string) bool { return !slices.Contains(known[at].Files, file) }) {
			news = append(news, collision)
		}
	}
	if before := CheckpointOf(&tx.View, c.Task); before != nil {
		c.Unknown = before.Unknown
	}
	DropCheckpoint(tx, c.Task, false)
	tree.Save(tx, checkpointPath(c.Task), &c)
	return news
}

// DropCheckpoint forgets a task's checkpoint. If the task has landed, whatever collided with it now
// collides with the default branch.
func DropCheckpoint(tx *tree.Tx, task string, landed bool) {
	inherited := map[string][]string{}
	for _, collision := range Collisions(&tx.View) {
		if landed && collision.Involves(task) {
			inherited[collision.Other(task)] = collision.Files
		}
	}
	tx.Delete(checkpointPath(task))
	for _, other := range Checkpoints(&tx.View) {
		files := slices.Clone(inherited[other.Task])
		kept := slices.DeleteFunc(slices.Clone(other.Collisions), func(c Collision) bool {
			if c.With == "" && files != nil {
				files = append(files, c.Files...)
				return true
			}
			return c.Involves(task)
		})
		if files == nil && len(kept) == len(other.Collisions) {
			continue
		}
		if files != nil {
			kept = append(kept, NewCollision(other.Task, "", list.Union(files)))
		}
		other.Collisions = kept
		tree.Save(tx, checkpointPath(other.Task), &other)
	}
}
