package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"collab/gitstate/store"
	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) *store.Store {
	t.Helper()
	s := store.Open(testhost.TempDir(t))
	t.Cleanup(s.Close)
	return s
}

// history is a real repository in which one long file grows by a line a commit, so that git packs deltas.
func history(t *testing.T, commits int) *testhost.Machine {
	t.Helper()
	m := testhost.NewMachine(t, "ana")
	m.In(m.Home).Git("init", "--quiet", m.Dir)
	var script strings.Builder
	for i := range commits {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter ana <ana@example.com> %d +0000\ndata 0\nM 644 inline notes\ndata <<END\n%sEND\n", 1700000000+i, notes(i))
	}
	m.Stdin(script.String()).Git("fast-import", "--quiet")
	return m
}

func notes(commit int) string {
	var lines strings.Builder
	for i := range 200 + commit {
		fmt.Fprintln(&lines, "line", i*i)
	}
	return lines.String()
}

func pack(t *testing.T, m *testhost.Machine, revisions string, options ...string) *strings.Reader {
	t.Helper()
	result := m.Stdin(revisions).Run("git", append([]string{"pack-objects", "--revs", "--stdout", "--quiet", "--no-reuse-delta"}, options...)...)
	result.Must(t)
	return strings.NewReader(result.Stdout)
}

func blob(content string) store.Object { return store.NewObject(plumbing.BlobObject, []byte(content)) }

func holdsNotes(t *testing.T, s *store.Store, from, to int) {
	t.Helper()
	for i := from; i < to; i++ {
		want := blob(notes(i))
		if got, err := s.Read(want.Hash, len(want.Data)); err != nil || !bytes.Equal(got, want.Data) {
			t.Fatalf("the notes of commit %d: %v", i, err)
		}
		if _, err := s.Read(want.Hash, len(want.Data)-1); !errors.Is(err, store.ErrTooLarge) {
			t.Fatalf("the notes of commit %d, under a lower limit: %v", i, err)
		}
	}
}

func TestIngestsGitsPacks(t *testing.T) {
	// Few objects are unpacked here; many go through git and stay packed.
	for _, commits := range []int{4, 80} {
		m := history(t, commits)
		for _, deltas := range []string{"--delta-base-offset", "--no-delta-base-offset"} {
			s := open(t)
			must(t, s.Ingest(t.Context(), pack(t, m, fmt.Sprintf("main~%d\n", commits/2), deltas)))
			must(t, s.Ingest(t.Context(), pack(t, m, fmt.Sprintf("main\n^main~%d\n", commits/2), deltas, "--thin")))
			holdsNotes(t, s, 0, commits)
		}
	}
}

func TestATruncatedPackStoresNoCommit(t *testing.T) {
	m, s := history(t, 4), open(t)
	var whole bytes.Buffer
	_, err := pack(t, m, "main\n").WriteTo(&whole)
	must(t, err)
	if err := s.Ingest(t.Context(), bytes.NewReader(whole.Bytes()[:whole.Len()-30])); err == nil || s.Has(plumbing.NewHash(m.Git("rev-parse", "main"))) {
		t.Errorf("a truncated pack gave %v", err)
	}
}

func TestADamagedObjectIsNotReturnedAndCanBeReplaced(t *testing.T) {
	s, good, other := open(t), blob("holder: ana"), blob("holder: ben")
	must(t, s.Put(t.Context(), []store.Object{good, other}))
	path := func(o store.Object) string {
		return filepath.Join(s.Objects(), o.Hash.String()[:2], o.Hash.String()[2:])
	}
	must(t, os.Rename(path(other), path(good)))
	if got, err := s.Read(good.Hash, 100); err == nil {
		t.Errorf("read %q", got)
	}
	must(t, s.Put(t.Context(), []store.Object{good}))
	_, err := s.Read(good.Hash, 100)
	must(t, err)
}

func TestTreesAreEncodedAsGitDoes(t *testing.T) {
	m, file := history(t, 1), blob(notes(0)).Hash
	folder := plumbing.NewHash(m.Git("rev-parse", "main^{tree}"))
	entries := []store.TreeEntry{{Name: "a", Mode: filemode.Dir, Hash: folder}}
	listing := fmt.Appendf(nil, "40000 tree %s\ta\x00", folder)
	for _, name := range []string{"a0", "a.yaml", "B", "two\nlines", "é", `back\slash`} {
		entries = append(entries, store.TreeEntry{Name: name, Mode: filemode.Regular, Hash: file})
		listing = fmt.Appendf(listing, "100644 blob %s\t%s\x00", file, name)
	}
	data := store.EncodeTree(entries)
	if got, want := store.NewObject(plumbing.TreeObject, data).Hash.String(), m.Stdin(string(listing)).Git("mktree", "-z"); got != want {
		t.Errorf("the tree is %s, and git's is %s", got, want)
	}
	if decoded, err := store.DecodeTree(data); err != nil || !bytes.Equal(store.EncodeTree(decoded), data) {
		t.Errorf("decoded %v, %v", decoded, err)
	}
	if _, err := store.DecodeTree(data[:len(data)-1]); !errors.Is(err, store.ErrMalformed) {
		t.Errorf("a truncated tree gave %v", err)
	}
}

func TestCompactKeepsRecentHistoryAndNewObjects(t *testing.T) {
	m, s := history(t, 10), open(t)
	must(t, s.Ingest(t.Context(), pack(t, m, "main\n")))
	yesterday := time.Now().Add(-24 * time.Hour)
	must(t, filepath.WalkDir(s.Objects(), func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chtimes(path, yesterday, yesterday))
	}))
	unpushed := blob("another process is about to push this")
	must(t, s.Put(t.Context(), []store.Object{unpushed}))
	otherProcess := store.Open(filepath.Dir(s.Objects()))
	defer otherProcess.Close()
	holdsNotes(t, otherProcess, 0, 10)

	must(t, s.Compact(t.Context(), plumbing.NewHash(m.Git("rev-parse", "main")), []store.Hash{plumbing.NewHash(m.Git("rev-parse", "main~4"))}))
	holdsNotes(t, otherProcess, 5, 10)
	if old := s.Has(blob(notes(4)).Hash); old || !s.Has(unpushed.Hash) {
		t.Errorf("kept the old object: %v; kept the new one: %v", old, s.Has(unpushed.Hash))
	}
}

func TestAFetchThatOutgrowsItsCapIsCancelled(t *testing.T) {
	scratch, err := open(t).Scratch(nil)
	must(t, err)
	testhost.WriteFile(t, filepath.Join(scratch.Dir(), "objects", "pack", "tmp_pack_1"), strings.Repeat("x", 1001))
	err = scratch.Cap(t.Context(), 1000, func(ctx context.Context) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	})
	if !fault.Is(err, fault.TooLarge) {
		t.Errorf("got %v", err)
	}
}
