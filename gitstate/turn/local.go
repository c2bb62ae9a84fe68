package turn

import (
	"context"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"collab/internal/leaf/proc"
)

// Local has the processes of one machine push one after another, each on the tip that the one
// before left, in place of racing at the remote. A process that hangs
// while it has the turn holds up the others for a moment only.
type Local struct {
	lock *flock.Flock
}

// Take waits for the turn among those who share dir, for as long as tip keeps changing. It reports
// whether it had to wait.
func (t *Local) Take(ctx context.Context, dir string, tip func() string) (waited bool) {
	const longestStandstill, step = 3 * time.Second, 5 * time.Millisecond
	if t.lock != nil {
		return false
	}
	t.lock = flock.New(filepath.Join(dir, "write.lock"))
	for seen, since := "", time.Now(); time.Since(since) < longestStandstill; waited = true {
		if locked, err := t.lock.TryLock(); locked || err != nil || !proc.Sleep(ctx, step) {
			break
		}
		if now := tip(); now != seen {
			seen, since = now, time.Now()
		}
	}
	return waited
}

// Release gives the turn up, if this process has it.
func (t *Local) Release() {
	if t.lock != nil {
		_ = t.lock.Close() // The lock goes with the process at the latest.
		t.lock = nil
	}
}
