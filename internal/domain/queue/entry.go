// Package queue is the rules of the landing queue: who is in line, whose turn it is to verify, and
// who is to blame for a failure.
//
// The queue only saves work and makes it fair. What keeps the base sound is each lander's own check
// that it pushes a tree that it has verified, and the compare-and-swap of that push.
package queue

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/domain/landings"
	"collab/internal/leaf/lease"
)

const entriesDir = "queue"

const (
	// Grace is how long an entry outlasts its clone's usual verify. With the time that the others
	// take to notice, that makes 30 s.
	Grace = 27 * time.Second
	// renewalMargin is what is left of a deadline when it is extended.
	renewalMargin = 10 * time.Second
)

// Stage is what a lander was doing when it last wrote to its entry.
type Stage string

// The stages.
const (
	Verifying Stage = "verifying"
	// Waiting has nothing left to do until those ahead have landed.
	Waiting Stage = "waiting"
	// Failing and Conflicting await the verdict on those ahead, who may be the cause.
	Failing     Stage = "failing"
	Conflicting Stage = "conflicting"
	Pushing     Stage = "pushing"
)

// Entry is the record queue/<task>.yaml: one run of land, in line for one branch.
type Entry struct {
	Task string `yaml:"task"`
	// ID names the run.
	ID         string `yaml:"id"`
	Holder     string `yaml:"holder"`
	Clone      string `yaml:"clone"`
	Generation int    `yaml:"generation"`
	Onto       string `yaml:"onto"`
	// Number is higher than that of every entry that was there first.
	Number int       `yaml:"number"`
	Since  time.Time `yaml:"since"`
	Stage  Stage     `yaml:"stage"`
	// Commit is what Ref points at, and empty if the host would not take it.
	Commit string `yaml:"commit,omitempty"`
	// OnBranch is for hosts that take only branches. The change is then Commit's parent.
	OnBranch    bool `yaml:"on_branch,omitempty"`
	lease.Lease `yaml:",inline"`
	Unknown     tree.Unknown `yaml:",inline"`
}

// Validate keeps anything but ids from reaching git's command line or a path.
func (e *Entry) Validate(path string) error {
	id, err := claims.ParseID(e.Task)
	switch {
	case err != nil || id != e.Task || path != e.path():
		return errors.New("its task is not the one in its name")
	case !landings.IsID(e.ID):
		return errors.New("it has no id")
	case e.Commit != "" && !landings.IsCommitID(e.Commit):
		return errors.New("its commit is not a full id")
	case !slices.Contains([]Stage{Verifying, Waiting, Failing, Conflicting, Pushing}, e.Stage):
		e.Stage = Waiting
	}
	return nil
}

func (e Entry) path() string { return entriesDir + "/" + e.Task + ".yaml" }

// The folders of refs under which changes are published. The first starts no build anywhere.
const (
	Refs     = "refs/collab/queue/"
	Branches = "refs/heads/collab/queue/"
)

// Ref is where the change is published. A task's next landing replaces what a killed one left there.
func (e Entry) Ref() string {
	if e.OnBranch {
		return Branches + e.Task
	}
	return Refs + e.Task
}

// Deadline is how long an entry lasts unless its lander extends it.
func Deadline(usualVerify time.Duration) time.Duration {
	return usualVerify.Round(time.Second) + Grace
}

// RenewAfter is how long the lander may leave a deadline alone.
func RenewAfter(deadline time.Duration) time.Duration { return deadline - renewalMargin }

// Stands reports whether an entry is within its deadline, and under the claim, which may be nil,
// that it was made under.
func (e Entry) Stands(claim *claims.Claim, now lease.Now) bool {
	return claim.HeldBy(claims.Actor{Agent: e.Holder, Clone: e.Clone}) && claim.Generation == e.Generation && e.Standing(now) != lease.Expired
}

// All lists the entries in order, whether or not they still stand.
func All(v *tree.View) []Entry {
	all := tree.Copies[Entry](v, entriesDir)
	slices.SortStableFunc(all, func(a, b Entry) int { return cmp.Compare(a.Number, b.Number) })
	return all
}

// Enter puts an entry at the back, in place of any other for its task. If it is there already, it
// keeps its place and gets a new deadline.
func Enter(tx *tree.Tx, now lease.Now, entry Entry) Entry {
	entry.Number, entry.Since, entry.Lease = 1, now.Second(), now.Stamp(entry.TTL)
	for _, other := range All(&tx.View) {
		if other.ID == entry.ID {
			entry.Number, entry.Since = other.Number, other.Since
			break
		}
		entry.Number = other.Number + 1
	}
	tree.Save(tx, entry.path(), &entry)
	return entry
}

// Remove takes a task out of the queue, if it is in it.
func Remove(tx *tree.Tx, task string) { tx.Delete(Entry{Task: task}.path()) }

// Ahead lists the entries before one, and reports whether that one is in the line at all.
func Ahead(line []Entry, id string) (ahead []Entry, present bool) {
	at := slices.IndexFunc(line, func(e Entry) bool { return e.ID == id })
	return line[:max(at, 0)], at >= 0
}

// Broken names the records of this package that were set aside.
func Broken(v *tree.View) []tree.Broken {
	return append(tree.SetAside[Entry](v, entriesDir), tree.SetAside[Base](v, basesDir)...)
}
