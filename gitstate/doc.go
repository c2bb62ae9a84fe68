// Package gitstate keeps a folder of files on one branch of a git remote, and changes it by
// compare-and-swap. It knows files, not tasks.
//
// Writes are linearizable and applied at most once. Reads are as fresh as the replica that
// answered. Only SHA-1 repositories are supported, and a file is at most MaxFile bytes.
package gitstate

import (
	"errors"
	"fmt"

	"collab/internal/leaf/fault"
)

// ErrDamaged marks a fault in the local store, which is a cache and can be rebuilt.
var ErrDamaged = errors.New("the local store is damaged")

// ErrNoBranch means that the remote has no state branch.
var ErrNoBranch = errors.New("the state branch does not exist")

func unreadableFolder(name string, cause error) error {
	return Broken{Path: name + "/", Reason: cause.Error()}.Fault()
}

// damaged blames the store for a failed read, unless the branch itself is at fault.
func damaged(err error) error {
	if fault.Is(err, fault.BrokenRecord) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}
