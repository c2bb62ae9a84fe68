package gitstate

import (
	"collab/gitstate/commits"
	"collab/gitstate/tree"
	"collab/internal/leaf/list"
)

// What jobs and readers work with. Packages tree and commits implement and document it.
type (
	// View reads the files of one state of the branch.
	View = tree.View
	// Tx is a view that can be changed.
	Tx = tree.Tx
	// Event is one line of the audit log.
	Event = tree.Event
	// Commit is one entry of the branch's history.
	Commit = commits.Commit
	// Record is a YAML file, decoded or with the reason why it could not be.
	Record[T any] = tree.Record[T]
	// Broken names a file that was set aside.
	Broken = tree.Broken
	// Text is a record's field that may span lines.
	Text = tree.Text
	// Unknown keeps the fields that a record's type does not name.
	Unknown = tree.Unknown
)

// SkipMarks start a commit's subject, to keep builds and deploys away.
const SkipMarks = commits.SkipMarks

// ErrDamaged marks a fault in the local store, which is a cache and can be rebuilt.
var ErrDamaged = tree.ErrDamaged

// NewTx starts from no files at all.
func NewTx() *Tx { return tree.NewTx() }

// Load decodes one record. If the file is missing, its Err is fs.ErrNotExist.
func Load[T any](v *View, path string) Record[T] { return tree.Load[T](v, path) }

// LoadAll decodes every YAML file in dir and its subfolders, in path order.
func LoadAll[T any](v *View, dir string) []Record[T] { return tree.LoadAll[T](v, dir) }

// Decode parses and validates one record.
func Decode[T any](path string, data []byte) (*T, error) { return tree.Decode[T](path, data) }

// Save writes a record, and fails the transaction if it could not be read back.
func Save[T any](tx *Tx, path string, value *T) { tree.Save(tx, path, value) }

// Derive remembers what build makes of the file or folder at path, until that changes.
func Derive[T any](v *View, path string, build func() T) T { return tree.Derive(v, path, build) }

// Sound returns the records in dir that can be read. They are shared, and must not be changed.
func Sound[T any](v *View, dir string) (values []*T) {
	for _, record := range LoadAll[T](v, dir) {
		if record.Err == nil {
			values = append(values, record.Value)
		}
	}
	return values
}

// Copies is Sound with a shallow copy of each record.
func Copies[T any](v *View, dir string) []T {
	return list.Map(Sound[T](v, dir), func(value *T) T { return *value })
}

// SetAside names the records in dir that cannot be read.
func SetAside[T any](v *View, dir string) (broken []Broken) {
	for _, record := range LoadAll[T](v, dir) {
		if record.Err != nil {
			broken = append(broken, record.Broken())
		}
	}
	return broken
}
