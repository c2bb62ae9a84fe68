package board_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"collab/internal/testkit/testhost"
)

// morning is ana at the board and ben at his shell, with a slow remote between them.
type morning struct {
	tab
	host     *testhost.Host
	ana, ben *testhost.Machine
}

const markup = `<img src=x onerror="document.title='ran'"> **b** | &amp;`

// The parts share one browser and one team, since starting those is most of the cost.
func TestAMorningAtTheBoard(t *testing.T) {
	t.Parallel()
	page, team := newTab(t), testhost.NewTeam(t)
	m := morning{page, team.Host, team.Machine("ana"), team.Machine("ben")}
	m.ana.Collab("start")
	m.ana.Collab("task", "add", markup, "--body", strings.Repeat("word ", 400)+"the last word", "--path", "src/**")
	m.ana.Collab("task", "add", "Profile page", "--after", "T1")
	var chores strings.Builder
	for n := 3; n <= 2000; n++ {
		fmt.Fprintf(&chores, "- Chore number %d\n", n)
	}
	m.ana.Stdin(chores.String()).Collab("task", "import", "-")
	m.ana.Collab("config", "deadline", "50h")
	m.ben.Collab("join")
	team.Host.SetRoundTrip(100 * time.Millisecond)
	address, stopBoard := startBoard(t, m.ana)
	m.visit(address)

	m.followsAmong2000Tasks()
	m.acknowledgesOnlyWhatWasRead()
	m.replacesAnOverrideThatCameFirst()
	m.keepsWhatWasTypedThroughSlowAndCutPushes()
	m.steersTasks()
	m.marksAQueuedAnswer()

	stopBoard()
	m.await("#link", "Disconnected")
	m.checkFaults()
}

// holdPush keeps the next push in the network until release is called, and then applies the fault.
func (m morning) holdPush(fault testhost.Fault) (release func()) {
	held := make(chan struct{})
	fault.Hold = held
	once := testhost.Once(testhost.Push, fault)
	m.host.SetFault(func(r testhost.Request) testhost.Fault {
		if r.Client != "ana" {
			return testhost.Fault{}
		}
		return once(r)
	})
	release = sync.OnceFunc(func() { close(held) })
	m.t.Cleanup(release)
	return release
}

func (m morning) benSees(want string, command ...string) {
	m.t.Helper()
	if got := m.ben.Collab(append(command, "--fresh", "--json")...); !strings.Contains(got, want) {
		m.t.Errorf("ben's %v lacks %.80s: %.2000s", command, want, got)
	}
}

func (m morning) find(filter, task string) {
	m.t.Helper()
	m.eval(fmt.Sprintf(`($("#filter").value = %q, $("#filter").dispatchEvent(new Event("input")))`, filter))
	m.holds(fmt.Sprintf(`$("#columns .task")?.dataset.task === %q`, task))
}

func (m morning) followsAmong2000Tasks() {
	m.await("#progress", "0 of 2,000 tasks done")
	m.await("#deadline", "2d 0")
	m.await("#graph", "critical path: 2 tasks")
	m.await("[data-state=ready]", "and 1,949 more")
	m.press("[data-task=T1]")
	for _, part := range []string{markup, "Ready", "the last word", "src/**", "ana added T1"} {
		m.await("#detail", part)
	}
	m.ben.Collab("claim", "T1")
	m.await("#detail", "In progress")
	m.keys(kb.Escape)
	m.holds(`document.activeElement === $("[data-state=claimed] [data-task=T1]")`)
	m.holds(`!$("main img") && document.querySelectorAll("*").length < 1000`)
}

func (m morning) acknowledgesOnlyWhatWasRead() {
	for _, decision := range []string{"Use cookies", "Hash with argon2", "Lock after five tries"} {
		m.ben.Collab("flag", "add", "T1", decision, "--alternative", strings.Repeat("long ", 300)+"end")
	}
	// The page's clock is the test's, so that how long a card has stood still does not depend on load.
	m.await("#needs", "Lock after five tries")
	m.eval(`(window.clock = performance.now() + 1000, performance.now = () => clock)`)
	x, y := m.centre(`[data-action="flag ack F1"]`)
	m.do(chromedp.MouseClickXY(x, y))
	m.holds(fmt.Sprintf(`document.elementFromPoint(%f, %f).dataset.action === "flag ack F2"`, x, y))
	m.holds(`document.activeElement.dataset.item === "F2"`)
	m.do(chromedp.MouseClickXY(x, y))
	m.await("#notices", "Nothing was done")
	m.eval("clock += 1000")
	m.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	m.holds(`$('[data-action="flag ack F2"]').ariaBusy === "false"`)
	m.benSees(`"status":"open"`, "flag", "show", "F2")
	m.do(chromedp.MouseClickXY(x, y))
	m.await("#notices", "F2 on T1 is accepted")
}

func (m morning) replacesAnOverrideThatCameFirst() {
	m.act("override F3")
	m.fill("decision", "Mine first")
	m.fill("why", "It is kinder")
	m.press("#form .choice")
	m.keys(kb.Escape)
	m.act("override F3")
	m.holds(`$("#form [name=decision]")?.value.startsWith("Mine first\nlong")`)

	release := m.holdPush(testhost.Fault{})
	m.press("#form .primary")
	m.await("#form .primary", "Sending")
	m.keys(kb.Escape)
	m.ben.Collab("override", "F3", "Never lock")
	release()
	m.await(".notice.failed", "ben has already overridden F3: Never lock")
	m.holds("!$('#notices').innerText.includes('`')")
	m.press(".notice.failed button")
	m.await("#form blockquote", "Never lock")
	m.press("#form .replace")
	m.await("#notices", "Overrode F3")
	m.benSees(strings.Repeat("long ", 300)+`end","why":"It is kinder"`, "flag", "show", "F3")
	m.await("#recap", "2 overridden")
	m.press(`#recap [data-action^="caught up"]`)
	m.holds(`!$("#recap")`)
}

func (m morning) keepsWhatWasTypedThroughSlowAndCutPushes() {
	// Enter comes before the cards that match can have arrived.
	m.eval(`(e => (e.focus(), e.value = "t004", e.dispatchEvent(new Event("input")), e.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }))))($("#filter"))`)
	m.holds(`document.activeElement.dataset.task === "T4"`)
	m.keys(kb.Enter)
	release := m.holdPush(testhost.Fault{LoseAnswer: true})
	m.act("claim T4")
	m.act("task note T4")
	m.fill("text", "Mind the cache")
	release()
	m.await("#form #notices", "Claimed T4")
	m.holds(`document.activeElement.value === "Mind the cache"`)
	m.host.SetFault(testhost.Once(testhost.Push, testhost.Fault{LoseAnswer: true}))
	m.submit("Noted on T4")
	m.await("#detail", "ana claimed T4")
	m.holds(`[...document.querySelectorAll("#detail .whole")].filter((p) => p.innerText === "Mind the cache").length === 1`)
	m.holds(`document.activeElement.dataset.action === "task note T4"`)
}

func (m morning) steersTasks() {
	m.act("release T4")
	m.submit("Released T4")
	m.act("task edit T4")
	m.holds(`$("#form [name=title]")?.value === "Chore number 4"`)
	m.fill("body", "Two\nlines")
	m.ben.Collab("task", "edit", "T4", "--priority", "3")
	m.submit("Changed T4")
	m.benSees(`"priority":3`, "task", "show", "T4")
	m.await("#detail", "Two\nlines")
	m.act("task assign T4")
	m.fill("for", "ben")
	m.submit("for ben")
	m.act("task cancel T4")
	m.submit("T4 is cancelled")
	m.keys(kb.Escape)
	m.find("cancelled", "T4")
	m.press("[data-state=cancelled] [data-task=T4]")
	m.act("task reopen T4")
	m.act("task split T4")
	m.fill("titles", "Front half\nBack half")
	m.submit("Back half")
	m.keys(kb.Escape)
	m.find("200", "T200")

	m.act("task add")
	m.fill("title", "Write the pitch")
	m.fill("priority", "urgent")
	m.press("#form .primary")
	m.await("#form .problem", `Priority cannot be "urgent". Give a whole number.`)
	m.fill("priority", "1")
	m.submit("Added T2003")
	m.act("send")
	m.fill("to", "ben")
	m.fill("text", "Ask @nobody")
	m.submit("that @mention notifies nobody")
	m.act("freeze")
	m.submit("rozen")
	m.holds(`$("#banner") && $("[data-action=thaw]") && !$("[data-action=freeze]")`)
	m.keys("F")
	m.await("#form", "Any task can be claimed and landed again")
	m.keys(kb.Enter)
	m.holds(`!$("#banner") && !$("#form") && $("[data-action=freeze]")`)
}

func (m morning) marksAQueuedAnswer() {
	// A headless browser has no desktop to notify.
	m.eval(`(window.notified = [], document.hasFocus = () => false, window.Notification = class { static permission = "granted"; constructor(title, { body }) { notified.push(title, body) } })`)
	var asked struct{ ID string }
	m.ben.JSON(&asked, "ask", "ana", "Which port?")
	m.holds(`notified.join().match(/^Question from ben.*,Which port\?$/)`)
	m.act("answer " + asked.ID)
	m.fill("text", "8080")
	heal := m.host.Partition("ana")
	m.submit("Queued as")
	m.await("#needs", "Your answer is queued")
	m.holds(`!$("#needs [data-action^=answer]")`)
	m.await("#banner", "The remote is not answering")
	m.press(fmt.Sprintf("[data-item=%s] [title^=Read]", asked.ID))
	heal()
	m.await("#detail", "Reply")
	m.await("#link", "Live")
	m.benSees("8080", "inbox")
}
