package landings

import "testing"

func TestHostConventions(t *testing.T) {
	link := func(repository, fork string) string {
		return PullRequest{Repository: repository, Fork: fork, Base: "dev", Branch: "a/b#1", Title: "A & B"}.Link()
	}
	for _, c := range []struct{ got, want string }{
		{Closing("GH-12", "See #12; fixes #123"), "Closes #12"},
		{Closing("gh-12", "Fixes: #12."), ""},
		{Closing("GH-12a", ""), ""},
		{Closing("T12", ""), ""},
		{link("github.com/t/app", ""), "https://github.com/t/app/compare/dev...a/b%231?expand=1&title=A+%26+B"},
		{link("github.com/t/app", "github.com/ben/app"), "https://github.com/t/app/compare/dev...ben:a/b%231?expand=1&title=A+%26+B"},
		{link("bitbucket.org/t/app", ""), "https://bitbucket.org/t/app/pull-requests/new?dest=dev&source=a%2Fb%231"},
		{link("git.example.com/t/app", ""), ""},
		{LinkIn([]string{"Rules: https://h/rules", "Visit:", "https://h/t/app/-/merge_requests/3"}), "https://h/t/app/-/merge_requests/3"},
		{LinkIn([]string{"javascript:/pull", "https://me:secret@h/pull/1"}), ""},
		{SubmoduleAddress("https://h/t/app.git/", "../lib.git"), "https://h/t/lib.git"},
		{SubmoduleAddress("git@h:t/app.git", "../../u/lib"), "git@h:u/lib"},
		{SubmoduleAddress("/srv/app", "./lib"), "/srv/app/lib"},
		{SubmoduleAddress("/srv/app", "git@h:lib"), "git@h:lib"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
