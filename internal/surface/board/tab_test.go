package board_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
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
		chromedp.WindowSize(1280, 720), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(testhost.Patience))
	options = append(options, chromedp.Env("TMPDIR="+testhost.TempDir(t))) // A browser that is killed leaves files there.
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stopBrowser() })
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	b := tab{t, ctx}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(b.eval(`[window.faults, document.body.innerText.replace(/\s+/g, " ")]`))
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

// holds waits until an expression is true.
func (b tab) holds(expression string) {
	b.t.Helper()
	testhost.Eventually(b.t, expression, func() bool { return b.eval("!!("+expression+")") == "true" })
}

func (b tab) keys(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// act presses the button of an action on something, in the dialog if one is open.
func (b tab) act(action string) {
	b.t.Helper()
	b.press(fmt.Sprintf(`:is(#detail, body:not(:has(dialog))) [data-action=%q]`, action))
}

// fill types into a field of the form, in place of what it has.
func (b tab) fill(name, text string) {
	b.t.Helper()
	b.holds(fmt.Sprintf(`(e => (e?.focus(), e?.select(), e))($("#form [name=%s]"))`, name))
	b.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, input.InsertText, input.InsertTextParams{Text: text})
		return err
	}))
}

// submit sends the form, and waits for the outcome.
func (b tab) submit(outcome string) {
	b.t.Helper()
	b.press("#form .primary")
	b.await("#notices", outcome)
	b.holds(`!$("#form")`)
}

func (b tab) centre(selector string) (x, y float64) {
	b.t.Helper()
	b.holds(fmt.Sprintf("$(%q)", selector))
	place := b.eval(fmt.Sprintf(`(r => [r.x + r.width / 2, r.y + r.height / 2].join(" "))($(%q).getBoundingClientRect())`, selector))
	if _, err := fmt.Sscan(place, &x, &y); err != nil {
		b.t.Fatal(err)
	}
	return x, y
}

// visit loads the board. The test fails if its scripts do, or break the content policy.
func (b tab) visit(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address))
	b.eval(`window.$ = (selector) => document.querySelector(selector)`)
	b.eval(`(window.faults = [], ["error", "unhandledrejection", "securitypolicyviolation"].map((kind) => addEventListener(kind, (e) => faults.push(kind, e.message ?? e.reason))))`)
	b.await("#link", "Live")
}

// checkFaults would also find the list gone, had the page been loaded again.
func (b tab) checkFaults() {
	b.t.Helper()
	if faults := b.eval("window.faults"); faults != "" {
		b.t.Errorf("the page's faults: %s", faults)
	}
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
