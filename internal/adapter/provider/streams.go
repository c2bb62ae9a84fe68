package provider

import (
	"bytes"
	"context"

	"collab/internal/leaf/list"
)

// maxOutput is far above any real answer, and bounds memory when a program never stops printing.
const maxOutput = 8 << 20

// lineWriter passes on whole lines, cut at maxOutput. take must not keep one.
type lineWriter struct {
	take    func(line []byte)
	partial []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		w.partial = append(w.partial, list.First(piece, maxOutput-len(w.partial))...)
		if piece[len(piece)-1] == '\n' {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.partial) > 0 {
		w.take(w.partial)
	}
	w.partial = w.partial[:0]
}

// capped keeps what is written to it, and stops the program once that is more than maxOutput.
type capped struct {
	data []byte
	stop context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.data)+len(p) > maxOutput {
		c.stop(errTooLong)
		return 0, errTooLong
	}
	c.data = append(c.data, p...)
	return len(p), nil
}
