package board_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"collab/internal/testkit/testhost"
)

// tab is a page in a real, headless Chromium that can reach loopback only.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testhost.Tool(t, "chromium")), chromedp.DisableGPU,
		chromedp.WindowSize(1400, 1000), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(testhost.Patience))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stopBrowser() })
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	b := tab{t, ctx}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(b.eval(`document.body.innerText.replace(/\s+/g, " ")`))
		}
	})
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testhost.Patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

func (b tab) await(selector, text string) {
	b.t.Helper()
	testhost.Eventually(b.t, selector+" shows "+text, func() bool {
		return strings.Contains(b.eval(fmt.Sprintf("document.querySelector(%q)?.innerText", selector)), text)
	})
}

// press works a control from the keyboard.
func (b tab) press(selector string) {
	b.t.Helper()
	testhost.Eventually(b.t, selector+" has the focus", func() bool {
		return b.eval(fmt.Sprintf("(e => (e?.focus(), e === document.activeElement))(document.querySelector(%q))", selector)) == "true"
	})
	b.do(chromedp.KeyEvent(kb.Enter))
}

func (b tab) shortcut(key string) {
	b.t.Helper()
	testhost.Eventually(b.t, "no dialog is open", func() bool { return b.eval(`document.querySelector("dialog").open`) == "false" })
	b.do(chromedp.KeyEvent(key))
	// Unlike a keyboard, the driver types the key even where the page has handled it.
	b.eval("document.activeElement.select()")
}

func (b tab) submit(text string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(text))
	b.press("dialog .primary")
}

// startBoard runs `collab board`, and returns its address and a way to interrupt it.
func startBoard(t *testing.T, machine *testhost.Machine) (address string, stop func()) {
	t.Helper()
	cmd := machine.Command("collab", "board", "--json")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(stop)
	var printed struct{ URL string }
	if err := json.NewDecoder(out).Decode(&printed); err != nil || printed.URL == "" {
		t.Fatalf("the board printed no address: %v", err)
	}
	return printed.URL, stop
}

func TestTheBoardFollowsAndActsAmong2000Tasks(t *testing.T) {
	const markup = `<img src=x onerror="document.title='ran'"> **b** | &amp;`
	page, team := newTab(t), testhost.NewTeam(t)
	ana, ben := team.Machine("ana"), team.Machine("ben")
	ana.Collab("start")
	ana.Collab("task", "add", markup)
	ana.Collab("task", "add", "Profile page", "--after", "T1")
	var list strings.Builder
	for n := 3; n <= 2000; n++ {
		fmt.Fprintf(&list, "- Chore number %d\n", n)
	}
	ana.Stdin(list.String()).Collab("task", "import", "-")
	ana.Collab("config", "deadline", "50h")
	ben.Collab("join")

	address, stopBoard := startBoard(t, ana)
	page.do(chromedp.Navigate(address))
	page.eval(`(window.faults = [], ["error", "unhandledrejection", "securitypolicyviolation"].map((kind) => addEventListener(kind, () => faults.push(kind))))`)
	page.await("#progress", "0 of 2,000 tasks done")
	page.await("#deadline", "2d 0")
	page.await("#graph", "critical path: 2 tasks")

	ben.Collab("claim", "T1")
	page.await(`[data-state=claimed] [data-task=T1]`, "ben")
	page.await(`[data-state=claimed] [data-task=T1]`, markup)
	if got := page.eval(`[document.querySelectorAll("main img").length, document.querySelectorAll("*").length < 1000]`); got != "0,true" {
		t.Errorf("images made from a title, and whether the page is small: %s", got)
	}

	ben.Collab("flag", "add", "T1", "Use cookies", "--why", markup)
	page.press(`#needs [data-key="override F1"]`)
	page.submit("Use tokens")
	page.await("#feed", "ana overrode F1")
	if got := ben.Collab("flags", "--fresh", "--json"); !strings.Contains(got, `"decision":"Use tokens"`) || !strings.Contains(got, `"status":"overridden"`) {
		t.Errorf("ben sees %s", got)
	}

	ben.Collab("flag", "add", "T1", "Hash with argon2")
	page.press(`#needs [data-key="flag ack F2"]`)
	page.await("#flags", "No open decisions")

	ben.Collab("ask", "ana", "Which port?")
	page.press(`#needs [data-key^=answer]`)
	page.submit("8080")
	page.await("#needs", "Nothing needs you")
	if got := ben.Collab("inbox", "--fresh"); !strings.Contains(got, "8080") {
		t.Errorf("ben's inbox has no answer:\n%s", got)
	}

	page.shortcut("n")
	page.submit("Write the pitch\t\tT9999")
	page.await("dialog .problem", "T9999")
	page.eval(`document.querySelector("[name=after]").value = "T2"`)
	page.press("dialog .primary")
	page.await(`[data-state=blocked] [data-task=T2001]`, "Write the pitch")

	page.shortcut("/")
	page.do(chromedp.KeyEvent("number 1987"))
	page.await("[data-state=ready] h3", "1 of 1,998")
	page.press("[data-task=T1987]")
	page.press(`dialog [data-key="claim T1987"]`)
	page.await("[data-state=claimed] [data-task=T1987]", "ana")

	// The outcome is the operation's own, with any warning that comes with it.
	page.press("[data-task=T1987]")
	page.press(`dialog [data-key="task note T1987"]`)
	ben.Collab("claim", "T1987", "--steal")
	page.submit("Mind the cache")
	page.await("#toast", "Noted on T1987")
	page.await("#toast", "Stop work on it")
	if got := ben.Collab("task", "show", "T1987", "--fresh"); !strings.Contains(got, "Mind the cache") {
		t.Errorf("ben sees no note:\n%s", got)
	}

	heal := team.Host.Partition("ana")
	page.await("#banner", "The remote is not answering")
	heal()
	page.await("#link", "Live")
	stopBoard()
	page.await("#link", "Disconnected")
	// The list would be gone had the page been loaded again.
	if faults := page.eval("window.faults"); faults != "" {
		t.Errorf("the page's faults: %s", faults)
	}
}
