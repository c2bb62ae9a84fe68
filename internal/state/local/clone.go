// Package local is what one clone keeps to itself: who it is, its settings, which process is which
// agent, and the writes that wait for the remote. None of it leaves the machine.
package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	recovery "collab/recover"
)

// Clone is one clone's private folder.
type Clone struct {
	Dir     string
	Markers recovery.Markers

	repo git.Repo
	// sandboxed says that this process cannot see the model clients' processes.
	sandboxed bool
}

// Open reads nothing yet.
func Open(repo git.Repo, sandboxed bool) Clone {
	dir := Dir(repo)
	return Clone{Dir: dir, Markers: recovery.Markers{Dir: dir}, repo: repo, sandboxed: sandboxed}
}

// Dir is a clone's private folder: in its git directory, or under COLLAB_HOME.
func Dir(repo git.Repo) string {
	home := os.Getenv("COLLAB_HOME")
	if home == "" {
		return filepath.Join(repo.Common, "collab")
	}
	if absolute, err := filepath.Abs(home); err == nil {
		home = absolute
	}
	return filepath.Join(home, filepath.Base(filepath.Dir(repo.Common))+"-"+text.Digest(repo.Common, 6))
}

// Path names something in the folder.
func (c Clone) Path(names ...string) string {
	return filepath.Join(append([]string{c.Dir}, names...)...)
}

// Member is who the clone is, if it is in a session, and otherwise nil.
func (c Clone) Member() *recovery.Participant {
	participant, _ := c.Markers.Participant()
	if c.Markers.Enabled() {
		return participant
	}
	return nil
}

// Facts reads what the markers alone can tell.
func (c Clone) Facts() (*recovery.Participant, recovery.Facts) {
	participant, marker := c.Markers.Participant()
	facts := recovery.Facts{Participant: marker, Enabled: c.Markers.Enabled()}
	facts.Copied = participant != nil && participant.Folder != c.repo.Common && participant.FolderID != proc.FileID(c.repo.Common)
	return participant, facts
}

// CursorPath is the file for what the agent in a slot has seen.
func (c Clone) CursorPath(slot string) string {
	return c.Path("cursors", text.Digest(slot, 8)+".json")
}

// ForgetAgents starts a new membership with no memory of an earlier one's agents.
func (c Clone) ForgetAgents() error {
	return errors.Join(disk.Remove(c.slotsPath()), disk.Failure(os.RemoveAll(c.Path("cursors"))))
}

// Readable reports whether the files that tell who is here can be read. Otherwise nobody seems to be.
func (c Clone) Readable() bool {
	for _, path := range []string{c.slotsPath(), c.settingsPath()} {
		if _, err := os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false
		}
	}
	return true
}
