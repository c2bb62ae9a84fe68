// Package ci reads what a CI system says about its job, and writes what it shows.
package ci

import (
	"cmp"
	"fmt"
	"strings"

	"collab/internal/leaf/text"
)

// Job is what a CI system says about the change that it is testing. Outside CI it is empty.
type Job struct {
	// Base is what the change will be merged into, and Branch where it comes from: CI checks out no branch.
	Base, Branch string
	// Default is the default branch, for a run that is not about a merge.
	Default string
	GitHub  bool
}

// JobFrom reads the variables of GitHub Actions and GitLab CI.
func JobFrom(getenv func(string) string) Job {
	if getenv("GITHUB_ACTIONS") == "true" {
		return Job{GitHub: true, Base: getenv("GITHUB_BASE_REF"), Branch: cmp.Or(getenv("GITHUB_HEAD_REF"), getenv("GITHUB_REF_NAME"))}
	}
	// A merge request's pipeline does not fetch the target branch, but has the commit where it was left.
	return Job{
		Base:    cmp.Or(getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA")),
		Default: getenv("CI_DEFAULT_BRANCH"),
		Branch:  getenv("CI_COMMIT_REF_NAME"),
	}
}

// Annotation is a GitHub Actions workflow command that marks a file, or the run if file is empty.
// level is "error" or "warning".
func Annotation(level, file, message string) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	properties := "title=collab"
	if file != "" {
		properties += ",file=" + strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data.Replace(file))
	}
	return text.Terminal(fmt.Sprintf("::%s %s::%s", level, properties, data.Replace(message)))
}
