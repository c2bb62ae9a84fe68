package systemtest

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"collab/brainstorm"
	"collab/claims"
	"collab/flags"
	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/landings"
	"collab/internal/domain/mail"
	"collab/internal/domain/presence"
	"collab/internal/domain/session"
	"collab/internal/leaf/lease"
	"collab/internal/testkit/testhost"
)

// testdata/format-1 was written by collab and is never regenerated: it stands for the sessions
// that are out there. A new format gets a folder of its own.
func storedSession() string { return filepath.Join(testhost.ProjectRoot(), "testdata", "format-1") }

var storedAt = lease.Now{Time: time.Date(2027, 1, 2, 9, 45, 0, 0, time.UTC), Clock: lease.HostClock}

const storedCommit = `[CF-Pages-Skip] [skip ci] ben/api sent question M11 to ana

Collab-Event: claimed ben [T3] claimed T3: Export scores as CSV
Collab-Op: jbbssm3s774p7egq6m7w
Collab-Machine: 5ebjtqg2xw
`

func say(values ...any) string { return strings.TrimSpace(fmt.Sprintln(values...)) }

// kinds says, for each kind of file, something that only reading it can tell.
var kinds = []struct {
	glob string
	read func(*tree.View) string
	want string
}{
	{"session.yaml", func(v *tree.View) string {
		s, _, _ := session.Read(v)
		return say(s.Format, s.Code, s.Lease, s.Deadline.Day())
	}, "1 1d16aa867e37 10m0s 3"},
	{"people/*.yaml", func(v *tree.View) string { return say(presence.Read(v).Person("ben").Fingerprints) }, "[f871a76fb7]"},
	{"agents/**/*.yaml", func(v *tree.View) string {
		a := presence.Read(v).Agent("ben/api")
		return say(a.Role, a.Model, a.Activity.BlockedOn, a.Around(storedAt))
	}, "tester haiku ana true"},
	{"roles/*.md", func(v *tree.View) string {
		roles, _ := presence.Roles(v)
		return say(strings.Contains(say(roles), "Own the look of every page."))
	}, "true"},
	{"tasks/*/*.yaml", func(v *tree.View) string {
		board := claims.Read(v, storedAt)
		task := board.Find("proj-42")
		return say(board.State(task), task.Rework, task.Notes[0].Text, board.Find("T4").After, board.Find("T5").Status, board.Find("T6").Status)
	}, "ready [F1] See the result [PROJ-42] cancelled failed"},
	{"claims/*.yaml", func(v *tree.View) string {
		c := claims.All(v)[0]
		return say(c.Task, c.Holder, c.Generation, c.Standing(storedAt))
	}, "T1 ben 3 live"},
	{"reservations/**/*.yaml", func(v *tree.View) string {
		held := claims.Reserved(v)
		return say(held.Covering("docs/a.md").Holder, held.Covering("api/a.go").Task)
	}, "ana T4"},
	{"flags/*/*.yaml", func(v *tree.View) string {
		flag := flags.Load(v).On("PROJ-42")[0]
		return say(flag.Status, flag.Decision, flag.History[0].Previous, flag.Awaiting, flags.Load(v).On("T4")[0].AcknowledgedBy)
	}, "overridden Use SQLite Use Postgres [T4] ana"},
	{"messages/*/*/*.yaml", func(v *tree.View) string {
		reply := inbox.Get(v, 9)
		return say(inbox.Last(v), reply.ReplyTo, reply.Text, inbox.Get(v, 7).Room)
	}, "12 M8 8080 design"},
	{"questions/*/*/*.yaml", func(v *tree.View) string { return say(inbox.Pending(v, 8), inbox.Pending(v, 11)) }, "false true"},
	{"receipts/*/*.yaml", func(v *tree.View) string { return say(inbox.AckedBy(v, 1), inbox.AckedBy(v, 8)) }, "[ben] [ana]"},
	{"brainstorm/inputs-*.md", func(v *tree.View) string {
		// Only the last idea is in no task, provided that ids are still derived as they were.
		pending := brainstorm.Open(v, claims.Read(v, storedAt)).Pending
		return say(len(pending), pending[0].Text)
	}, "1 A mascot"},
	{"brainstorm/rounds/*.yaml", func(v *tree.View) string { return say(brainstorm.Open(v, claims.Read(v, storedAt)).Last()) }, "1 ana"},
	{"brainstorm/lease.yaml", func(v *tree.View) string { return brainstorm.Holding(v, storedAt).Holder }, "ben"},
	{"checkpoints/*.yaml", func(v *tree.View) string {
		return say(landings.Collisions(v)[0].Files, landings.CheckpointOf(v, "T2").By)
	}, "[README.md] ana"},
	{"landings/*.yaml", func(v *tree.View) string { return say(landings.Open(v, "T2")[0].Stage) }, "interrupted"},
	{"workers/*/pending/*.yaml", func(v *tree.View) string { return say(mail.Waiting(v, "ana")[0].Question) }, "May the old table be dropped?"},
	{"workers/*/cursor.yaml", func(v *tree.View) string {
		// A batch that is not past the stored cursor changes nothing.
		tx := v.Fork()
		return say(mail.Post(tx, storedAt.Time, "ana", mail.Batch{Cursor: 10}, nil), tx.Version("") == v.Version(""))
	}, "<nil> true"},
}

// forPeople are written for the host's web page and for its deploys, and never read back.
const forPeople = "{README.md,vercel.json,brainstorm/consolidated.md}"

func TestFormat1IsReadWhole(t *testing.T) {
	tx, files := tree.NewTx(), os.DirFS(storedSession())
	paths, err := doublestar.Glob(files, "**", doublestar.WithFilesOnly())
	check(t, err)
	for _, path := range paths {
		data, err := fs.ReadFile(files, path)
		check(t, err)
		tx.Put(path, data)
		known := doublestar.MatchUnvalidated(forPeople, path)
		for _, kind := range kinds {
			known = known || doublestar.MatchUnvalidated(kind.glob, path)
		}
		if !known {
			t.Errorf("nothing reads %s", path)
		}
	}
	v := &tx.View
	for _, kind := range kinds {
		t.Run(kind.glob, func(t *testing.T) {
			if got := kind.read(v); got != kind.want {
				t.Errorf("got %q, want %q", got, kind.want)
			}
		})
	}
	understood[presence.Person](t, v, "people")
	understood[presence.Agent](t, v, "agents")
	understood[claims.Task](t, v, "tasks")
	understood[claims.Claim](t, v, "claims")
	understood[flags.Flag](t, v, "flags")
	understood[inbox.Message](t, v, "messages")
	understood[landings.Checkpoint](t, v, "checkpoints")
	understood[landings.Landing](t, v, "landings")
}

// understood fails for a field that is only carried along, as it would be after a rename.
func understood[T any](t *testing.T, v *tree.View, dir string) {
	t.Helper()
	for _, record := range tree.LoadAll[T](v, dir) {
		if record.Err != nil {
			t.Errorf("%s: %v", record.Path, record.Err)
		} else if unknown := reflect.ValueOf(*record.Value).FieldByName("Unknown").MapKeys(); len(unknown) > 0 {
			t.Errorf("%s has fields that are no longer read: %v", record.Path, unknown)
		}
	}
}

func TestAFormat1SessionCanBeCarriedOn(t *testing.T) {
	team := testhost.NewTeam(t)
	team.Host.SetClock(func() time.Time { return storedAt.Time })
	cy := team.Machine("cy").With("COLLAB_NO_DAEMON=1")
	stored := cy.With("GIT_INDEX_FILE="+filepath.Join(cy.Home, "index"), "GIT_WORK_TREE="+storedSession())
	stored.Git("add", "--all", "--force", storedSession())
	cy.Git("push", "origin", cy.Stdin(storedCommit).Git("commit-tree", stored.Git("write-tree"))+":"+stateRef)

	// It was stored at another address, so this is a move.
	stamped, err := os.ReadFile(filepath.Join(storedSession(), session.File))
	check(t, err)
	record, err := tree.Decode[session.Session](session.File, stamped)
	check(t, err)
	cy.Collab("join", "--same-as", record.Code)

	if status := try(cy, "status"); len(status.Claims) != 4 || len(status.Broken) > 0 {
		t.Errorf("status: %+v", status)
	}
	for _, args := range [][]string{{"task", "list"}, {"task", "show", "T1"}, {"flags"}, {"brainstorm", "show"}, {"reservations"}, {"thread", "M8"}} {
		if out := cy.Collab(append(args, "--json")...); !json.Valid([]byte(out)) || strings.Contains(out, `"reason"`) {
			t.Errorf("%q set something aside: %s", args, out)
		}
	}
	if log := cy.Collab("log"); !strings.Contains(log, "claimed T3: Export scores as CSV") {
		t.Errorf("log: %s", log)
	}
	if got := try(cy, "claim", "T1", "--steal"); got.Generation != 4 {
		t.Errorf("the generation after 3: %+v", got)
	}
	var added struct{ ID string }
	cy.JSON(&added, "task", "add", "One more")
	if added.ID != "T7" {
		t.Errorf("the task after T6 is %s", added.ID)
	}
}
