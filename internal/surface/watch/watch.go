// Package watch shows the team's overview live in a terminal.
package watch

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"collab/internal/domain/overview"
	"collab/internal/feature/decisions"
	"collab/internal/feature/views"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/surface/live"
)

const (
	retryDelay = time.Second
	// noticeTicks is how many seconds a brief notice stays. Others stay until a key is pressed.
	noticeTicks = 5
)

// Run takes over the terminal, starting from first, until the user quits or ctx ends.
func Run(ctx context.Context, team live.Team, first *overview.Overview, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	_, err := tea.NewProgram(newModel(ctx, team, first), tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithFPS(30)).Run()
	if ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

type model struct {
	ctx     context.Context
	team    live.Team
	actions []live.Action

	seen   *overview.Overview
	seenAt time.Time
	// elapsed has passed since seen arrived, so that time left counts down in between.
	elapsed time.Duration
	// trouble is why the latest look failed.
	trouble *fault.Error
	filter  string
	// look numbers the look in flight; the answers of earlier ones are dropped.
	look       int
	cancelLook context.CancelFunc

	width, height int
	sections      []section
	cursor        cursor
	zoomed        bool
	// reading is the text that covers the sections: a row in full, or the help.
	reading []string
	readTop int
	// opened is what is being read or acted on, which comes in full with each look.
	opened overview.Ref
	prompt *prompt
	// drafts are what was typed and not sent, by action and target.
	drafts  map[string]map[string]string
	sending bool
	notice  notice
}

type notice struct {
	text   string
	failed bool
	ticks  int
}

// brief reports whether the notice is an outcome with no warning or other line after it.
func (n notice) brief() bool { return !n.failed && !strings.Contains(n.text, "\n") }

type (
	looked struct {
		look int
		seen *overview.Overview
		err  error
	}
	acted struct {
		outcome string
		err     error
	}
	ticked time.Time
)

func newModel(ctx context.Context, team live.Team, first *overview.Overview) *model {
	m := &model{ctx: ctx, team: team, actions: live.Actions(), width: 80, height: 24, cancelLook: func() {}, drafts: map[string]map[string]string{}}
	m.show(first)
	return m
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.lookAgain(m.seen.Version, 0), tick()) }

func tick() tea.Cmd { return tea.Tick(time.Second, func(at time.Time) tea.Msg { return ticked(at) }) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		return m, m.press(msg)
	case tea.PasteMsg:
		if m.prompt != nil && !m.sending {
			m.prompt.insert(msg.Content)
			return m, m.edited()
		}
	case looked:
		return m, m.receive(msg)
	case acted:
		m.finish(msg)
		return m, m.lookAgain("", 0) // A write that is only queued changes the overview, but not its version.
	case ticked:
		m.elapsed = time.Time(msg).Sub(m.seenAt)
		m.notice.ticks++
		if m.notice.ticks > noticeTicks && m.notice.brief() {
			m.notice = notice{}
		}
		m.arrange()
		return m, tick()
	}
	return m, nil
}

func (m *model) lookAgain(after string, delay time.Duration) tea.Cmd {
	m.cancelLook()
	ctx, cancel := context.WithCancel(m.ctx)
	m.look, m.cancelLook = m.look+1, cancel
	look, request := m.look, views.OverviewRequest{Filter: m.filter, Open: list.Without([]overview.Ref{m.opened}, "")}
	return tea.Tick(delay, func(time.Time) tea.Msg {
		seen, err := m.team.Look(ctx, after, request)
		return looked{look, seen, err}
	})
}

func (m *model) receive(msg looked) tea.Cmd {
	if msg.look != m.look {
		return nil
	}
	m.trouble = fault.From(msg.err)
	if m.trouble != nil {
		return m.lookAgain("", retryDelay)
	}
	m.show(msg.seen)
	return m.lookAgain(msg.seen.Version, 0)
}

func (m *model) show(seen *overview.Overview) {
	m.seen, m.seenAt, m.elapsed = seen, time.Now(), 0
	m.arrange()
	detail, known := seen.Details[m.opened]
	switch p := m.prompt; {
	case !known:
	case m.reading != nil:
		m.reading = whole(detail, m.now())
	case p != nil && !p.filters() && p.start == nil && detail.Values != nil:
		p.start = detail.Values
		if len(p.text) == 0 {
			p.show(p.input)
		}
	}
}

func (m *model) now() time.Time { return m.seen.Now.Add(m.elapsed) }

func (m *model) arrange() {
	m.sections = sections(m.seen, m.now(), m.filter != "")
	m.cursor.settle(m.sections)
}

func (m *model) send(request live.Request) tea.Cmd {
	m.sending = true
	return func() tea.Msg {
		outcome, err := m.team.Do(m.ctx, request)
		return acted{outcome, err}
	}
}

// finish leaves a refused prompt open, so that what was typed is not lost.
func (m *model) finish(msg acted) {
	m.sending = false
	if problem := fault.From(msg.err); problem != nil {
		m.notice = notice{text: problem.Message + " " + problem.Hint, failed: true}
		// The refusal has shown the override that came between, so sending again replaces it.
		if p := m.prompt; p != nil && problem.Code == fault.Outdated && p.request.Op == decisions.Override.Spec().Name {
			p.request.Revision++
			m.notice.text = problem.Message + "\nPress enter again to replace that with yours."
		}
		return
	}
	if p := m.prompt; p != nil && !p.filters() {
		delete(m.drafts, p.request.Op+" "+p.request.ID)
		m.prompt, m.opened = nil, ""
	}
	m.notice = notice{text: msg.outcome}
}
