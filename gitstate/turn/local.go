package turn

import (
	"context"
	"path/filepath"
	"time"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
)

// Local has the processes of one machine push one after another, each on the tip that the one
// before left, in place of racing at the remote. A process that hangs
// while it has the turn holds up the others for a moment only.
type Local struct {
	unlock func()
}

// Take waits for the turn among those who share dir, for as long as tip keeps changing. It reports
// whether it had to wait.
func (t *Local) Take(ctx context.Context, dir string, tip func() string) (waited bool) {
	const longestStandstill, step = 3 * time.Second, 5 * time.Millisecond
	if t.unlock != nil {
		return false
	}
	for seen, since := "", time.Now(); time.Since(since) < longestStandstill; waited = true {
		unlock, locked, err := disk.TryLock(filepath.Join(dir, "write.lock"))
		t.unlock = unlock
		if locked || err != nil || !proc.Sleep(ctx, step) {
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
	if t.unlock != nil {
		t.unlock()
		t.unlock = nil
	}
}
