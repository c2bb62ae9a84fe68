package landings

import "path"

// A Footprint is the paths that a change touches. The zero value has none.
type Footprint struct {
	// touched holds each changed path as true, and the folders above those as false.
	touched map[string]bool
	deletes bool
}

// Add notes a changed file.
func (f *Footprint) Add(file string, deleted bool) {
	if f.touched == nil {
		f.touched = map[string]bool{}
	}
	f.touched[file], f.deletes = true, f.deletes || deleted
	for folder := path.Dir(file); folder != "." && !f.touched[folder]; folder = path.Dir(folder) {
		f.touched[folder] = false
	}
}

// MayCollide spares most pairs a merge. Sharing a folder matters only if one side may be renaming it.
func (f *Footprint) MayCollide(other Footprint) bool {
	for name, isFile := range f.touched {
		if theirsIsFile, shared := other.touched[name]; shared && (isFile || theirsIsFile || f.deletes || other.deletes) {
			return true
		}
	}
	return false
}
