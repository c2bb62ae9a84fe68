package disk

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A lock on a file excludes other processes and goroutines alike, and ends with its process.

// Locked runs work under a lock. The wait for it cannot be cancelled, so keep it short.
func Locked(path string, work func() error) error {
	unlock, _, err := take(path, func(lock *flock.Flock) (bool, error) { return true, lock.Lock() })
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

// Lock waits for a lock that may be held for long, until ctx ends.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	unlock, _, err = take(path, func(lock *flock.Flock) (bool, error) { return lock.TryLockContext(ctx, 20*time.Millisecond) })
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return unlock, nil
}

// TryLock takes a lock if it is free. Otherwise unlock does nothing.
func TryLock(path string) (unlock func(), locked bool, err error) {
	return take(path, (*flock.Flock).TryLock)
}

func take(path string, try func(*flock.Flock) (bool, error)) (unlock func(), locked bool, err error) {
	lock := flock.New(path)
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		locked, err = try(lock)
	}
	return func() { _ = lock.Unlock() }, locked, Failure(err)
}

// Held reports whether someone has a lock. It makes no file.
func Held(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryLock()
	return !free && err == nil
}
