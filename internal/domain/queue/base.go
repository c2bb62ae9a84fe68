package queue

import (
	"errors"
	"slices"

	"collab/gitstate/tree"
	"collab/internal/domain/landings"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

const basesDir = "bases"

// Point is a commit of a base branch.
type Point struct {
	Commit string `yaml:"commit" json:"commit"`
	Tree   string `yaml:"tree"   json:"tree"`
}

// Base is what the queue knows of a branch that it lands on.
type Base struct {
	Branch string `yaml:"branch"`
	// Tip is where a lander last put or saw the branch. It tells the others to move up without a fetch.
	Tip Point `yaml:"tip,omitempty"`
	// Good is the latest landing that was verified.
	Good Point `yaml:"good,omitempty"`
	// Failing is a tree on which verify has failed since, on the clones in FailedOn.
	Failing  string   `yaml:"failing,omitempty"`
	FailedOn []string `yaml:"failed_on,omitempty,flow"`
	// Fix is the task to mend it.
	Fix     string       `yaml:"fix,omitempty"`
	Unknown tree.Unknown `yaml:",inline"`
}

// Validate keeps anything but ids from reaching git's command line.
func (b *Base) Validate(path string) error {
	if path != b.path() {
		return errors.New("its branch is not the one that its name stands for")
	}
	for _, id := range []string{b.Tip.Commit, b.Tip.Tree, b.Good.Commit, b.Good.Tree, b.Failing} {
		if id != "" && !landings.IsCommitID(id) {
			return errors.New("it needs full ids")
		}
	}
	return nil
}

// path has a digest, as a branch's name may be no file's.
func (b Base) path() string { return basesDir + "/" + text.Digest(b.Branch, 6) + ".yaml" }

// ReadBase is the record of a branch, which is blank until something lands through the queue.
func ReadBase(v *tree.View, branch string) Base {
	base := Base{Branch: branch}
	if record := tree.Load[Base](v, base.path()); record.Value != nil {
		return *record.Value
	}
	return base
}

// Bases lists the branches that the queue knows of.
func Bases(v *tree.View) []Base { return tree.Copies[Base](v, basesDir) }

// Save stores the record.
func (b Base) Save(tx *tree.Tx) { tree.Save(tx, b.path(), &b) }

// Landed is the record after a landing. Only a verified one shows that the branch is sound.
func (b Base) Landed(at Point, verified bool) Base {
	if !verified {
		b.Tip = at
		return b
	}
	return Base{Branch: b.Branch, Tip: at, Good: at, Unknown: b.Unknown}
}

// BaseFailure is one clone's report that verify fails on a base with nothing added.
type BaseFailure struct {
	Point
	Clone string `json:"-"`
	// PassedBefore says that the command has passed on this clone, and PassedSame that it did on this very tree.
	PassedBefore bool `json:"passed_before"`
	PassedSame   bool `json:"passed_same"`
	// MissingTool says that the shell could not find a program.
	MissingTool bool `json:"missing_tool"`
}

// Failed adds a report to the record, and says what the reports amount to.
func (b Base) Failed(report BaseFailure) (Base, Cause) {
	const mostClones = 10
	if b.Failing != report.Tree {
		b.Failing, b.FailedOn = report.Tree, nil
	}
	others := list.Without(b.FailedOn, report.Clone)
	if !slices.Contains(b.FailedOn, report.Clone) {
		b.FailedOn = list.Last(append(others, report.Clone), mostClones)
	}
	equipped := report.PassedBefore && !report.MissingTool
	switch {
	case len(others) > 0:
		return b, BrokenBase
	case equipped && (report.PassedSame || b.Good.Tree == report.Tree):
		return b, FlakyBase
	case equipped:
		return b, BrokenBase
	default:
		return b, BaseFailsHere
	}
}
