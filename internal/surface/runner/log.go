package runner

import (
	"fmt"
	"os"
	"strings"
	"sync"
)

// mostLogged bounds a log when a program never stops printing.
const mostLogged = 64 << 20

// An attemptLog has one attempt's brief, its client's output and what landing made of it. A nil
// one takes nothing, and no failure to write stops the work.
type attemptLog struct {
	file *os.File

	mu      sync.Mutex
	written int
}

func (l *attemptLog) Write(p []byte) (int, error) {
	if l == nil {
		return len(p), nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.written < mostLogged {
		n, _ := l.file.Write(p)
		l.written += n
	}
	return len(p), nil
}

func (l *attemptLog) note(heading, words string) {
	if l != nil {
		_, _ = fmt.Fprintf(l.file, "\n==== %s\n%s\n", heading, words)
	}
}

func (l *attemptLog) close() {
	if l != nil {
		_ = l.file.Close()
	}
}

// progress takes what an operation and its programs print, for the log and the job's live line.
type progress struct{ *task }

func (p progress) Write(printed []byte) (int, error) {
	lines := strings.TrimSpace(string(printed))
	p.display.detail(p.name, lines[strings.LastIndexByte(lines, '\n')+1:])
	return p.log.Write(printed)
}
