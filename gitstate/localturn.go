package gitstate

import (
	"context"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"collab/internal/leaf/proc"
)

// localTurn has the processes of one machine push one after another, each on the tip that the one
// before left, in place of racing at the remote. It only saves pushes, so a process that hangs
// while it has the turn holds up the others for a moment only.
type localTurn struct {
	lock *flock.Flock
}

// take reports whether it had to wait.
func (t *localTurn) take(ctx context.Context, dir string) (waited bool) {
	const longestStandstill, step = 3 * time.Second, 5 * time.Millisecond
	if t.lock != nil {
		return false
	}
	t.lock = flock.New(filepath.Join(dir, "write.lock"))
	for tip, since := "", time.Now(); time.Since(since) < longestStandstill; waited = true {
		if locked, err := t.lock.TryLock(); locked || err != nil || !proc.Sleep(ctx, step) {
			break
		}
		if now := ReadKnown(dir).Tip; now != tip {
			tip, since = now, time.Now()
		}
	}
	return waited
}

func (t *localTurn) release() {
	if t.lock != nil {
		_ = t.lock.Close() // The lock goes with the process at the latest.
		t.lock = nil
	}
}
