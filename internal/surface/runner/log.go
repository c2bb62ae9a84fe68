package runner

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

// mostLogged bounds a log when a program never stops printing.
const mostLogged = 64 << 20

const logsKept = 14 * 24 * time.Hour

// An attemptLog has one attempt's brief, its client's output and what landing made of it. Without
// a file it takes nothing, and no failure to write stops the work.
type attemptLog struct {
	file    *os.File
	written atomic.Int64
}

func (l *attemptLog) Write(p []byte) (int, error) {
	if l.written.Load() < mostLogged {
		n, _ := l.file.Write(p)
		l.written.Add(int64(n))
	}
	return len(p), nil
}

func (l *attemptLog) note(heading, words string) {
	_, _ = fmt.Fprintf(l.file, "\n==== %s\n%s\n", heading, words)
}

// replace closes the file, and goes on in another, which may be nil.
func (l *attemptLog) replace(file *os.File) {
	_ = l.file.Close()
	l.file = file
	l.written.Store(0)
}

// progress takes what an operation and its programs print, for the log and the job's live line.
type progress struct{ *task }

func (p progress) Write(printed []byte) (int, error) {
	lines := strings.TrimSpace(string(printed))
	p.detail(lines[strings.LastIndexByte(lines, '\n')+1:])
	return p.log.Write(printed)
}
