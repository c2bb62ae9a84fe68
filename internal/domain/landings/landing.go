// Package landings is the branch's record of code on its way to the base: open landings, and checkpoints.
package landings

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

const landingsDir = "landings"

// Stage says what an open landing waits for.
type Stage string

// The stages.
const (
	// Pushing is recorded before a push that the state commit cannot ride on. Nobody takes the task
	// over until they have looked for it on the default branch.
	Pushing Stage = "pushing"
	// Interrupted is a push that was looked for and not found. It is remembered until the default
	// branch moves, because until then it may still arrive.
	Interrupted Stage = "interrupted"
	// InReview waits on the task's branch for someone to merge it.
	InReview Stage = "review"
)

// Landing is a squash commit, or the tip of a review, that is not yet known to be on the base.
type Landing struct {
	ID     string    `yaml:"id"`
	Task   string    `yaml:"task"`
	Stage  Stage     `yaml:"stage"`
	By     string    `yaml:"by"`
	At     time.Time `yaml:"at"`
	Commit string    `yaml:"commit"`
	// Base is the base's tip at the time, which a squash's push expects.
	Base string `yaml:"base"`
	// Link is the host's page for a review.
	Link string `yaml:"link,omitempty"`
	// Rework is the task's list as it stood, to notice an override that came later.
	Rework  []string     `yaml:"rework,omitempty,flow"`
	Unknown tree.Unknown `yaml:",inline"`
}

const landingIDBytes = 12

// NewID names one run of land.
func NewID() string {
	var id [landingIDBytes]byte
	_, _ = rand.Read(id[:]) // It never fails.
	return hex.EncodeToString(id[:])
}

// IsID reports whether a text could have come from NewID, and so is safe in a path.
func IsID(id string) bool { return len(id) == 2*landingIDBytes && strings.Trim(id, hexDigits) == "" }

// Validate keeps anything but ids from reaching git's command line.
func (l *Landing) Validate(path string) error {
	switch {
	case !IsID(l.ID) || path != l.path():
		return errors.New("its id is not the one in its name")
	case l.Task == "" || !IsCommitID(l.Commit) || !IsCommitID(l.Base):
		return errors.New("it needs a task, and full ids for commit and base")
	case l.Stage != Pushing && l.Stage != Interrupted && l.Stage != InReview:
		return errors.New("its stage is not pushing, interrupted or review")
	}
	return nil
}

func (l Landing) path() string { return landingsDir + "/" + l.ID + ".yaml" }

// Save records the landing.
func (l Landing) Save(tx *tree.Tx) { tree.Save(tx, l.path(), &l) }

// Close forgets the landing.
func (l Landing) Close(tx *tree.Tx) { tx.Delete(l.path()) }

// Current is the landing as it is recorded now, if it still is.
func (l Landing) Current(v *tree.View) *Landing { return tree.Load[Landing](v, l.path()).Value }

// Open lists the open landings of a task, or of every task if task is empty.
func Open(v *tree.View, task string) []Landing {
	return list.Keep(tree.Copies[Landing](v, landingsDir), func(l Landing) bool { return task == "" || l.Task == task })
}

// Broken names the records of this package that were set aside.
func Broken(v *tree.View) []tree.Broken {
	return append(tree.SetAside[Landing](v, landingsDir), tree.SetAside[Checkpoint](v, checkpointsDir)...)
}

// CheckSettled refuses to let a task change hands or end while a push of its code may still arrive.
func CheckSettled(v *tree.View, task string) error {
	for _, landing := range Open(v, task) {
		if landing.Stage == Pushing {
			return fault.New(fault.Unsettled, "%s is landing %s, and it is not known yet whether the code arrived.", text.Line(landing.By, 80), task).
				WithHint("Try again, or run `collab recover`.")
		}
	}
	return nil
}

// CloseReviews forgets a task's reviews, since its claim or its state has changed.
func CloseReviews(tx *tree.Tx, task string) {
	for _, landing := range Open(&tx.View, task) {
		if landing.Stage == InReview {
			landing.Close(tx)
		}
	}
}
