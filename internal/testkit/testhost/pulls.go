package testhost

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const giteaRepository = "/repos/" + giteaUser + "/app"

// Fork makes a user who may only read the team's repository, and their fork of it. It returns the
// fork's address and their token.
func (g *Gitea) Fork(user string) (url, token string) {
	g.tb.Helper()
	g.post("/admin/users", fmt.Sprintf(`{"username":%q,"email":"%[1]s@example.com","password":%q,"must_change_password":false}`, user, giteaPassword), &struct{}{})
	g.Allow(user, "read")
	theirs := *g
	theirs.user = user
	theirs.post(giteaRepository+"/forks", "{}", &struct{}{})
	return g.url + "/" + user + "/" + Repo, theirs.token("write")
}

// Allow gives a user "read" or "write" access to the team's repository.
func (g *Gitea) Allow(user, access string) {
	g.tb.Helper()
	if status, said := g.send(http.MethodPut, giteaRepository+"/collaborators/"+user, fmt.Sprintf(`{"permission":%q}`, access)); status != http.StatusNoContent {
		g.tb.Fatalf("adding %s: %d: %s", user, status, said)
	}
}

// OpenPull opens a pull request into main, and returns its number. head is "branch" or "user:branch".
func (g *Gitea) OpenPull(head string) int {
	g.tb.Helper()
	var pull struct{ Number int }
	g.post(giteaRepository+"/pulls", fmt.Sprintf(`{"base":"main","head":%q,"title":"A change"}`, head), &pull)
	return pull.Number
}

// Squash merges a pull request whose tip is head, under a message of the host's own.
func (g *Gitea) Squash(tb testing.TB, number int, head string, deleteBranch bool) {
	tb.Helper()
	body := fmt.Sprintf(`{"Do":"squash","MergeTitleField":"Reworded","MergeMessageField":"Nothing of the old message.","head_commit_id":%q,"delete_branch_after_merge":%v}`, head, deleteBranch)
	// Gitea refuses until it has worked out, in the background, that the request can be merged.
	Eventually(tb, "Gitea merges the pull request", func() bool {
		if _, said := g.send(http.MethodGet, fmt.Sprint(giteaRepository, "/git/refs/pull/", number, "/head"), ""); !strings.Contains(string(said), head) {
			return false
		}
		status, _ := g.send(http.MethodPost, fmt.Sprint(giteaRepository, "/pulls/", number, "/merge"), body)
		return status == http.StatusOK
	})
}
