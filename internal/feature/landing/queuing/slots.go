package queuing

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"collab/internal/domain/landings"
	"collab/internal/domain/queue"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
	"collab/internal/state/local"
)

// hold locks a name for as long as this process lives, unless another has it. Unlike a process id,
// a lock can be seen from inside a sandbox.
func hold(clone local.Clone, id string) (release func(), free bool, err error) {
	path := clone.Path("verify", "alive", id)
	unlock, free, err := disk.TryLock(path)
	return func() {
		unlock()
		_ = os.Remove(path)
	}, free, err
}

func isHeld(clone local.Clone, id string) bool {
	release, free, _ := hold(clone, id)
	if free {
		release()
	}
	return !free
}

const (
	beat = 2 * time.Second
	// longestSilence is how long a land that is suspended, as by Ctrl-Z, keeps its slot.
	longestSilence = 10 * beat
)

// A ticket is in verify/slots.json, which all of a clone's runs of land share.
type ticket struct {
	queue.Ticket
	// Seen is the uptime at its owner's latest sign of life.
	Seen time.Duration `json:"seen"`
}

// inSlot runs work once the clone has room for it, and reports whether another run was beside it.
// waiting is called if there is none at first. Work that outlasts patience no longer takes up room.
func inSlot(ctx context.Context, clone local.Clone, jobs int, patience time.Duration, want queue.Ticket, waiting func(), work func() error) (crowded bool, err error) {
	const pause = 50 * time.Millisecond
	want.ID = landings.NewID()
	release, _, _ := hold(clone, want.ID) // If the folder cannot be written, the update below says so.
	defer release()
	update := func() error {
		return disk.Update(clone.Path("verify", "slots.json"), func(all *[]*ticket) { want = admit(clone, all, want, jobs) })
	}
	waiting = sync.OnceFunc(waiting)
	for err = update(); err == nil && !want.Running; err = update() {
		waiting()
		if !proc.Sleep(ctx, pause) {
			return false, ctx.Err()
		}
	}
	if err != nil {
		return false, err
	}
	defer time.AfterFunc(patience, release).Stop() // The others then take it for dead.
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	var beats sync.WaitGroup
	beats.Go(func() {
		for proc.Sleep(working, beat) {
			_ = update() // The last one reports a failure.
		}
	})
	err = work()
	stop()
	beats.Wait()
	err = cmp.Or(err, update())
	return want.Crowded, err
}

// admit drops the tickets of the dead, and returns the caller's own as it stands now.
func admit(clone local.Clone, all *[]*ticket, own queue.Ticket, jobs int) queue.Ticket {
	now := proc.Uptime().Truncate(beat)
	*all = list.Keep(*all, func(t *ticket) bool {
		return t != nil && (t.ID == own.ID || (now-t.Seen).Abs() <= longestSilence && landings.IsID(t.ID) && isHeld(clone, t.ID))
	})
	at := slices.IndexFunc(*all, func(t *ticket) bool { return t.ID == own.ID })
	if at < 0 {
		own.Crowded = own.Running // It was taken for dead, so anything may have run beside it.
		at, *all = len(*all), append(*all, &ticket{Ticket: own})
	}
	mine := (*all)[at]
	mine.Seen = now
	queue.Admit(list.Map(*all, func(t *ticket) *queue.Ticket { return &t.Ticket }), &mine.Ticket, jobs)
	return mine.Ticket
}
