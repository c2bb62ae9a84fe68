package disk

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"collab/internal/leaf/fault"
)

// Windows is where this can fail.
func TestAFileIsReplacedWhileItIsRead(t *testing.T) {
	const rounds = 100
	path := filepath.Join(t.TempDir(), "new", "count.json")
	if err := WriteJSON(path, 0); err != nil {
		t.Fatal(err)
	}
	var group errgroup.Group
	group.SetLimit(4)
	for range rounds {
		group.Go(func() error { return Update(path, func(count *int) { *count++ }) })
		group.Go(func() error {
			_, err := ReadJSON[int](path)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	if count, err := ReadJSON[int](path); count != rounds {
		t.Errorf("counted %d: %v", count, err)
	}
}

func TestALockHasOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	if Held(path) || Exists(filepath.Dir(path)) {
		t.Fatal("asking about a lock made one")
	}
	unlock, err := Lock(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	nothing, locked, err := TryLock(path)
	nothing()
	if locked || err != nil || !Held(path) {
		t.Errorf("a second taker got %v, %v", locked, err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := Lock(ctx, path); !errors.Is(err, context.DeadlineExceeded) || fault.Is(err, fault.LocalDisk) {
		t.Errorf("a wait that ran out gives %v", err)
	}
	unlock()
	if Held(path) {
		t.Error("it is still held")
	}
}
