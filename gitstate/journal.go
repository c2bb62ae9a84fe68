package gitstate

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"collab/gitstate/store"
	"collab/internal/leaf/disk"
)

// The journal keeps the result of each operation from before its push, under the commit that
// carries it, so that a process that finds it already applied can still say what it did.

func (e *Engine) journalDir() string { return filepath.Join(e.options.Dir, "journal") }

func (e *Engine) journalPath(id string, commit store.Hash) string {
	return filepath.Join(e.journalDir(), id+"."+commit.String())
}

func (e *Engine) journalled(id string) []store.Hash {
	entries, _ := os.ReadDir(e.journalDir()) // No folder means no entries.
	var commits []store.Hash
	for _, entry := range entries {
		if commit, ok := strings.CutPrefix(entry.Name(), id+"."); ok {
			commits = append(commits, parseHash(commit))
		}
	}
	return commits
}

// Tried reports whether some process has built a commit for the operation.
func (e *Engine) Tried(id string) bool { return len(e.journalled(id)) > 0 }

// Forget drops an operation's journal entries, once its result has reached whoever asked.
func (e *Engine) Forget(id string) {
	for _, commit := range e.journalled(id) {
		_ = os.Remove(e.journalPath(id, commit)) // Tidy sweeps up what stays.
	}
}

func (e *Engine) sweepJournal() error {
	entries, _ := os.ReadDir(e.journalDir())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			if err := disk.Remove(filepath.Join(e.journalDir(), entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// Doubt is a write that was given up on while it might still land.
type Doubt struct {
	ID string `json:"id"`
	// Base is the tip that the push expected; once the branch has left it, the answer is final.
	Base    string `json:"base"`
	Label   string `json:"label"`
	Applied bool   `json:"-"`
}

func (e *Engine) doubtDir() string { return filepath.Join(e.options.Dir, "doubts") }

// Settled returns, once, the outcome of each write that ended unknown and has since been decided.
func (e *Engine) Settled(tip *Snapshot) []Doubt {
	entries, _ := os.ReadDir(e.doubtDir()) // No folder means no doubts.
	var settled []Doubt
	for _, entry := range entries {
		path := filepath.Join(e.doubtDir(), entry.Name())
		doubt, err := disk.ReadJSON[Doubt](path)
		if err != nil || tip == nil || parseHash(doubt.Base) == tip.Tip() {
			continue
		}
		found, complete := e.findOpHere(doubt.ID, parseHash(doubt.Base), tip)
		doubt.Applied = found != nil
		// Only the process that removes the file reports it.
		if err := os.Remove(path); err == nil && complete {
			settled = append(settled, doubt)
		}
	}
	return settled
}
