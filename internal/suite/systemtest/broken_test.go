package systemtest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

// memoryCap is the most data memory, in KiB, that collab and the git it starts may map.
const memoryCap = 512 << 10

// A scene is a session with three tasks, on whose branch a teammate uses plain git.
type scene struct {
	t    *testing.T
	team *testhost.Team
	ana  *testhost.Machine
	// plain runs git in the remote itself.
	plain *testhost.Machine
}

func newScene(t *testing.T) scene {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the limits on memory and files are Linux's")
	}
	team := testhost.NewTeam(t)
	ana := member(team, "ana", mode{})
	addTasks(ana, 3)
	return scene{t, team, ana, ana.In(team.Origin)}
}

// limited runs collab under the memory cap and any further ulimit commands.
func (s scene) limited(limits string, args ...string) (answer, testhost.Result) {
	script := fmt.Sprintf(`ulimit -d %d; %s exec collab "$@" --json`, memoryCap, limits)
	result := s.ana.Run("sh", append([]string{"-c", script, "sh"}, args...)...)
	return decode(result), result
}

func (s scene) must(args ...string) answer {
	s.t.Helper()
	got, result := s.limited("", args...)
	if result.Exit != 0 {
		s.t.Fatalf("%.600s", result)
	}
	if strings.Contains(result.Stdout+result.Stderr, "\x1b") {
		s.t.Errorf("%q printed a raw escape", args)
	}
	return got
}

func (s scene) blob(content string) string {
	return s.plain.Stdin(content).Git("hash-object", "-w", "--stdin")
}

// An entry is a line of a tree, which may be one that git's own index would refuse.
type entry struct{ mode, hash, name string }

func (s scene) file(name, content string) entry { return entry{"100644", s.blob(content), name} }

func (s scene) folder(name string, entries ...entry) entry {
	kinds := map[string]string{"040000": "tree", "160000": "commit", "100644": "blob", "120000": "blob"}
	var listing strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&listing, "%s %s %s\t%s\x00", e.mode, kinds[e.mode], e.hash, e.name)
	}
	return entry{"040000", s.plain.Stdin(listing.String()).Git("mktree", "-z", "--missing"), name}
}

// with is the branch's folder dir, with more entries.
func (s scene) with(dir string, added ...entry) entry {
	listing := s.plain.Run("git", "ls-tree", "-z", stateRef+":"+dir).Stdout
	for line := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		head, name, found := strings.Cut(line, "\t")
		if found && !slices.ContainsFunc(added, func(e entry) bool { return e.name == name }) {
			fields := strings.Fields(head)
			added = append(added, entry{fields[0], fields[2], name})
		}
	}
	return s.folder(filepath.Base(dir), added...)
}

func (s scene) commit(message string, added ...entry) {
	s.plain.Git("update-ref", stateRef, s.plain.Stdin(message).Git("commit-tree", "-p", stateRef, s.with("", added...).hash))
}

func aliasBomb() string {
	var bomb strings.Builder
	bomb.WriteString("title: Bomb\na0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for i := 1; i < 40; i++ {
		fmt.Fprintf(&bomb, "a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return bomb.String()
}

func TestBrokenRecordsAreNamedAndStopNobody(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	outside := filepath.Join(s.ana.Home, "private.yaml")
	s.ana.WriteFile(outside, "title: Not for the branch\n")
	tasks := []entry{
		s.file("T10.yaml", "title: "+strings.Repeat("x", 2<<20)),
		s.file("T11.yaml", strings.Repeat("x", 64<<20)),
		s.file("T12.yaml", aliasBomb()),
		s.file("T13.yaml", "title: "+strings.Repeat("[", 500_000)),
		s.file("T14.yaml", "<<<<<<< HEAD\ntitle: a\n=======\ntitle: b\n>>>>>>> theirs\n"),
		s.file("T15.yaml", "\xff\xfe\x00\x00"),
		s.file("T16.yaml", "id: ../../session\ntitle: Escape\n"),
		s.file("T\x1b[2J\n.yaml", "title: Odd\n"),
		{"120000", s.blob(outside), "T17.yaml"},
		{"160000", strings.Repeat("1", 40), "T18.yaml"},
	}
	odd := []entry{s.folder("..", s.file("escaped", "x")), s.folder(".git", s.file("config", "x")), s.file(`a\b: c`, "x"), s.file("\xff", "x")}
	s.commit("Edit by hand", append(odd,
		s.with("tasks", s.with("tasks/000", tasks...)),
		s.folder("claims", s.file("T1.yaml", "holder: [")),
		entry{"120000", s.blob(s.ana.Home), "messages"},
	)...)

	var named []string
	for _, broken := range s.must("status").Broken {
		named = append(named, filepath.Base(broken.Path))
	}
	for _, task := range append(tasks, entry{name: "T1.yaml"}) {
		if !slices.Contains(named, task.name) {
			t.Errorf("%q is not among the broken records %q", task.name, named)
		}
	}
	if human := s.ana.Collab("status"); strings.Contains(human, "\x1b") || strings.Contains(human, "Not for the branch") {
		t.Errorf("status printed %q", human)
	}
	if got, result := s.limited("", "claim", "T1"); got.Error.Code == "" || !strings.Contains(got.Error.Message, "T1") {
		t.Errorf("an unreadable claim is not a free task: %v", result)
	}
	if got := s.must("next"); got.Task != "T2" {
		t.Errorf("next took %s", got.Task)
	}
	s.must("done", "T2")
	s.must("send", "all", "Still here")

	kept := s.team.Git("ls-tree", "-r", "-t", "-z", stateRef)
	for _, e := range slices.Concat(tasks, odd) {
		if !strings.Contains(kept, e.hash+"\t"+e.name+"\x00") && !strings.Contains(kept, e.hash+"\ttasks/000/"+e.name+"\x00") {
			t.Errorf("%q did not survive the team's writes", e.name)
		}
	}
	check(t, filepath.WalkDir(s.ana.Home, func(path string, found os.DirEntry, err error) error {
		if err == nil && (found.Name() == "escaped" || strings.HasPrefix(found.Name(), "M1")) {
			t.Errorf("the branch made %s", path)
		}
		return err
	}))
}

// Each of these is a small push that would take gigabytes to read. It is refused by name, and
// one plain commit that takes it away lets the team go on.
func TestABranchThatIsTooLargeToReadIsRefusedAndCanBeMended(t *testing.T) {
	t.Parallel()
	many := func(count int, e entry, pattern string) (entries []entry) {
		for i := range count {
			entries = append(entries, entry{e.mode, e.hash, fmt.Sprintf(pattern, 100+i)})
		}
		return entries
	}
	for name, spoil := range map[string]func(scene){
		"one folder a trillion times": func(s scene) {
			level := s.folder("", many(1000, s.file("", "title: x\n"), "T%d.yaml")...)
			for range 3 {
				level = s.folder("tasks", many(1000, level, "%d")...)
			}
			s.commit("Copy", level)
		},
		"one large record under many names": func(s scene) {
			record := s.file("", "title: x\nbody: "+strings.Repeat("x", 1<<20-100))
			s.commit("Copy", s.folder("tasks", s.folder("000", many(10_000, record, "T%d.yaml")...)))
		},
		"a huge commit message": func(s scene) { s.commit(strings.Repeat("x", 8<<20)) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.must("claim", "T1")
			sound := s.team.Git("rev-parse", stateRef+"^{tree}")
			spoil(s)
			got, result := s.limited("", "status")
			if result.Exit != 0 && (got.Error.Code != fault.BrokenRecord && got.Error.Code != fault.TooLarge || got.Error.Hint == "") {
				t.Errorf("%.600s", result)
			}
			s.plain.Git("update-ref", stateRef, s.plain.Git("commit-tree", "-m", "Revert", "-p", stateRef, sound))
			s.must("done", "T1")
		})
	}
}

// No file may grow, which fails the same writes as a full disk does, and needs no mount.
const fullDisk = `trap '' XFSZ; ulimit -f 0;`

func TestAFullDiskRefusesWritesAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.must("claim", "T1")
	before := s.team.Git("rev-parse", stateRef)
	for _, args := range [][]string{{"claim", "T2"}, {"done", "T1"}, {"send", "all", "Hello"}} {
		if got, result := s.limited(fullDisk, args...); got.Error.Code != fault.LocalDisk || got.Error.Hint == "" {
			t.Errorf("%v", result)
		}
	}
	if after := s.team.Git("rev-parse", stateRef); after != before {
		t.Error("a refused write reached the remote")
	}
	member(s.team, "ben", mode{}).Collab("claim", "T3")
	if got, result := s.limited(fullDisk, "claims"); len(got.Claims) != 1 || !got.Stale {
		t.Errorf("with no room for the news, the last state is shown as stale: %v", result)
	}
	if got := s.must("claims"); len(got.Claims) != 2 || got.Stale {
		t.Errorf("once there is room: %+v", got)
	}
	s.must("done", "T1")
	if sent := events(s.team, "message"); sent != 0 {
		t.Errorf("%d refused messages were sent after all", sent)
	}
}
