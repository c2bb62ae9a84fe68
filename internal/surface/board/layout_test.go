package board_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"collab/internal/testkit/testhost"
)

var screenshots = flag.String("screenshots", "", "a `folder` for pictures of the board; docs/board.png is its 1500-dark.png")

const plan = `[{"title": "Project skeleton"}, {"title": "Database schema", "after": ["T1"]}, {"title": "Pick a map library"},
{"title": "Login and sessions", "after": ["T2"], "body": "Email and password. Keep people signed in for a month."},
{"title": "Trail map with markers", "after": ["T2", "T3"]}, {"title": "Import trails from GPX files", "after": ["T2"]}, {"title": "Landing page"},
{"title": "Save favourite trails", "after": ["T4", "T5"]}, {"title": "Share a trip with friends", "after": ["T8"]},
{"title": "Elevation profile", "after": ["T5", "T6"]}, {"title": "Record the demo video", "after": ["T9", "T10"]},
{"title": "Compare weather APIs", "type": "research"}, {"title": "Deploy a preview", "priority": 2}, {"title": "Offline mode for the map"},
{"title": "Pay for premium trails"}, {"title": "Search by region", "labels": ["auto"]}, {"title": "Dark map tiles"}]`

// hackathon is four people three hours in, with something in each part of the board. It returns ana's machine.
func hackathon(t *testing.T) *testhost.Machine {
	t.Helper()
	team := testhost.NewTeam(t)
	ana, ben, chen, dara := team.Machine("ana"), team.Machine("ben"), team.Machine("chen"), team.Machine("dara")
	run := func(m *testhost.Machine, commands ...string) {
		for _, command := range commands {
			m.With("COLLAB_NO_DAEMON=1").Collab(strings.Split(command, "; ")...)
		}
	}
	team.Host.SetClock(func() time.Time { return time.Now().Add(-3 * time.Hour) })
	run(ana, "start")
	run(ana.Stdin(plan), "task; import; -")
	run(dara, "join", "claim; T1", "done; T1", "claim; T2", "done; T2", "claim; T3", "done; T3", "claim; T6")
	team.Host.SetClock(time.Now)

	// One verify and the runner's second attempt each wait until the test is over.
	wait := fmt.Sprintf("while [ -d %s ]; do sleep 1; done", testhost.TempDir(t))
	background := func(m *testhost.Machine, args ...string) {
		cmd := m.With("COLLAB_NO_DAEMON=1").Command("collab", args...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait() })
	}
	work := func(m *testhost.Machine, id string) *testhost.Machine {
		var place struct{ Path string }
		m.With("COLLAB_NO_DAEMON=1").JSON(&place, "work", id)
		m = m.In(place.Path)
		m.WriteFile(id+".txt", id)
		m.Git("add", ".")
		m.Git("commit", "-m", "Build "+id)
		return m
	}
	run(ana, "config; deadline; 11h", "claim; T13", "claim; T12", "activity; reviewing decisions",
		"flag; add; T13; Host the preview on the team's own server; --why; No account needed")
	run(ben, "join", "config; verify; true")
	run(work(ben, "T7"), "land")
	run(ben, "claim; T15", "fail; T15; No key for the payment provider", "claim; T4", "activity; wiring up the login form",
		"flag; add; T4; Keep sessions in signed cookies; --why; No Redis to run during the demo; --alternative; Sessions in Redis; --alternative; A table in Postgres")
	run(chen, "join", "ask; ana; Do we show distances in km or miles?")
	chen.With("COLLAB_NO_DAEMON=1").Collab("config", "verify", wait)
	background(work(chen, "T5"), "land")
	background(ben, "run", "--label", "auto", "--agent", "command", "--command", fmt.Sprintf(`["sh", "-c", "grep -q no_work || exit 0; %s"]`, wait))
	return ana
}

func TestAWholeTeamFitsALaptopAndAPhone(t *testing.T) {
	t.Parallel()
	page, ana := newTab(t), hackathon(t)
	address, _ := startBoard(t, ana)
	page.visit(address)
	picture := func(name string) {
		if *screenshots == "" {
			return
		}
		for _, theme := range []string{"light", "dark"} {
			page.eval(fmt.Sprintf("document.documentElement.dataset.theme = %q", theme))
			png, err := chromedp.Run(page.ctx, chromedp.CaptureScreenshot())
			if err != nil {
				t.Fatal(err)
			}
			testhost.WriteFile(t, filepath.Join(*screenshots, name+"-"+theme+".png"), string(png))
		}
	}
	for selector, texts := range map[string][]string{
		"#landing": {"main is green", "Trail map with markers", "verifying"}, "#people": {"attempt 2, after 1 failed", "Nothing was committed", "expired"},
		"[data-node=T6]": {"expired"}, "[data-task=T6]": {"dara's claim expired"}, "#progress": {"at this pace"}, "#recap": {"landed", "1 failed"},
	} {
		for _, text := range texts {
			page.await(selector, text)
		}
	}
	page.eval(`window.inSight = (selector) => (r => r.width > 0 && r.left >= 0 && r.right <= innerWidth && r.bottom <= innerHeight)($(selector).getBoundingClientRect())`)
	sizes := [][2]int64{{1280, 720}, {390, 844}}
	if *screenshots != "" {
		sizes = append(sizes, [2]int64{1500, 860})
	}
	for _, size := range sizes {
		name := fmt.Sprint(size[0])
		page.do(chromedp.EmulateViewport(size[0], size[1]))
		picture(name)
		page.holds(`inSight("#link") && inSight('[data-action="override F2"]')`)
		page.press("[data-task=T4]")
		page.holds(`$('#detail [data-action="task edit T4"]') && inSight("#detail .bottom")`)
		picture(name + "-task")
		page.act("override F2")
		page.holds(`$("#form .choice") && inSight("#form .primary")`)
		picture(name + "-form")
		page.keys(kb.Escape)
		page.act("task edit T4")
		page.holds(`$("#form [name=title]") && inSight("#form .primary")`)
		picture(name + "-edit")
		page.keys(kb.Escape)
		page.press("#detail .close")
		page.eval(`$("#people").scrollIntoView()`)
		picture(name + "-team")
		page.eval("(document.activeElement.blur(), scrollTo(0, 0))")
	}

	const long = "PLATFORM-INFRASTRUCTURE-MIGRATION-000042"
	ana.Collab("task", "add", strings.Repeat("Unbroken", 20), "--id", long, "--after", "T3")
	ana.Collab("claim", long)
	page.await("#people", long)
	for _, size := range sizes {
		page.do(chromedp.EmulateViewport(size[0], size[1]))
		page.holds(`document.documentElement.scrollWidth <= innerWidth`)
		page.holds(`[...document.querySelectorAll("#columns, .stack, .task, .person, .agent strong, .item")].every((e) => e.scrollWidth <= e.clientWidth + 1)`)
	}
	page.checkFaults()
}
