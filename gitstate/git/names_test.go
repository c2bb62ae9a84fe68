package git

import "testing"

func TestAGitThatBreaksOffGivesNoEntries(t *testing.T) {
	command := Command{Dir: t.TempDir(), Args: []string{"-c", `alias.half=!printf ' M whole\0 M'; exit 1`, "half"}}
	if names, err := command.names(t.Context()); err == nil || len(names) > 0 {
		t.Errorf("got %q, %v", names, err)
	}
}
