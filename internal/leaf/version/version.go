// Package version says which build of collab this is.
package version

import (
	"runtime/debug"
	"strings"
)

// release is set by the linker when GoReleaser builds.
var release string

// String is the release, or else the version that Go derived from the checkout's tag or commit,
// or else "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "devel"
}
