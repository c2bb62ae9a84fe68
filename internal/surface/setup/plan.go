package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Action is what happens to a file.
type Action string

// The actions.
const (
	Created Action = "created"
	Updated Action = "updated"
	Removed Action = "removed"
	Moved   Action = "moved"
)

// Change is one file's part in a set-up.
type Change struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
	// From is where a moved file was.
	From string `json:"from,omitempty"`

	content string
	mode    fs.FileMode
}

// A plan is the changes that a request calls for. Once err is set, none is made.
type plan struct {
	Request
	err     error
	changes []Change
	notes   []string
	// worktrees, if set, is a folder to make, since a sandbox can only open up one that exists. It is never removed.
	worktrees string
}

func (p *plan) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// afterwards notes what holds only once the changes have been made.
func (p *plan) afterwards(format string, args ...any) {
	if !p.DryRun {
		p.note(format, args...)
	}
}

// fail keeps the first error.
func (p *plan) fail(err error) { p.err = cmp.Or(p.err, err) }

// edit plans to pass a text file through change. A missing file is empty, and one that becomes
// empty is removed, unless it is a link.
func (p *plan) edit(path string, change func(string) (string, error)) {
	before, exists, err := read(path)
	if err != nil {
		p.fail(err)
		return
	}
	after, err := change(before)
	switch {
	case err != nil:
		p.fail(fault.New(fault.Invalid, "Cannot merge into %s: %w. Nothing was changed.", path, err).WithHint("Mend the file, then run this again."))
	case after == before:
	case !exists:
		p.changes = append(p.changes, Change{Path: path, Action: Created, content: after, mode: 0o644})
	case after == "" && !isLink(path):
		p.changes = append(p.changes, Change{Path: path, Action: Removed})
	default:
		if after == "" && strings.HasPrefix(filepath.Ext(path), ".json") {
			after = "{}\n"
		}
		p.changes = append(p.changes, Change{Path: path, Action: Updated, content: after})
	}
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func read(path string) (content string, exists bool, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	if err != nil {
		return "", false, fault.New(fault.LocalDisk, "Cannot read %s: %w.", path, err).WithHint("Check who owns it, then run this again.")
	}
	defer file.Close()
	content, err = text.Read(file, path, text.MaxImport)
	return content, true, err
}

func (p *plan) apply() error {
	if p.worktrees != "" {
		if err := os.MkdirAll(p.worktrees, 0o750); err != nil {
			return fault.New(fault.LocalDisk, "Cannot make %s: %w.", p.worktrees, err).WithHint("Make its parent writable, then run this again.")
		}
	}
	for _, change := range p.changes {
		if err := change.apply(); err != nil {
			return fault.New(fault.LocalDisk, "Cannot change %s: %w.", change.Path, err).WithHint("Make it writable, then run this again: it carries on where it stopped.")
		}
	}
	return nil
}

func (c Change) apply() error {
	switch c.Action {
	case Moved:
		return os.Rename(c.From, c.Path)
	case Removed:
		err := os.Remove(c.Path)
		pruneOwnFolders(filepath.Dir(c.Path))
		return err
	case Created:
		if err := os.MkdirAll(filepath.Dir(c.Path), 0o755); err != nil {
			return err
		}
		return os.WriteFile(c.Path, []byte(c.content), c.mode)
	default:
		// A link into someone's dotfiles stays a link.
		target, err := filepath.EvalSymlinks(c.Path)
		if err != nil {
			return err
		}
		return atomic.WriteFile(target, strings.NewReader(c.content))
	}
}

// pruneOwnFolders removes the folders of collab's skill once they are empty.
func pruneOwnFolders(dir string) {
	for strings.Contains(filepath.ToSlash(dir)+"/", "/skills/collab/") && os.Remove(dir) == nil {
		dir = filepath.Dir(dir)
	}
}

// inHome is the folder that variable names, or else the one called name in the user's home.
func (p *plan) inHome(variable, name string) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	home, err := os.UserHomeDir()
	if err != nil {
		p.fail(fault.New(fault.Invalid, "Cannot find your home folder: %w.", err).WithHint("Set HOME."))
	}
	return filepath.Join(home, name)
}
