package local

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhoGetsWhichSlot(t *testing.T) {
	main := git.Repo{Common: "/app/.git", GitDir: "/app/.git"}
	tree := git.Repo{Common: main.Common, GitDir: filepath.Join(main.Common, "worktrees", "api")}
	bound := git.Repo{Common: main.Common, GitDir: filepath.Join(main.Common, "worktrees", "t1")}
	clone, now := Clone{Dir: t.TempDir()}, time.Now()
	clone.TakeSlot(User{Repo: main}, now)
	must(t, clone.BindWorktree("main", bound.GitDir))
	for _, step := range []struct {
		name string
		user User
		want string
	}{
		{"a client", User{Repo: main, PID: os.Getpid()}, "main"},
		{"a shell beside it", User{Repo: main}, "main"},
		{"a second client", User{Repo: main, PID: os.Getppid()}, "main#2"},
		{"the first, in a worktree", User{Repo: tree, PID: os.Getpid()}, "main"},
		{"a shell in that worktree", User{Repo: tree}, "tree:api"},
		{"a shell in a bound worktree", User{Repo: bound}, "main"},
		{"COLLAB_AGENT", User{Repo: main, PID: os.Getpid(), Agent: "ci"}, "env:ci"},
	} {
		if got := clone.TakeSlot(step.user, now).Key; got != step.want {
			t.Errorf("%s: got %s, want %s", step.name, got, step.want)
		}
	}
	if got := clone.Slots().Live(now.Add(ShellLiveness)); !slices.Equal(got, []string{"main", "main#2", "env:ci"}) {
		t.Errorf("hours later, only running clients should be live: %v", got)
	}
}

func TestSettingsAreStoredAndADamagedFileIsKept(t *testing.T) {
	clone, setting := Clone{Dir: t.TempDir()}, Setting{Key: "daemon", Choices: []string{"on", "off"}}
	for typed, want := range map[string]string{"OFF": "off", "": ""} {
		value, err := setting.Parse(typed)
		must(t, err)
		must(t, clone.SetSetting(setting.Key, value))
		if got, set := clone.Settings()[setting.Key]; got != want || set != (want != "") {
			t.Errorf("%q is stored as %q", typed, got)
		}
	}
	if _, err := setting.Parse("maybe"); !fault.Is(err, fault.Invalid) {
		t.Errorf("a value that is no choice gives %v", err)
	}
	must(t, disk.Write(clone.settingsPath(), []byte("{")))
	if err := clone.SetSetting(setting.Key, "on"); !fault.Is(err, fault.Invalid) {
		t.Errorf("writing over a damaged file gives %v", err)
	}
}

// releasedItem is what the first release queued for `collab leave` while offline.
const releasedItem = `{"id":"n5vupxsd3g5sp6blmied","base":"76f936210746982dbe12fa7a29c67a5ab338bcc0","op":"leave.agent","input":{},` +
	`"session":"31a490b7e0ee","me":{"Agent":"","Clone":"plgwvuvn2h","Handle":"ana","Seat":{"Handle":"ana","Clone":"plgwvuvn2h",` +
	`"Key":"env:api","Name":"api","Nth":1},"ByModel":false},"at":"2027-01-02T13:05:34Z"}`

func TestAnItemOfTheFirstReleaseIsReadWholeAndKeepsItsPlace(t *testing.T) {
	box := Clone{Dir: t.TempDir()}.Outbox()
	must(t, disk.Write(filepath.Join(box.dir, "000000001-n5vupxsd3g5sp6blmied.item"), []byte(releasedItem)))
	for range 2 {
		must(t, box.Add(Item{ID: "later", Op: "send"}))
	}
	items := box.Waiting()
	if len(items) != 2 || items[1].ID != "later" {
		t.Fatalf("got %+v", items)
	}
	got, err := json.Marshal(items[0])
	if want := bytes.Replace([]byte(releasedItem), []byte("leave.agent"), []byte("leave agent"), 1); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %s, %v", got, err)
	}
}
