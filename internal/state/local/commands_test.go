package local

import (
	"testing"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	recovery "collab/recover"
)

func TestOnlyWhatWasApprovedOnThisCloneRuns(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("COLLAB_HOME", "")
	clone := Open(git.Repo{Common: t.TempDir()}, false)
	const refused = "(refused)"
	expect := func(step string, c Clone, kind CommandKind, proposed, want string) {
		t.Helper()
		got, err := c.Command(kind, proposed)
		if fault.Is(err, fault.Untrusted) {
			got = refused
		}
		if got != want {
			t.Errorf("%s: got %q (%v), want %q", step, got, err, want)
		}
	}
	expect("nothing set", clone, Verify, "", "")
	expect("a proposal", clone, Verify, "a", refused)

	must(t, disk.WriteJSON(clone.settingsPath(), Settings{"verify": "old"}))
	expect("set by the first release", clone, Verify, "a", "old")
	clone.PinCommands()
	expect("and pinned", clone, Verify, "a", "old")
	must(t, disk.WriteJSON(clone.settingsPath(), Settings{"verify": "other"}))
	expect("written into the file", clone, Verify, "", refused)

	must(t, clone.SetSetting("verify", ""))
	must(t, clone.Approve(Choice{Kind: Verify, Command: "a", Team: true}))
	expect("approved", clone, Verify, "a", "a")
	expect("another text", clone, Verify, "a ", refused)
	expect("another kind", clone, Setup, "a", refused)
	expect("another clone", Open(git.Repo{Common: t.TempDir()}, false), Verify, "a", refused)
	must(t, clone.Markers.Join(&recovery.Participant{Session: "s", Handle: "ana", Clone: "new", Remote: "origin", Branch: "b", URL: "u"}, func() error { return nil }))
	expect("a new clone in the folder", clone, Verify, "a", refused)
}
