package disk

import (
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"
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
		group.Go(func() error { return Update(path, func(count *int) error { *count++; return nil }) })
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
