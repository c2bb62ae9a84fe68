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

// Tree is the files of one commit. It is safe for concurrent use.
type Tree struct {
	root      *node
	objects   *store.Store
	overLimit atomic.Bool
}

// Open returns a tree in the store, which shares all that it can with an earlier one, if given.
func Open(objects *store.Store, hash store.Hash, earlier *Tree) *Tree {
	t := &Tree{root: &node{mode: filemode.Dir, hash: hash}, objects: objects}
	if earlier != nil && !earlier.overLimit.Load() {
		// Whatever cannot be read now is met again, and reported, when it is needed.
		t.root = t.root.inherit(t.View(), earlier.root)
	}
	return t
}

// Committed returns the tree that a transaction made, with all that it has decoded.
func Committed(objects *store.Store, tx *Tx) *Tree { return &Tree{root: tx.root, objects: objects} }

// View starts reading the tree.
func (t *Tree) View() *View {
	return &View{root: t.root, objects: t.objects, err: new(error), overLimit: &t.overLimit}
}

// Hash is git's name for the files as they are now.
func (v *View) Hash() store.Hash { return v.root.seal() }

// NewObjects returns the git objects of the files that differ from base, which may be nil.
func (v *View) NewObjects(base *Tree) []store.Object {
	if base == nil {
		return v.root.newObjects(v, nil, nil)
	}
	return v.root.newObjects(v, base.root, nil)
}
