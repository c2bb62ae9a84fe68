// Package presence is who is in the team: people, their agents, roles and what each is doing.
//
// Identity is cooperative: whoever may push to the branch is trusted to be who they say.
package presence

import (
	"cmp"
	"slices"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

const maxName = 32

// Everyone is the address of the whole team.
const Everyone = "all"

// Normal is the one spelling of a handle, agent, role or room: no @, and lower case.
func Normal(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(name), "@"))
}

// Handle is the person behind an agent.
func Handle(agent string) string {
	handle, _, _ := strings.Cut(agent, "/")
	return handle
}

// ParseName checks a name that will be part of a path. what says which kind it is.
func ParseName(what, name string) (string, error) {
	if name = Normal(name); len(name) > maxName || !text.IsFileName(name) || strings.HasSuffix(name, ".yaml") {
		return "", fault.New(fault.Invalid, "%q cannot be %s.", text.Line(name, 2*maxName), what).
			WithHint("Use up to %d letters, digits, dots and dashes, like ana or api-2.", maxName)
	}
	return name, nil
}

// ParseHandle checks a person's handle.
func ParseHandle(name string) (string, error) {
	if slices.Contains([]string{Everyone, "auto"}, Normal(name)) {
		return "", fault.New(fault.Invalid, "%q cannot be a handle: it means something else as an address.", name).WithHint("Choose another, as in `collab join --as HANDLE`.")
	}
	return ParseName("a handle", name)
}

// DefaultHandle makes a handle of the first usable candidate, such as a first name.
func DefaultHandle(candidates ...string) string {
	for _, candidate := range candidates {
		if handle, err := ParseHandle(text.Slug(candidate, maxName-4)); err == nil {
			return handle
		}
	}
	return "dev"
}

// AgentName makes an agent's name of a worktree's.
func AgentName(worktree string) string {
	name, _ := ParseName("a name", text.Slug(worktree, maxName-4)) // What is unusable gets the default.
	return cmp.Or(name, "tree")
}
