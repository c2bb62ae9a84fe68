package session

import (
	"slices"
	"strings"
	"testing"

	"collab/gitstate/tree"
)

func TestASessionLivesOnlyAtItsHome(t *testing.T) {
	home := Place{"git@github.com:team/app.git", DefaultBranch}
	record := Session{Code: home.Code()}
	record.AddAlias(Place{"work:team/app", DefaultBranch}, false)
	for _, c := range []struct {
		name         string
		place        Place
		lives, names bool
	}{
		{"where it started", home, true, true},
		{"another protocol", Place{"https://github.com/Team/app", DefaultBranch}, true, true},
		{"a confirmed alias", Place{"git@work:team/app.git", DefaultBranch}, true, false},
		{"a fork", Place{"git@github.com:ben/app.git", DefaultBranch}, false, false},
		{"a fork through the alias", Place{"work:ben/app", DefaultBranch}, false, false},
		{"a copy of the branch", Place{home.Address, "backup"}, false, false},
	} {
		if lives, names := record.LivesAt(c.place), record.LacksHome(c.place); lives != c.lives || names != c.names {
			t.Errorf("%s: lives there %v, may be named the home %v", c.name, lives, names)
		}
	}
}

func TestTheCodeConfirmsOnlyWhereThereIsNoAddress(t *testing.T) {
	record := Session{Code: "0123456789ab"}
	if !record.IsCalled(record.Code, DefaultBranch) || record.IsCalled("", DefaultBranch) {
		t.Error("without an address, the code and nothing else names the home")
	}
	record.Home = "https://example.com/team/app.git"
	if record.IsCalled(record.Code, DefaultBranch) || !record.IsCalled("git@example.com:team/app", DefaultBranch) {
		t.Error("with an address, only that names the home")
	}
}

func TestAHomeThatIsNoAddressIsNeverSuggested(t *testing.T) {
	for _, home := range []string{"ext::sh -c evil", "--upload-pack=evil", "host:app\nevil"} {
		refusal := (&Session{Code: "0123456789ab", Home: home}).NotHome(Place{"host:fork", DefaultBranch})
		if strings.Contains(refusal.Message+refusal.Hint, "evil") {
			t.Errorf("%q: %s %s", home, refusal.Message, refusal.Hint)
		}
	}
}

func TestVercelRootsReplaceNothingOnTheBranch(t *testing.T) {
	tx := tree.NewTx()
	tx.Put(File, []byte("format: 1\n"))
	tx.Put("own/vercel.json", []byte("{}"))
	StopDeploys(tx, VercelRoots(slices.Values([]string{
		"package.json", "apps/web/package.json", "a/b/c/package.json", "a/b/d/vercel.json", "node_modules/x/package.json",
		"own/package.json", File + "/package.json", `back\slash/package.json`,
	})))
	var files []string
	tx.Walk(func(path string, _ []byte) { files = append(files, path) })
	want := []string{"a/b/d/vercel.json", "apps/web/vercel.json", "own/vercel.json", File, "vercel.json"}
	if own, _ := tx.Read("own/vercel.json"); !slices.Equal(files, want) || string(own) != "{}" || tx.Err() != nil {
		t.Errorf("files %q, own %s, error %v", files, own, tx.Err())
	}
}
