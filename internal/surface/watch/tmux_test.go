package watch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"collab/internal/testkit/testhost"
)

// terminal is `collab watch` at 80x24, in a tmux server of its own.
type terminal struct {
	t               *testing.T
	machine         *testhost.Machine
	program, socket string
}

func open(t *testing.T, machine *testhost.Machine) terminal {
	t.Helper()
	term := terminal{t, machine, testhost.Tool(t, "tmux"), filepath.Join(testhost.TempDir(t), "tmux")}
	term.tmux("-u", "-f", os.DevNull, "new-session", "-d", "-x", "80", "-y", "24", "--", "sh", "-c", `collab watch; echo "exit $?"; read line`)
	t.Cleanup(func() { term.tmux("kill-server") })
	return term
}

func (term terminal) tmux(args ...string) string {
	term.t.Helper()
	return term.machine.Run(term.program, append([]string{"-S", term.socket}, args...)...).Must(term.t)
}

func (term terminal) keys(keys ...string) {
	term.t.Helper()
	term.tmux(append([]string{"send-keys"}, keys...)...)
}

func (term terminal) await(pattern string) {
	term.t.Helper()
	var screen string
	shown := false
	defer func() {
		if !shown {
			term.t.Log("\n" + screen)
		}
	}()
	testhost.Eventually(term.t, "the terminal shows "+pattern, func() bool {
		screen = term.tmux("capture-pane", "-p")
		shown = regexp.MustCompile(pattern).MatchString(screen)
		return shown
	})
}

func (term terminal) coloured() bool {
	return regexp.MustCompile("\x1b\\[[0-9;]*3[1-8][;m]").MatchString(term.tmux("capture-pane", "-p", "-e"))
}

func TestWatchFollowsAndActsAmong2000Tasks(t *testing.T) {
	testhost.Tool(t, "tmux")
	team := testhost.NewTeam(t)
	ana, ben := team.Machine("ana"), team.Machine("ben")
	ana.Collab("start")
	ana.Collab("task", "add", "ログイン画面 \x1b[2J\x1b[31mred")
	var list strings.Builder
	for n := 2; n <= 2000; n++ {
		fmt.Fprintf(&list, "- Chore number %d\n", n)
	}
	ana.Stdin(list.String()).Collab("task", "import", "-")
	ben.Collab("join")

	term := open(t, ana)
	term.await(`0/2000 done`)
	if !term.coloured() {
		t.Error("the view has no colour")
	}
	ben.Collab("claim", "T1")
	term.await(`In progress 1 ─+\n +T1  ログイン画面 \\x1b\[2J\\x1b\[31mred +ben  \d+m left\n`)

	ben.Collab("flag", "add", "T1", "Use cookies")
	term.await(`❯ flag F1 +Use cookies`)
	term.keys("o", "Use tokens 字", "Enter")
	term.await(`(?s)Nothing needs you.*Overrode F1`)
	ben.Collab("flag", "add", "T1", "Hash with argon2")
	term.await(`❯ flag F2`)
	term.keys("a")
	term.await(`✓ F2 on T1 is accepted`)
	ben.Collab("ask", "ana", "Which port?")
	term.await(`❯ question +Which port\?`)
	term.keys("r", "8080", "Enter")
	term.await(`(?s)Nothing needs you.*Sent M\d+ to ben`)

	term.keys("/", "number 1987", "Enter")
	term.await(`Ready 1 ─+\n +T1987`)
	term.keys("Tab")
	term.await(`❯ T1987`)
	term.keys("c")
	term.await(`T1987 +Chore number 1987 +ana +\d+m left`)
	for command, wants := range map[string][]string{
		"flags":  {`"decision":"Use tokens 字"`, `"status":"acknowledged"`},
		"inbox":  {`"text":"8080"`},
		"claims": {`"task":"T1987"`},
	} {
		got := ben.Collab(command, "--fresh", "--json")
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("ben's %s lacks %s: %s", command, want, got)
			}
		}
	}

	term.tmux("resize-window", "-x", "160", "-y", "40")
	term.await(`Needs you ─+ +So far ─+\n`)

	// The outcome is the operation's own, with any warning that comes with it.
	term.keys("Up")
	term.await(`(?s)❯ T1987 .* t note`)
	term.keys("t")
	term.await(`Your note:`)
	ben.Collab("claim", "T1987", "--steal")
	term.keys("Mind the cache", "Enter")
	term.await(`(?s)✓ Noted on T1987.*Stop\s+work\s+on\s+it`)
	if got := ben.Collab("task", "show", "T1987", "--fresh"); !strings.Contains(got, "Mind the cache") {
		t.Errorf("ben sees no note:\n%s", got)
	}

	term.tmux("resize-window", "-x", "80", "-y", "24") // tmux spills a wider screen into the one that it restores.
	term.await(`Needs you 1 ─+\n`)
	term.keys("q")
	term.await(`^exit 0`)

	plain := open(t, ana.With("NO_COLOR=1"))
	plain.await(`(?s)● live.*❯`)
	if plain.coloured() {
		t.Error("the view has colour in spite of NO_COLOR")
	}
}
