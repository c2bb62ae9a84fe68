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
	prefix, found := strings.CutSuffix(own, strings.TrimPrefix(mine.Path, "/"))
	if !found || mine.Host == "" || theirs.Host == "" || strings.Trim(mine.Path, "/") == "" {
		return ""
	}
	return prefix + strings.TrimPrefix(theirs.Path, "/")
}
