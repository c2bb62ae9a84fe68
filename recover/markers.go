// Package recovery owns the two local marker files, the order in which they are written, and the
// diagnosis of every state that a crash or a change of remote can leave.
//
// participant.json says who this clone is and where its state is; .enabled says that joining
// finished and leaving has not begun. So participant.json is written first and deleted last.
package recovery

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"collab/internal/leaf/disk"
)

// Participant is the content of participant.json.
type Participant struct {
	Session string `json:"session"`
	Handle  string `json:"handle"`
	// Clone is this clone's random id.
	Clone  string `json:"clone"`
	Remote string `json:"remote"`
	Branch string `json:"branch"`
	// URL is where the remote pointed at joining, without credentials.
	URL      string    `json:"url"`
	JoinedAt time.Time `json:"joined_at"`
	// StartedAt tells the session from a later one on the same branch.
	StartedAt time.Time `json:"started_at,omitzero"`
	// FromFork says that origin is a fork, so the team's code is on Remote.
	FromFork bool `json:"from_fork,omitempty"`
	// Fingerprint tells this person from another of the same name.
	Fingerprint string `json:"fingerprint"`
	// Folder and FolderID identify the git directory: a move changes one of them, a copy both.
	Folder   string `json:"folder"`
	FolderID uint64 `json:"folder_id"`
}

func (p *Participant) whole() bool {
	return p.Session != "" && p.Handle != "" && p.Clone != "" && p.Remote != "" && p.Branch != "" && p.URL != ""
}

// Marker is the condition of one marker file.
type Marker int

// The conditions.
const (
	Absent Marker = iota
	Damaged
	Present
)

// Markers are the two files in a clone's local folder.
type Markers struct{ Dir string }

func (m Markers) participantPath() string { return filepath.Join(m.Dir, "participant.json") }

func (m Markers) enabledPath() string { return filepath.Join(m.Dir, ".enabled") }

func read(path string) (*Participant, Marker) {
	participant, err := disk.ReadJSON[Participant](path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, Absent
	case err != nil || !participant.whole():
		return nil, Damaged
	default:
		return &participant, Present
	}
}

// Participant reads participant.json.
func (m Markers) Participant() (*Participant, Marker) { return read(m.participantPath()) }

// Enabled reports whether .enabled exists.
func (m Markers) Enabled() bool { return disk.Exists(m.enabledPath()) }

// Left reports whether .enabled is known to be gone. A folder that cannot be read just now is not that.
func (m Markers) Left() bool {
	_, err := os.Lstat(m.enabledPath())
	return errors.Is(err, fs.ErrNotExist)
}

// Spare is the copy of the participant that .enabled holds, from which a lost one is repaired.
func (m Markers) Spare() *Participant {
	spare, _ := read(m.enabledPath())
	return spare
}

// Join writes participant.json, runs register, and writes .enabled. register may change the participant.
func (m Markers) Join(participant *Participant, register func() error) error {
	before := *participant
	if err := disk.WriteJSON(m.participantPath(), participant); err != nil {
		return err
	}
	if err := register(); err != nil {
		return err
	}
	if *participant != before {
		if err := disk.WriteJSON(m.participantPath(), participant); err != nil {
			return err
		}
	}
	return disk.WriteJSON(m.enabledPath(), participant)
}

// Leave deletes .enabled, runs each step, and deletes participant.json. If a step fails, the
// participant stays, and with it what is needed to finish later.
func (m Markers) Leave(steps ...func() error) error {
	if err := disk.Remove(m.enabledPath()); err != nil {
		return err
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return disk.Remove(m.participantPath())
}
