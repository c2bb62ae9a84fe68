package tree

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Event is one line of the audit log, kept in a commit's message.
type Event struct {
	// Kind is one word, such as "claimed".
	Kind string `json:"kind"`
	// By is the agent that acted.
	By string `json:"by"`
	// Subject is the id of what it acted on, if anything.
	Subject string `json:"subject,omitempty"`
	// Text continues a sentence that starts with By: "claimed T4: Login form".
	Text string `json:"text"`
}

// Tx is a view that can be changed. It reads its own writes, and touches nothing else until
// the engine commits it. A write that cannot be made is kept in Err, and fails the operation.
type Tx struct {
	View
	events []Event
}

// NewTx starts from no files at all, with no store behind it.
func NewTx() *Tx { return &Tx{View: *newView(nil, emptyDir(""))} }

// Fork starts a transaction that can be thrown away without affecting this view. Any number of
// goroutines may fork the view of a commit.
func (v *View) Fork() *Tx {
	v.root.seal()
	return &Tx{View: View{root: v.root, objects: v.objects, overLimit: v.overLimit}}
}

// Record adds a line to the audit log of the commit.
func (tx *Tx) Record(event Event) { tx.events = append(tx.events, event) }

// Events returns what has been recorded since the fork.
func (tx *Tx) Events() []Event { return tx.events }

// Put writes a file, and makes its folders.
func (tx *Tx) Put(path string, data []byte) {
	if len(data) > MaxFile {
		tx.err = fault.New(fault.TooLarge, "%s would be over the limit of %s for one file.", path, text.Size(MaxFile)).WithHint("Shorten or split the text.")
		return
	}
	if old := tx.find(path); old != nil && old.isFile() {
		if before, err := tx.contents(old); err == nil && bytes.Equal(before, data) {
			return
		}
	}
	tx.set(path, &node{mode: filemode.Regular, data: append([]byte{}, data...)})
}

// Delete removes a file or folder, if it is there.
func (tx *Tx) Delete(path string) {
	if tx.Exists(path) {
		tx.set(path, nil)
	}
}

func (tx *Tx) set(path string, file *node) {
	names := strings.Split(path, "/")
	if slices.ContainsFunc(names, unsafeName) {
		tx.err = fault.New(fault.Invalid, "%q cannot be a path on the branch.", path).WithHint("Use letters, digits and dashes.")
		return
	}
	tx.root = tx.setIn(tx.root, names, file)
}

func unsafeName(name string) bool {
	return name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git") || strings.ContainsAny(name, "\\\x00")
}

func (tx *Tx) setIn(dir *node, names []string, file *node) *node {
	if dir.owner != tx {
		own := emptyDir(dir.name)
		own.owner, own.children = tx, slices.Clone(dir.entries(&tx.View))
		dir = own
	}
	dir.derived = nil
	i, found := slices.BinarySearchFunc(dir.children, names[0], byName)
	if !found {
		dir.children = slices.Insert(dir.children, i, emptyDir(names[0]))
	}
	child := file
	if len(names) > 1 {
		child = tx.setIn(dir.children[i], names[1:], file)
	}
	if child == nil || child.isDir() && len(child.children) == 0 {
		dir.children = slices.Delete(dir.children, i, i+1)
		return dir
	}
	child.name = names[0]
	dir.children[i] = child
	return dir
}
