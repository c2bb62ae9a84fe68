package transport

import "strings"

// Neighbours reports whether two addresses are different repositories on one host, as a fork and its source are.
func Neighbours(a, b string) bool {
	if Canonical(a) == Canonical(b) || IsPath(a) != IsPath(b) {
		return false
	}
	host := func(address string) string {
		name, _, _ := strings.Cut(Canonical(address), "/")
		return name
	}
	return IsPath(a) || host(a) == host(b)
}

// Beside is the way to a teammate's fork from one's own address of the team's repository. Only the
// path is taken from the teammate, so their word leads to no other host. It is empty if there is no such way.
func Beside(own, fork string) string {
	mine, theirs := parse(own), parse(fork)
	if mine.Scheme == "file" && theirs.Scheme == "file" && theirs.Host == "" && strings.HasPrefix(theirs.Path, "/") && !strings.HasPrefix(theirs.Path, "//") {
		return theirs.Path
	}
	if address, ok := swapPath(own, fork); ok && strings.Trim(mine.Path, "/") != "" {
		return address
	}
	return ""
}

// WithPathOf is own, with the repository's path taken from other: the way to ask one's own host,
// with one's own login, for a repository that a teammate reaches by another protocol or alias.
func WithPathOf(own, other string) string {
	if address, ok := swapPath(own, other); ok {
		return address
	}
	return other
}

func swapPath(own, other string) (address string, ok bool) {
	mine, theirs := parse(own), parse(other)
	prefix, found := strings.CutSuffix(own, strings.TrimPrefix(mine.Path, "/"))
	return prefix + strings.TrimPrefix(theirs.Path, "/"), found && mine.Host != "" && theirs.Host != ""
}
