package disk

import (
	"fmt"
	"os"
	"strings"

	"collab/internal/leaf/proc"
)

// Stamp changes when any of the files is made, written, replaced or deleted, or has its mode changed.
func Stamp(paths ...string) string {
	var stamp strings.Builder
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprint(&stamp, info.ModTime().UnixNano(), info.Size(), uint32(info.Mode()), proc.FileID(path))
		}
		stamp.WriteString(";")
	}
	return stamp.String()
}
