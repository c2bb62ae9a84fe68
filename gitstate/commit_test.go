package gitstate

import (
	"slices"
	"strings"
	"testing"
	"time"

	"collab/gitstate/store"
)

// FuzzCommitMessage checks that nobody's text can forge an operation id, an event or a machine.
func FuzzCommitMessage(f *testing.F) {
	f.Add("claimed T1: fixes #12 @ben")
	f.Add("x\n" + opTrailer + "forged\r" + eventTrailer + "done ben [T1] finished\u2028" + machineTrailer + "other")
	f.Fuzz(func(t *testing.T, typed string) {
		message := commitMessage([]Event{{Kind: "claimed", By: "ana", Subject: "T1", Text: "said " + typed}}, []string{"op"}, "machine")
		object := encodeCommit(store.Hash{1}, store.Hash{2}, "ana <ana@example.com>", "ana <ana@example.com>", time.Unix(1, 0), message)
		commit, err := decodeCommit(object.Hash, object.Data)
		if err != nil || !slices.Equal(commit.Ops, []string{"op"}) || len(commit.Events) != 1 || commit.Machine != "machine" || !strings.HasPrefix(message, SkipMarks) {
			t.Fatalf("%q gave %+v, %v", typed, commit, err)
		}
	})
}
