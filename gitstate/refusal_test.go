package gitstate

import (
	"strings"
	"testing"
)

func TestARefusalNamesTheNextStepForItsCause(t *testing.T) {
	const github = "error: GH013: Repository rule violations found for refs/heads/collab-state. - Commits must have verified signatures."
	for _, c := range []struct {
		words string
		as    CommitAs
		hint  string
	}{
		{github, "", "commit_as signed"},
		{github, AsUser, "commit_as signed"},
		{github, AsUserSigned, "public key"},
		{"GitLab: Commit must be signed with a GPG key", AsCollab, "commit_as signed"},
		{"Gitea: branch collab-state is protected from unverified commit 1a2b", "", "commit_as signed"},
		{"GitLab: Author 'ana@collab.invalid' is not a member of team", "", "commit_as me"},
		{"GitLab: Committer's email 'ana@collab.invalid' does not follow the pattern '@example.com$'", "", "commit_as me"},
		{"GitLab: You cannot push commits for 'ana@collab.invalid'. You can only push commits that were committed with one of your own verified emails.", "", "commit_as me"},
		{"GitLab: Committer email 'ana@example.com' is not verified.", AsUserSigned, "commit_email"},
		{"error: GH007: Your push would publish a private email address.", AsUser, "commit_email"},
		{"GitLab: Commit message does not follow the pattern 'Signed-off-by'", "", ""},
		{"GH006: Protected branch update failed for refs/heads/author.", "", ""},
		{"You are not authorized, or not signed in", "", ""},
	} {
		if hint := (Identity{As: c.as}).hint(Wanted(c.words)); !strings.Contains(hint, c.hint) || (hint == "") != (c.hint == "") {
			t.Errorf("%q as %q gives %q", c.words, c.as, hint)
		}
	}
}
