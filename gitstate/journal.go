package gitstate

import (
	"os"
	"path/filepath"
	"strings"

	"collab/gitstate/offer"
	"collab/gitstate/store"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
)

// The journal keeps the result of each operation from before its push, under the commit that
// holds it, so that a process that finds it already applied can still say what it did. It keeps
// each offer of the operation too, from which that follows if a teammate has carried it.

const offerSuffix = ".offer"

func (e *Engine) journalDir() string { return filepath.Join(e.options.Dir, "journal") }

func (e *Engine) journalPath(id string, commit store.Hash) string {
	return filepath.Join(e.journalDir(), id+"."+commit.String())
}

func (e *Engine) journalFiles(id string) []string {
	return list.Keep(disk.Paths(e.journalDir()), func(path string) bool { return strings.HasPrefix(filepath.Base(path), id+".") })
}

// journalled lists the commits that were built for an operation, and its offers.
func (e *Engine) journalled(id string) (commits []store.Hash, offers []*offer.Offer) {
	for _, path := range e.journalFiles(id) {
		hex, isOffer := strings.CutSuffix(strings.TrimPrefix(filepath.Base(path), id+"."), offerSuffix)
		if !isOffer {
			commits = append(commits, parseHash(hex))
			continue
		}
		data, _ := os.ReadFile(path) // What is gone does not parse.
		if o, err := offer.Parse(data, parseHash(hex)); err == nil {
			offers = append(offers, o)
		}
	}
	return commits, offers
}

// Tried reports whether some process has built a commit for the operation.
func (e *Engine) Tried(id string) bool {
	commits, _ := e.journalled(id)
	return len(commits) > 0
}

// Forget drops an operation's journal entries, once its result has reached whoever asked.
func (e *Engine) Forget(id string) {
	for _, path := range e.journalFiles(id) {
		_ = os.Remove(path) // Tidy sweeps up what stays.
	}
}

// Doubt is a write that was given up on while it might still land.
type Doubt struct {
	ID string `json:"id"`
	// Base is the tip that the push expected; once the branch has left it, the answer is final.
	Base string `json:"base"`
	// OfferedBy, if set, is this machine: it made an offer on Base, so the answer may take one more push.
	OfferedBy string `json:"offered_by,omitempty"`
	Label     string `json:"label"`
	Applied   bool   `json:"-"`
}

func (e *Engine) doubtDir() string { return filepath.Join(e.options.Dir, "doubts") }

// Settled returns, once, the outcome of each write that ended unknown and has since been decided.
func (e *Engine) Settled(tip *Snapshot) []Doubt {
	var settled []Doubt
	for _, path := range disk.Paths(e.doubtDir()) {
		doubt, err := disk.ReadJSON[Doubt](path)
		if err != nil || tip == nil || parseHash(doubt.Base) == tip.Tip() {
			continue
		}
		found, complete := e.findOpHere(doubt.ID, parseHash(doubt.Base), tip)
		doubt.Applied = found != nil
		latest, known := e.latestPush(tip)
		if found == nil && doubt.OfferedBy != "" && (!known || latest.Admits(&offer.Offer{Base: doubt.Base, Machine: doubt.OfferedBy})) {
			continue
		}
		// Only the process that removes the file reports it.
		if err := os.Remove(path); err == nil && complete {
			settled = append(settled, doubt)
		}
	}
	return settled
}
