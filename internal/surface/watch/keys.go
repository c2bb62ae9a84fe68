package watch

import (
	"cmp"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"collab/internal/domain/overview"
	"collab/internal/leaf/list"
	"collab/internal/surface/live"
)

func help(actions []live.Action) []string {
	lines := []string{
		bold("Keys"), "",
		"↑ ↓  j k      move; PgUp, PgDn, Home and End go further",
		"tab ← →       go to another section",
		"enter         read the row in full",
		"z             give the section the whole screen",
		"/             filter tasks by id, title, person or label; esc clears it", "",
	}
	for _, action := range actions {
		lines = append(lines, fmt.Sprintf("%-14s%s", action.Key, action.Summary))
	}
	return append(lines, "", "q             quit")
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	m.notice = notice{}
	switch {
	case name == "ctrl+c":
		return tea.Quit
	case name == "ctrl+z":
		return tea.Suspend
	case m.prompt != nil:
		return m.pressInPrompt(key)
	case m.reading != nil:
		m.pressInText(name)
		return nil
	}
	switch name {
	case "q":
		return tea.Quit
	case "?":
		m.reading, m.readTop = help(m.actions), 0
	case "enter":
		m.reading, m.readTop = m.cursor.row.details, 0
		return m.open(m.cursor.row.ref)
	case "z":
		m.zoomed = !m.zoomed
	case "/":
		m.prompt = &prompt{label: "Filter"}
		m.prompt.insert(m.filter)
	case "esc":
		m.zoomed = false
		return m.setFilter("")
	default:
		m.cursor.move(m.sections, name)
		return m.act(name)
	}
	return nil
}

func (m *model) pressInText(name string) {
	switch name {
	case "down", "j":
		m.readTop++
	case "up", "k":
		m.readTop--
	case "pgdown", "space":
		m.readTop += pageRows
	case "pgup":
		m.readTop -= pageRows
	default:
		m.reading, m.opened = nil, ""
	}
}

// offered is what can be done with the cursor where it is: the row's actions, then those that need no row.
func (m *model) offered() []live.Action {
	mayAct := m.seen.Me != "" && !m.seen.Ended
	var offered []live.Action
	for _, name := range m.cursor.row.actions {
		offered = append(offered, list.Keep(m.actions, func(action live.Action) bool { return action.Op == name })...)
	}
	return append(offered, list.Keep(m.actions, func(action live.Action) bool {
		return mayAct && !action.Targeted && !slices.Contains(m.seen.Unoffered, action.Op)
	})...)
}

func (m *model) act(key string) tea.Cmd {
	action := list.Find(m.offered(), func(action live.Action) bool { return action.Key == key })
	if action.Op == "" || m.sending {
		return nil
	}
	var target row
	if action.Targeted {
		target = m.cursor.row // It is fixed now: rows may move while the user types.
	}
	request := live.Request{Op: action.Op, ID: cmp.Or(target.target, target.id), Revision: target.revision}
	p := &prompt{label: action.Label, request: request, inputs: action.Inputs, about: target.details}
	if !action.Form && action.Targeted && m.cursor.meantAnother(action.Op) {
		m.notice = notice{text: "Nothing was done, as the list had only just moved. Read the row, and press again.", failed: true}
		return nil
	}
	if !action.Form {
		return m.send(p.request)
	}
	if action.Note != "" {
		p.about = append([]string{warn(action.Note)}, p.about...)
	}
	draft := action.Op + " " + p.request.ID
	if m.drafts[draft] == nil {
		m.drafts[draft] = map[string]string{}
	}
	p.request.Values = m.drafts[draft]
	p.show(0)
	m.prompt = p
	return m.open(target.ref)
}

// open asks for all of one thing along with the overview.
func (m *model) open(ref overview.Ref) tea.Cmd {
	m.opened = ref
	if ref == "" {
		return nil
	}
	return m.lookAgain("", 0)
}

func (m *model) pressInPrompt(key tea.KeyPressMsg) tea.Cmd {
	p := m.prompt
	switch name := key.String(); {
	case m.sending:
	case name == "esc" && p.filters():
		m.prompt = nil
		return m.setFilter("")
	case name == "esc", name == "enter" && p.filters():
		m.prompt, m.opened = nil, ""
	case name == "tab":
		p.show(p.input + 1)
	case name == "shift+tab":
		p.show(p.input - 1)
	case name == "enter":
		if p.confirm() {
			return m.send(p.request)
		}
	default:
		before := string(p.text)
		p.edit(key)
		if string(p.text) != before {
			return m.edited()
		}
	}
	return nil
}

func (m *model) edited() tea.Cmd {
	if !m.prompt.filters() {
		m.prompt.keep()
		return nil
	}
	return m.setFilter(string(m.prompt.text))
}

func (m *model) setFilter(filter string) tea.Cmd {
	if filter == m.filter {
		return nil
	}
	m.filter = filter
	return m.lookAgain("", 0)
}
