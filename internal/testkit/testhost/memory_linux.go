package testhost

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// KeepFilesInMemory moves temporary files to /dev/shm, since git makes and deletes very many. Call
// it in TestMain, unless a test uses a sandbox, which hides that folder. It leaves alone a TMPDIR
// that is set, and benchmarks, which must pay for the disk.
func KeepFilesInMemory() {
	const folder, room = "/dev/shm", 2 << 30
	if os.Getenv("TMPDIR") != "" || slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.bench=") }) {
		return
	}
	// A container's is usually small, and runs no hook.
	var info unix.Statfs_t
	if unix.Statfs(folder, &info) == nil && info.Flags&unix.ST_NOEXEC == 0 && info.Bavail*uint64(info.Bsize) >= room {
		_ = os.Setenv("TMPDIR", folder) // Only an invalid name fails.
	}
}
