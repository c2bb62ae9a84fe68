package landings

import "strings"

const branchPrefix = "collab/task/"

// Branch is the name of a task's branch.
func Branch(task string) string { return branchPrefix + task }

// TaskOf is the task that a branch is named after, if any.
func TaskOf(branch string) string {
	if task, ok := strings.CutPrefix(branch, branchPrefix); ok {
		return task
	}
	return ""
}

// Short is a commit id as people read it.
func Short(commit string) string { return commit[:min(len(commit), 10)] }

const hexDigits = "0123456789abcdef"

// IsCommitID reports whether a text is a full commit id, and so safe on git's command line.
func IsCommitID(id string) bool {
	const sha1Digits, sha256Digits = 40, 64
	return (len(id) == sha1Digits || len(id) == sha256Digits) && strings.Trim(id, hexDigits) == ""
}
