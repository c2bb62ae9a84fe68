package gitstate

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"collab/gitstate/commits"
	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// keptCommits is how much history the store keeps, and the memory holds decoded.
const keptCommits = 3000

type commitCache struct {
	mu      sync.Mutex
	commits map[store.Hash]*commits.Commit
}

func (c *commitCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.commits = nil
}

func (e *Engine) commit(hash store.Hash) (*commits.Commit, error) {
	cache := &e.commits
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if commit, ok := cache.commits[hash]; ok {
		return commit, nil
	}
	data, err := e.store.Read(hash, commits.MaxSize)
	if errors.Is(err, store.ErrTooLarge) {
		return nil, fault.New(fault.BrokenRecord, "Commit %.12s on the state branch has a message of over %s.", hash.String(), text.Size(commits.MaxSize)).
			WithHint("Push any other commit on top of it with plain git.")
	}
	if err != nil {
		return nil, err
	}
	commit, err := commits.Decode(hash, data)
	if err != nil {
		return nil, err
	}
	if cache.commits == nil || len(cache.commits) > 2*keptCommits {
		cache.commits = map[store.Hash]*commits.Commit{}
	}
	cache.commits[hash] = commit
	return commit, nil
}

// walk visits the commits in the store from tip back to, but not including, stop, until visit
// returns false. It reports whether stop was met, and whether the store's history ran out.
func (e *Engine) walk(tip, stop store.Hash, visit func(*commits.Commit) bool) (met, cut bool) {
	seen := map[store.Hash]bool{}
	for queue := []store.Hash{tip}; len(queue) > 0; queue = queue[1:] {
		hash := queue[0]
		met = met || hash == stop
		if hash == stop || seen[hash] {
			continue
		}
		seen[hash] = true
		commit, err := e.commit(hash)
		if err != nil {
			cut = true
			continue
		}
		if !visit(commit) {
			return met, false
		}
		queue = append(queue, commit.Parents...)
	}
	return met, cut
}

func (e *Engine) descends(tip, ancestor store.Hash) bool {
	met, _ := e.walk(tip, ancestor, func(*commits.Commit) bool { return true })
	return met
}

// precedes reports whether old is an ancestor of tip, or may be one from before the store's history.
func (e *Engine) precedes(old, tip store.Hash) bool {
	var oldest *commits.Commit
	met, cut := e.walk(tip, old, func(commit *commits.Commit) bool {
		oldest = commit
		return true
	})
	candidate, err := e.commit(old)
	return met || cut && err == nil && oldest != nil && !candidate.Time.After(oldest.Time) && !e.forks(candidate, tip)
}

// forks reports whether a commit branches off the history that the store has.
func (e *Engine) forks(commit *commits.Commit, tip store.Hash) bool {
	return slices.ContainsFunc(commit.Parents, func(parent store.Hash) bool { return e.descends(tip, parent) })
}

// History visits the commits that are in the store, newest first, until visit returns false.
// It reports whether the remote has older ones, which Deepen would bring.
func (e *Engine) History(from *Snapshot, visit func(*commits.Commit) bool) (more bool) {
	_, cut := e.walk(from.Tip(), store.Hash{}, visit)
	return cut
}

// Deepen fetches the latest depth commits.
func (e *Engine) Deepen(ctx context.Context, from *Snapshot, depth int) error {
	return e.ask(ctx, func(remote transport.Transport) error {
		_, err := remote.Fetch(ctx, transport.Fetch{Want: from.Tip(), Have: from.Tip(), Depth: depth})
		return err
	})
}

// findOp returns the commit in base..tip that applied an operation, fetching more history if
// the store's ends before base.
func (e *Engine) findOp(ctx context.Context, id string, base store.Hash, tip *Snapshot) (*commits.Commit, error) {
	const deepest = 1 << 18
	for depth := 64; ; depth *= 8 {
		found, complete := e.findOpHere(id, base, tip)
		if complete || depth > deepest {
			return found, nil
		}
		if err := e.Deepen(ctx, tip, depth); err != nil {
			return nil, err
		}
	}
}

func (e *Engine) findOpHere(id string, base store.Hash, tip *Snapshot) (found *commits.Commit, complete bool) {
	met, cut := e.walk(tip.Tip(), base, func(commit *commits.Commit) bool {
		if slices.Contains(commit.Ops, id) {
			found = commit
		}
		return found == nil
	})
	return found, found != nil || met || !cut
}

// Tidy packs the store and drops old history, if enough has piled up to make that worthwhile.
func (e *Engine) Tidy(ctx context.Context) error {
	if !e.store.Cluttered() {
		return nil
	}
	snapshot, err := e.Cached()
	if snapshot == nil {
		return err
	}
	kept := map[store.Hash]*commits.Commit{}
	e.History(snapshot, func(commit *commits.Commit) bool {
		kept[commit.Hash] = commit
		return len(kept) < keptCommits
	})
	if e.Known().Superseded != "" && len(kept) < keptCommits {
		return nil // Someone may still want the state from before the rewrite back.
	}
	var boundary []store.Hash
	for hash, commit := range kept {
		if slices.ContainsFunc(commit.Parents, func(parent store.Hash) bool { return kept[parent] == nil }) {
			boundary = append(boundary, hash)
		}
	}
	defer e.commits.clear()
	disk.Sweep(e.journalDir(), time.Hour)
	return e.store.Compact(ctx, snapshot.Tip(), boundary)
}
