// Package gitstate keeps a folder of files on one branch of a git remote, and changes it by
// compare-and-swap. It knows files, not tasks.
//
// Writes are linearizable and applied at most once. Reads are as fresh as the replica that
// answered. Only SHA-1 repositories are supported, and a file is at most tree.MaxFile bytes.
package gitstate

import "errors"

// ErrNoBranch means that the remote has no state branch.
var ErrNoBranch = errors.New("the state branch does not exist")
