// Package session is session.yaml, the record that makes a branch a session, and the settings
// that a team shares.
package session

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/text"
)

// Versions of the branch's layout. A session stays in the first until it needs the newest.
const (
	FirstFormat = 1
	Format      = 2
)

// DefaultBranch holds the state unless a team chooses another.
const DefaultBranch = "collab-state"

// File is where the record is.
const File = "session.yaml"

// Limits on a lease's length.
const (
	ShortestLease = time.Second
	LongestLease  = 7 * 24 * time.Hour
)

// Session is the record.
type Session struct {
	Format int    `yaml:"format"`
	Code   string `yaml:"session"`
	// Home is the repository's address, for people. Code and Aliases, which are codes too, decide what counts as the home.
	Home    string   `yaml:"home,omitempty"`
	Aliases []string `yaml:"aliases,omitempty,flow"`
	// Probe is written by one address and looked for by another, to tell an alias from a copy.
	Probe string `yaml:"probe,omitempty"`
	// Epoch rises when a deleted branch is restored, and GenerationFloor with it.
	Epoch           int       `yaml:"epoch"`
	GenerationFloor int       `yaml:"generation_floor,omitempty"`
	StartedBy       string    `yaml:"started_by,omitempty"`
	StartedAt       time.Time `yaml:"started_at,omitempty"`
	// Absorbed lists the starts of sessions that took this one's place by mistake, and were merged into it.
	Absorbed []time.Time `yaml:"absorbed,omitempty,flow"`
	EndedBy  string      `yaml:"ended_by,omitempty"`
	EndedAt  time.Time   `yaml:"ended_at,omitempty"`

	Lease    time.Duration `yaml:"lease"`
	Deadline time.Time     `yaml:"deadline,omitempty"`

	// Base is the branch where work starts and lands. Empty means the remote's default branch.
	Base string `yaml:"base,omitempty"`
	// Review makes every landing a review.
	Review bool `yaml:"review,omitempty"`
	// TeamVerify and TeamSetup are only proposals. Run nothing but what local.Clone.Command returns.
	TeamVerify string `yaml:"team_verify,omitempty"`
	TeamSetup  string `yaml:"team_setup,omitempty"`
	// Freeze is nil unless the team is in one.
	Freeze *Freeze `yaml:"freeze,omitempty"`
	// Brief is the team's goal and conventions.
	Brief tree.Text `yaml:"brief,omitempty"`

	Unknown tree.Unknown `yaml:",inline" json:"-"`

	// unreadable is why defaults stand in for a record that may have said how to land.
	unreadable error
}

// Validate fills in what a hand-edited record may leave out.
func (s *Session) Validate(string) error {
	if s.Format < 1 {
		return errors.New("it has no format")
	}
	s.Lease = min(max(cmp.Or(s.Lease, lease.Default), ShortestLease), LongestLease)
	return checkBase(s.Base)
}

// Ended reports whether someone has ended the session.
func (s *Session) Ended() bool { return s.EndedBy != "" || !s.EndedAt.IsZero() }

// Continues reports whether this is the session that started at the given time, as far as can be told.
func (s *Session) Continues(startedAt time.Time) bool {
	return startedAt.IsZero() || s.StartedAt.IsZero() || s.StartedAt.Equal(startedAt) || slices.ContainsFunc(s.Absorbed, startedAt.Equal)
}

// ErrNotASession is a branch without the record.
var ErrNotASession = errors.New("the branch has no " + File)

type formatOnly struct {
	Format int `yaml:"format"`
}

// Read returns the session, and refuses a format that is newer than this program. A record that
// cannot be read is named, and default settings stand in for it.
func Read(v *tree.View) (*Session, []tree.Broken, error) {
	record := tree.Load[Session](v, File)
	if errors.Is(record.Err, fs.ErrNotExist) {
		return nil, nil, ErrNotASession
	}
	// A newer format may have changed the type of any other field.
	version := tree.Load[formatOnly](v, File).Value
	if version != nil && version.Format > Format {
		return nil, nil, fault.New(fault.FormatTooNew, "This session is in format %d, and this collab reads up to format %d.", version.Format, Format).
			WithHint("Please upgrade collab. Nothing was changed.")
	}
	if record.Err != nil {
		standIn := &Session{Format: FirstFormat, Epoch: 1, Lease: lease.Default}
		if version == nil || version.Format != FirstFormat {
			standIn.unreadable = record.Broken().Fault()
		}
		return standIn, []tree.Broken{record.Broken()}, nil
	}
	return record.Value, nil, nil
}

// CheckReadable refuses while the record is damaged, for what must not fall back on defaults:
// a landing would go to the wrong base, unverified.
func (s *Session) CheckReadable() error { return s.unreadable }

// Update stores a changed copy of the record.
func Update(tx *tree.Tx, change func(*Session)) error {
	record := tree.Load[Session](&tx.View, File)
	if record.Err != nil {
		return record.Broken().Fault()
	}
	changed := *record.Value
	change(&changed)
	changed.Format = max(changed.Format, changed.neededFormat())
	tree.Save(tx, File, &changed)
	return nil
}

// neededFormat keeps out the programs that would ignore a setting, and so do wrong.
func (s *Session) neededFormat() int {
	if s.Base != "" || s.Review || s.TeamVerify != "" || s.TeamSetup != "" || s.Freeze != nil {
		return Format
	}
	return FirstFormat
}

// Create writes a new session.
func Create(tx *tree.Tx, s Session) {
	s.Format, s.Epoch = s.neededFormat(), 1
	tree.Save(tx, File, &s)
}

// ParseLease reads the length of a lease. None is zero.
func ParseLease(what, typed string) (time.Duration, error) {
	length, err := text.ParseDuration(what, typed)
	if err != nil || typed == "" {
		return 0, err
	}
	if length < ShortestLease || length > LongestLease {
		return 0, fault.New(fault.Invalid, "A lease cannot last %s.", length).WithHint("Choose between 1s and 168h, like 10m.")
	}
	return length, nil
}

// CheckOpen refuses once the session has ended.
func (s *Session) CheckOpen() error {
	if !s.Ended() {
		return nil
	}
	return fault.New(fault.Ended, "This session was ended by %s.", text.Line(s.EndedBy, 80)).
		WithHint("Everything is still there to read. `collab start` opens it again.")
}
