package membership

import (
	"path/filepath"
	"testing"

	"collab/gitstate/git"
	"collab/internal/runtime/ops"
	"collab/internal/testkit/testhost"
)

func TestStartUsesTheUsersIdentityOnlyOnceTheyAgree(t *testing.T) {
	team := testhost.NewPathTeam(t)
	testhost.WriteFile(t, filepath.Join(team.Origin, "hooks", "pre-receive"),
		"#!/bin/sh\nread old new ref\ngit log -1 --format=%ae $new | grep -q @example.com || { echo 'Unknown author'; exit 1; }\n")
	ana := team.Machine("ana")
	ana.Adopt()
	repo, err := git.Discover(t.Context(), ana.Dir)
	if err != nil {
		t.Fatal(err)
	}
	client := ops.Open(ops.Options{Repo: repo, Features: []ops.Feature{Feature()}}).Client(ops.Caller{Repo: repo, Dir: ana.Dir})
	defer client.Service.Close()
	for _, agrees := range []bool{false, true} {
		client.Confirm = func(string) bool { return agrees }
		_, err := ops.Do(t.Context(), client, Start, StartRequest{})
		if setting := client.Service.Local.Settings()["commit_as"]; (err == nil) != agrees || (setting == "me") != agrees {
			t.Errorf("with the answer %v, commit_as is %q and start gives %v", agrees, setting, err)
		}
	}
}
