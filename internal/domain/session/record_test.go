package session

import (
	"errors"
	"testing"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
)

func TestReadingAHandEditedRecord(t *testing.T) {
	for content, want := range map[string]struct {
		lease         time.Duration
		broken, ended bool
	}{
		"format: 1":                {lease: lease.Default},
		"format: 1\nlease: 1ms":    {lease: ShortestLease},
		"format: 1\nlease: 9999h":  {lease: LongestLease},
		"format: 1\nended_by: ana": {lease: lease.Default, ended: true},
		"lease: 1m":                {lease: lease.Default, broken: true},
		"[":                        {lease: lease.Default, broken: true},
	} {
		tx := tree.NewTx()
		tx.Put(File, []byte(content))
		got, broken, err := Read(&tx.View)
		if err != nil || got.Lease != want.lease || (len(broken) > 0) != want.broken || fault.Is(got.CheckOpen(), fault.Ended) != want.ended {
			t.Errorf("%q: got %+v, %v, %v", content, got, broken, err)
		}
	}
}

func TestAMissingOrNewerRecordIsRefused(t *testing.T) {
	tx := tree.NewTx()
	if _, _, err := Read(&tx.View); !errors.Is(err, ErrNotASession) {
		t.Errorf("without a record: %v", err)
	}
	tx.Put(File, []byte("format: 3\nlease: {of: another type}"))
	if _, _, err := Read(&tx.View); !fault.Is(err, fault.FormatTooNew) {
		t.Errorf("in format 2: %v", err)
	}
}

func TestParseLeaseKeepsToTheLimits(t *testing.T) {
	for typed, valid := range map[string]bool{"": true, "1s": true, "168h": true, "169h": false, "0s": false, "soon": false} {
		if _, err := ParseLease("the lease", typed); (err == nil) != valid {
			t.Errorf("%q: %v", typed, err)
		}
	}
}
