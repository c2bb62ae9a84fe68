package provider

import (
	"bytes"
	"io"

	"collab/internal/leaf/list"
)

// heldInput gives its data only once the channel is closed.
type heldInput struct {
	until <-chan struct{}
	data  []byte
}

func (h *heldInput) Read(p []byte) (int, error) {
	<-h.until
	if len(h.data) == 0 {
		return 0, io.EOF
	}
	n := copy(p, h.data)
	h.data = h.data[n:]
	return n, nil
}

// lineWriter passes on whole lines, cut at maxOutput.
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
	w.partial = nil
}

// lastBytes keeps the end of what is written to it.
type lastBytes []byte

func (l *lastBytes) Write(p []byte) (int, error) {
	const kept = 64 << 10
	*l = list.Last(append(*l, p...), kept)
	return len(p), nil
}

// bestEffort keeps a full disk from breaking off a client's work.
type bestEffort struct{ io.Writer }

func (b bestEffort) Write(p []byte) (int, error) {
	_, _ = b.Writer.Write(p)
	return len(p), nil
}
