package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"collab/gitstate/store"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// MaxFile is the largest file that is read from the branch or written to it.
const MaxFile = 4 << 20

// View reads the files of one state of the branch, loading only what is asked for. It is for
// one goroutine; what it has decoded is shared with every other view of the same files.
//
// A fault in the local store makes files look absent and is kept in Err, which the engine
// checks before it believes anything computed from the view.
type View struct {
	root    *node
	objects *store.Store
	err     error
	// loaded is what this view has brought into memory, in bytes.
	loaded int
	// overLimit is shared by all views of a snapshot, or each would keep another maxLoaded of it.
	overLimit *atomic.Bool
}

// maxLoaded bounds one view's reading. Git stores a repeated file or folder once, so a tiny
// push can name more than any machine could hold.
const maxLoaded = 256 << 20

// charge counts bytes against the view's limit, and fails the view once it is passed.
func (v *View) charge(name string, bytes int) bool {
	if v.loaded += bytes; v.loaded > maxLoaded {
		v.overLimit.Store(true)
	}
	if v.overLimit.Load() && v.err == nil {
		v.err = Broken{Path: name, Reason: "with what came before it, the branch is over the limit of " + text.Size(maxLoaded)}.Fault()
	}
	return !v.overLimit.Load()
}

// Entry is a name in a folder.
type Entry struct {
	Name  string
	IsDir bool
}

// Err is the first fault of the local store that this view met.
func (v *View) Err() error { return v.err }

func (v *View) fail(err error) {
	if v.err == nil {
		v.err = Damaged(err)
	}
}

func (v *View) find(path string) *node {
	at := v.root
	if path == "" {
		return at
	}
	for name := range strings.SplitSeq(path, "/") {
		if at = at.child(v, name); at == nil {
			return nil
		}
	}
	return at
}

// Exists reports whether anything is at path.
func (v *View) Exists(path string) bool { return v.find(path) != nil }

// Read returns a file's bytes, which must not be changed. A missing file is fs.ErrNotExist.
func (v *View) Read(path string) ([]byte, error) {
	file := v.find(path)
	if file == nil {
		return nil, fs.ErrNotExist
	}
	return v.contents(file)
}

func (v *View) contents(file *node) ([]byte, error) {
	if !file.isFile() {
		return nil, errors.New("it is not a regular file")
	}
	if file.data != nil {
		return file.data, nil
	}
	if !v.charge(file.name, 0) {
		return nil, v.Err()
	}
	data, err := v.objects.Read(file.hash, MaxFile)
	const decodedCost = 1024
	v.charge(file.name, decodedCost+2*len(data))
	if errors.Is(err, store.ErrTooLarge) {
		return nil, fmt.Errorf("it is over the limit of %s", text.Size(MaxFile))
	}
	if err != nil {
		v.fail(err)
	}
	return data, err
}

// List returns a folder's entries in name order; a missing folder has none.
func (v *View) List(dir string) []Entry {
	folder := v.find(dir)
	if folder == nil {
		return nil
	}
	return list.Map(folder.entries(v), func(child *node) Entry { return Entry{Name: child.name, IsDir: child.isDir()} })
}

// Version changes whenever the file or folder at path does. It is empty if nothing is there.
func (v *View) Version(path string) string {
	if found := v.find(path); found != nil {
		return found.seal().String()
	}
	return ""
}

// Derive remembers what build makes of the file or folder at path, until that changes. build
// must read nothing outside path, T must be a type of the caller's own, and the result is
// shared, so it must not be changed.
func Derive[T any](v *View, path string, build func() T) T {
	if at := v.find(path); at != nil {
		return remember(v, at, build)
	}
	return build()
}

// Walk visits every regular file that can be read.
func (v *View) Walk(visit func(path string, data []byte)) { v.walk(v.root, "", 2*maxDepth, visit) }

func (v *View) walk(folder *node, prefix string, depth int, visit func(string, []byte)) {
	for _, child := range folder.entries(v) {
		if child.isDir() && depth > 0 {
			v.walk(child, prefix+child.name+"/", depth-1, visit)
		} else if data, err := v.contents(child); err == nil && !unsafeName(child.name) {
			visit(prefix+child.name, data)
		}
	}
}

// CanCreate reports whether a file could be put at path without failing, or replacing anything.
func (v *View) CanCreate(path string) bool {
	names := strings.Split(path, "/")
	if slices.ContainsFunc(names, unsafeName) {
		return false
	}
	at := v.root
	for _, name := range names {
		if !at.isDir() {
			return false
		}
		if at = at.child(v, name); at == nil {
			return true
		}
	}
	return false
}
