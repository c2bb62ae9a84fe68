package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"collab/internal/leaf/backoff"
	"collab/internal/leaf/disk"
	"collab/internal/testkit/testhost"
)

const clockFile = "clock"

// world is what one script plays in. testdata/script/README.md describes its commands.
type world struct {
	*testscript.TestScript
	tb       testing.TB
	team     *testhost.Team
	machines map[string]*machine
	current  *machine
	passed   atomic.Int64
}

type machine struct {
	*testhost.Machine
	wall, uptime time.Duration
	heal         func()
}

type worldKey struct{}

func setUpWorld(env *testscript.Env, daemon bool) error {
	tb, ok := env.T().(testing.TB)
	if !ok {
		return errors.New("the script has no test")
	}
	env.Values[worldKey{}] = &world{tb: tb, machines: map[string]*machine{}}
	env.Vars = append(env.Vars, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "TZ=UTC", "GORACE=atexit_sleep_ms=0 halt_on_error=1")
	if !daemon {
		env.Setenv("COLLAB_NO_DAEMON", "1")
	}
	return nil
}

func scriptCommands() map[string]func(*testscript.TestScript, bool, []string) {
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, run := range map[string]func(*world, []string){
		"remote": (*world).remote, "clone": (*world).clone, "session": (*world).session, "as": (*world).as, "enter": (*world).enter,
		"exits": (*world).exits, "until": (*world).until, "json": (*world).json, "keep": (*world).keep,
		"origin": (*world).origin, "commit-state": (*world).commitState, "pushes": (*world).pushes, "fault": (*world).fault,
		"offline": (*world).offline, "online": (*world).online, "pass": (*world).pass, "skew": (*world).skew,
	} {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			w, _ := ts.Value(worldKey{}).(*world)
			w.TestScript = ts
			if negated {
				ts.Fatalf("%s cannot be negated", name)
			}
			run(w, args)
		}
	}
	return commands
}

func (w *world) remote(args []string) {
	if args[0] == "path" {
		w.team = testhost.NewPathTeam(w.tb)
	} else {
		w.team = testhost.NewTeam(w.tb)
		w.team.Host.SetClock(func() time.Time { return time.Now().Add(time.Duration(w.passed.Load())) })
	}
	w.Setenv("URL", w.team.URL)
	w.Setenv("ORIGIN", w.team.Origin)
}

func (w *world) clone(names []string) {
	if w.team == nil {
		w.remote([]string{"http"})
	}
	for _, name := range names {
		passed := time.Duration(w.passed.Load())
		m := &machine{Machine: w.team.Machine(name), wall: passed, uptime: passed}
		w.machines[name] = m
		w.setClock(m)
		w.Defer(func() {
			w.as([]string{name})
			_ = w.Exec("collab", "daemon", "stop") // A script may have removed the clone.
		})
	}
	w.as(names[:1])
}

func (w *world) session(names []string) {
	w.clone(names)
	for i, name := range names {
		verb := "join"
		if i == 0 {
			verb = "start"
		}
		w.as([]string{name})
		w.Check(w.Exec("collab", verb))
	}
	w.as(names[:1])
}

func (w *world) machine(name string) *machine {
	if w.machines[name] == nil {
		w.Fatalf("no machine is called %s", name)
	}
	return w.machines[name]
}

func (w *world) as(args []string) {
	w.current = w.machine(args[0])
	w.Setenv("HOME", w.current.Home)
	if _, err := os.Stat(w.current.Dir); err == nil {
		w.Check(w.Chdir(w.current.Dir))
	}
}

func (w *world) enter(args []string) {
	for entry := range strings.SplitSeq(w.current.Git("worktree", "list", "--porcelain")+"\n", "worktree ") {
		if path, rest, _ := strings.Cut(entry, "\n"); strings.Contains(rest, "branch refs/heads/collab/task/"+args[0]+"\n") {
			w.Check(w.Chdir(path))
			return
		}
	}
	w.Fatalf("%s has no worktree", args[0])
}

func (w *world) exits(args []string) {
	err, status := w.Exec(args[1], args[2:]...), 0
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exited.ExitCode()
	} else {
		w.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		w.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func (w *world) until(args []string) {
	pattern, err := regexp.Compile("(?m)" + args[0])
	w.Check(err)
	pause, deadline := backoff.Doubling{First: 25 * time.Millisecond, Longest: 400 * time.Millisecond}, time.Now().Add(time.Minute)
	for tries := 1; time.Now().Before(deadline); tries++ {
		_ = w.Exec(args[1], args[2:]...) // Only the output counts.
		if pattern.MatchString(w.ReadFile("stdout") + w.ReadFile("stderr")) {
			return
		}
		<-time.After(pause.After(tries))
	}
	w.Fatalf("the output never matched %s", args[0])
}

func (w *world) field(path string) gjson.Result {
	out := w.ReadFile("stdout")
	if !gjson.Valid(out) {
		w.Fatalf("stdout is not JSON")
	}
	return gjson.Get(out, path)
}

func (w *world) json(args []string) {
	for ; len(args) >= 2; args = args[2:] {
		if got := w.field(args[0]); !got.Exists() || got.String() != args[1] {
			w.Fatalf("%s is %q, want %q", args[0], got.Raw, args[1])
		}
	}
	if len(args) > 0 {
		w.Fatalf("%s has no value to compare with", args[0])
	}
}

func (w *world) keep(args []string) {
	value := strings.TrimSpace(w.ReadFile("stdout"))
	if len(args) > 1 {
		value = w.field(args[1]).String()
	}
	if value == "" {
		w.Fatalf("there is nothing to keep in %s", args[0])
	}
	w.Setenv(args[0], value)
}

func (w *world) origin(args []string) {
	w.Check(w.Exec("git", append([]string{"--git-dir=" + w.team.Origin}, args...)...))
}

func (w *world) commitState(args []string) {
	dir := testhost.TempDir(w.tb)
	testhost.Git(w.tb, dir, "clone", "--quiet", "--branch=collab-state", w.team.Origin, ".")
	for ; len(args) >= 2; args = args[2:] {
		if args[1] == "-" {
			w.Check(os.RemoveAll(filepath.Join(dir, args[0])))
		} else {
			testhost.WriteFile(w.tb, filepath.Join(dir, args[0]), w.ReadFile(args[1]))
		}
	}
	testhost.Git(w.tb, dir, "add", "--all")
	testhost.Git(w.tb, dir, "config", "user.name", "eve")
	testhost.Git(w.tb, dir, "config", "user.email", "eve@example.com")
	testhost.Git(w.tb, dir, "commit", "--quiet", "--message=Edit by hand")
	// A daemon's renewal may get in first.
	for w.Exec("git", "-C", dir, "push", "--quiet") != nil {
		before := testhost.Git(w.tb, dir, "rev-parse", "HEAD")
		testhost.Git(w.tb, dir, "pull", "--quiet", "--rebase", "--strategy-option=theirs")
		if testhost.Git(w.tb, dir, "rev-parse", "HEAD") == before {
			w.Fatalf("the push was refused")
		}
	}
}

func (w *world) pushes(args []string) {
	if got := w.team.Host.Counts().Pushes; len(args) > 0 && fmt.Sprint(got) != args[0] {
		w.Fatalf("%d pushes, want %s", got, args[0])
	}
	w.team.Host.ResetCounts()
}

func (w *world) fault(args []string) {
	faults := map[string]testhost.Fault{
		"drop": {Drop: true}, "lose-answer": {LoseAnswer: true}, "503": {Status: http.StatusServiceUnavailable},
		"429": {Status: http.StatusTooManyRequests, RetryAfter: time.Second},
	}
	fault, known := faults[args[0]]
	if !known {
		w.Fatalf("no fault is called %s", args[0])
	}
	w.team.Host.SetFault(testhost.Once(testhost.Push, fault))
}

func (w *world) offline([]string) {
	w.current.heal = w.team.Host.Partition(w.current.Name)
}

func (w *world) online([]string) { w.current.heal() }

func (w *world) duration(arg string) time.Duration {
	d, err := time.ParseDuration(arg)
	w.Check(err)
	return d
}

func (w *world) pass(args []string) {
	d := w.duration(args[0])
	w.passed.Add(int64(d))
	for name, m := range w.machines {
		m.wall += d
		if len(args) < 3 || args[1] != "asleep" || args[2] != name {
			m.uptime += d
		}
		w.setClock(m)
	}
}

func (w *world) skew(args []string) {
	w.current.wall += w.duration(args[0])
	w.setClock(w.current)
}

func (w *world) setClock(m *machine) {
	w.Check(disk.Cache(filepath.Join(m.Home, clockFile), fmt.Appendf(nil, "%d %d", m.wall, m.uptime)))
}
