package proc

import "collab/internal/leaf/list"

// Tail keeps the last 64 KiB of what is written to it.
type Tail []byte

func (t *Tail) Write(p []byte) (int, error) {
	*t = list.Last(append(*t, p...), 64<<10)
	return len(p), nil
}
