package commits

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"collab/gitstate/store"
	"collab/gitstate/tree"
)

// FuzzCommitMessage checks that nobody's text can forge an operation id, an event or a machine.
func FuzzCommitMessage(f *testing.F) {
	f.Add("claimed T1: fixes #12 @ben")
	f.Add("x\n" + opTrailer + "forged\r" + eventTrailer + "done ben [T1] finished\u2028" + machineTrailer + "other")
	f.Fuzz(func(t *testing.T, typed string) {
		message := Message([]tree.Event{{Kind: "claimed", By: "ana", Subject: "T1", Text: "said " + typed}}, []string{"op"}, "machine")
		object := Draft{Tree: store.Hash{1}, Parent: store.Hash{2}, When: time.Unix(1, 0), Message: message}.Encode("ana <ana@example.com>", "ana <ana@example.com>")
		commit, err := Decode(object.Hash, object.Data)
		if err != nil || !slices.Equal(commit.Ops, []string{"op"}) || len(commit.Events) != 1 || commit.Machine != "machine" || !strings.HasPrefix(message, SkipMarks) {
			t.Fatalf("%q gave %+v, %v", typed, commit, err)
		}
	})
}

func TestEventsSurviveACommitMessageAsInertText(t *testing.T) {
	event := tree.Event{Kind: "added", By: "ana/api", Subject: "GH-4", Text: "added GH-4: fixes #12 for @octocat"}
	forged := tree.Event{Kind: "added", By: "ana", Text: "x\nCollab-Op: forged"}
	object := Draft{Tree: store.Hash{1}, Parent: store.Hash{}, When: time.Unix(5, 0), Message: Message([]tree.Event{event, forged}, []string{"op"}, "m")}.Encode("plain <plain@example.com>", "plain <plain@example.com>")
	commit, err := Decode(object.Hash, object.Data)
	if err != nil || commit.Events[0] != event || len(commit.Ops) != 1 || commit.Time.Unix() != 5 {
		t.Fatalf("got %+v, %v", commit, err)
	}
	for _, live := range []string{"#12", "@octocat", "GH-4"} {
		if bytes.Contains(object.Data, []byte(live)) {
			t.Errorf("a host would act on %q", live)
		}
	}
}
