package tree

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"collab/gitstate/store"
)

// maxTree bounds one folder's listing: about 200,000 entries.
const maxTree = 8 << 20

// A node is a file or folder. States share the nodes that they have in common, and with them
// whatever has been decoded, so a new state costs only as much as what changed.
type node struct {
	name string
	mode filemode.FileMode
	// hash is zero while a transaction may still change the node.
	hash store.Hash
	// data is set for a file that was written here, rather than read from the store.
	data []byte
	// owner is the transaction that may change this folder in place.
	owner *Tx

	mu       sync.Mutex
	loaded   bool
	children []*node
	derived  []any
}

func emptyDir(name string) *node { return &node{name: name, mode: filemode.Dir, loaded: true} }

func (n *node) isDir() bool { return n.mode == filemode.Dir }

func (n *node) isFile() bool { return n.mode.IsRegular() || n.mode == filemode.Executable }

func byName(n *node, name string) int { return strings.Compare(n.name, name) }

func (n *node) entries(v *View) []*node {
	if !n.isDir() {
		return nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.loaded {
		return n.children
	}
	if !v.charge(n.name, 0) {
		return nil
	}
	data, err := v.objects.Read(n.hash, maxTree)
	var listed []store.TreeEntry
	if err == nil {
		listed, err = store.DecodeTree(data)
	}
	if errors.Is(err, store.ErrTooLarge) || errors.Is(err, store.ErrMalformed) {
		v.err = Broken{Path: n.name + "/", Reason: err.Error()}.Fault()
		return nil
	}
	if err != nil {
		v.fail(err)
		return nil
	}
	const entryCost = 512
	if !v.charge(n.name, entryCost*len(listed)) {
		return nil
	}
	n.children = make([]*node, len(listed))
	for i, entry := range listed {
		n.children[i] = &node{name: entry.Name, mode: entry.Mode, hash: entry.Hash}
	}
	slices.SortFunc(n.children, func(a, b *node) int { return byName(a, b.name) })
	n.loaded = true
	return n.children
}

func (n *node) child(v *View, name string) *node {
	children := n.entries(v)
	if i, found := slices.BinarySearchFunc(children, name, byName); found {
		return children[i]
	}
	return nil
}

// inherit takes over every part of an earlier state that is unchanged in this new one.
func (n *node) inherit(v *View, earlier *node) *node {
	if earlier == nil || earlier.mode != n.mode {
		return n
	}
	if earlier.hash == n.hash {
		return earlier
	}
	earlier.mu.Lock()
	loaded := earlier.loaded
	earlier.mu.Unlock()
	if loaded {
		for i, child := range n.entries(v) {
			n.children[i] = child.inherit(v, earlier.child(v, child.name))
		}
	}
	return n
}

func remember[T any](v *View, n *node, build func() T) T {
	n.mu.Lock()
	for _, known := range n.derived {
		if value, ok := known.(T); ok {
			n.mu.Unlock()
			return value
		}
	}
	n.mu.Unlock()
	value := build()
	if v.Err() == nil {
		n.mu.Lock()
		n.derived = append(n.derived, value)
		n.mu.Unlock()
	}
	return value
}

// seal computes the hash, after which no transaction changes the node in place.
func (n *node) seal() store.Hash {
	if n.hash.IsZero() {
		n.owner = nil
		object := n.object()
		n.hash = plumbing.ComputeHash(object.Type, object.Data)
	}
	return n.hash
}

func (n *node) object() store.Object {
	if !n.isDir() {
		return store.Object{Hash: n.hash, Type: plumbing.BlobObject, Data: n.data}
	}
	entries := make([]store.TreeEntry, len(n.children))
	for i, child := range n.children {
		entries[i] = store.TreeEntry{Name: child.name, Mode: child.mode, Hash: child.seal()}
	}
	return store.Object{Hash: n.hash, Type: plumbing.TreeObject, Data: store.EncodeTree(entries)}
}

// newObjects appends the objects under n that differ from base, children first.
func (n *node) newObjects(v *View, base *node, objects []store.Object) []store.Object {
	hash := n.seal()
	if base != nil && base.hash == hash {
		return objects
	}
	for _, child := range n.children {
		var before *node
		if base != nil {
			before = base.child(v, child.name)
		}
		objects = child.newObjects(v, before, objects)
	}
	return append(objects, n.object())
}
