package gitstate

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"collab/gitstate/offer"
	"collab/gitstate/store"
	"collab/internal/leaf/disk"
)

// The journal keeps the result of each operation from before its push, under the commit that
// holds it, so that a process that finds it already applied can still say what it did. It keeps
// each offer of the operation too, from which that follows if a teammate has carried it.

const offerSuffix = ".offer"

func (e *Engine) journalDir() string { return filepath.Join(e.options.Dir, "journal") }

func (e *Engine) journalPath(id string, commit store.Hash) string {
	return filepath.Join(e.journalDir(), id+"."+commit.String())
}

// journalled lists the commits that were built for an operation, and its offers.
func (e *Engine) journalled(id string) (commits, offers []store.Hash) {
	entries, _ := os.ReadDir(e.journalDir()) // No folder means no entries.
	for _, entry := range entries {
		name, ours := strings.CutPrefix(entry.Name(), id+".")
		if hex, isOffer := strings.CutSuffix(name, offerSuffix); ours && isOffer {
			offers = append(offers, parseHash(hex))
		} else if ours {
			commits = append(commits, parseHash(hex))
		}
	}
	return commits, offers
}

func (e *Engine) journalledOffers(id string) (offers []*offer.Offer) {
	_, hashes := e.journalled(id)
	for _, hash := range hashes {
		data, _ := os.ReadFile(e.journalPath(id, hash) + offerSuffix) // What is gone does not parse.
		if o, err := offer.Parse(data, hash); err == nil {
			offers = append(offers, o)
		}
	}
	return offers
}

// Tried reports whether some process has built a commit for the operation.
func (e *Engine) Tried(id string) bool {
	commits, _ := e.journalled(id)
	return len(commits) > 0
}

// Forget drops an operation's journal entries, once its result has reached whoever asked.
func (e *Engine) Forget(id string) {
	commits, offers := e.journalled(id)
	for _, commit := range commits {
		_ = os.Remove(e.journalPath(id, commit)) // Tidy sweeps up what stays.
	}
	for _, hash := range offers {
		_ = os.Remove(e.journalPath(id, hash) + offerSuffix)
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
	Base string `json:"base"`
	// OfferedBy, if set, is this machine: it made an offer on Base, so the answer may take one more push.
	OfferedBy string `json:"offered_by,omitempty"`
	Label     string `json:"label"`
	Applied   bool   `json:"-"`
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
