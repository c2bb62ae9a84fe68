package version

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
)

// Build is the same for two programs only if they were made from the same source, and empty if
// that cannot be told. A long-lived process should ask before an upgrade can replace its file.
func Build() string { return build() }

var build = sync.OnceValue(func() string {
	if name := String(); name != "devel" && !strings.Contains(name, "dirty") && !strings.Contains(name, "SNAPSHOT") {
		return name
	}
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	// Go's linker puts a hash of the whole program within its first 32 kB.
	head := sha256.New()
	if _, err := io.CopyN(head, file, 32<<10); err != nil {
		return ""
	}
	return fmt.Sprintf("devel-%.8x", head.Sum(nil))
})
