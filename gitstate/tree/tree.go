// Package tree holds the files of one commit in memory: views read them, transactions change them,
// and records are their YAML. It knows neither the remote nor the history.
package tree

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"collab/gitstate/store"
	"collab/internal/leaf/fault"
)

// ErrDamaged marks a fault in the local store, which is a cache and can be rebuilt.
var ErrDamaged = errors.New("the local store is damaged")

// Damaged blames the store for a failed read, unless the branch itself is at fault.
func Damaged(err error) error {
	if fault.Is(err, fault.BrokenRecord) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

func newView(objects *store.Store, root *node) *View {
	return &View{root: root, objects: objects, overLimit: new(atomic.Bool)}
}

// Open views a tree in the store. It shares all that it can with an earlier one.
func Open(objects *store.Store, hash store.Hash, earlier *View) *View {
	v := newView(objects, &node{mode: filemode.Dir, hash: hash})
	if !earlier.overLimit.Load() {
		// Whatever cannot be read now is met again, and reported, when it is needed.
		v.root = v.root.inherit(&v.Fork().View, earlier.root)
	}
	return v
}

// Committed views the tree that a transaction made, with all that it has decoded.
func Committed(objects *store.Store, tx *Tx) *View { return newView(objects, tx.root) }

// Hash is git's name for the files as they are now.
func (v *View) Hash() store.Hash { return v.root.seal() }

// NewObjects returns the git objects of the files that differ from base, which may be nil.
func (v *View) NewObjects(base *View) []store.Object {
	if base == nil {
		return v.root.newObjects(v, nil, nil)
	}
	return v.root.newObjects(v, base.root, nil)
}
