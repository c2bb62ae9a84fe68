package words

import (
	"fmt"
	"io"
	"sync"

	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Progress is what a long command says while it runs, and the warnings that it keeps for its result.
// Goroutines may share it.
type Progress struct {
	To       io.Writer
	mu       sync.Mutex
	warnings []string
}

// Write never fails: a terminal that has gone is no reason for the command to.
func (p *Progress) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, _ = p.To.Write(data)
	return len(data), nil
}

// Say shows a line now.
func (p *Progress) Say(format string, args ...any) {
	_, _ = fmt.Fprintln(p, text.Terminal(fmt.Sprintf(format, args...)))
}

// Warn keeps a line for later.
func (p *Progress) Warn(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// Warnings lists each of those once.
func (p *Progress) Warnings() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return list.Distinct(p.warnings)
}
