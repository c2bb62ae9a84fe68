package gitstate

import (
	"slices"
	"strings"
)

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
