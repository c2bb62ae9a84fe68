package watch

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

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
		"/             filter tasks by id, title or holder; esc clears it", "",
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
		m.reading, m.readTop = m.cursor.row(m.sections).details, 0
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
	default:
		m.reading = nil
	}
}

// offered is what can be done with the cursor where it is: the row's actions, then those that need no row.
func (m *model) offered() []live.Action {
	mayAct := m.seen.Me != "" && !m.seen.Ended
	var offered []live.Action
	for _, name := range m.cursor.row(m.sections).actions {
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
	p := &prompt{request: live.Request{Op: action.Op}, inputs: list.Keep(action.Inputs, func(input live.Input) bool { return input.Required })}
	if action.Targeted {
		// The target is fixed now: rows may move while the user types.
		selected := m.cursor.row(m.sections)
		p.request.ID, p.about = selected.id, selected.details
	}
	if len(p.inputs) == 0 {
		p.inputs = list.First(action.Inputs, 1)
	}
	if len(p.inputs) == 0 {
		return m.send(p.request)
	}
	if action.Note != "" {
		p.about = append([]string{warn(action.Note)}, p.about...)
	}
	p.label, p.request.Values = p.inputs[0].Label, map[string]string{}
	m.prompt = p
	return nil
}

func (m *model) pressInPrompt(key tea.KeyPressMsg) tea.Cmd {
	p := m.prompt
	switch name := key.String(); {
	case m.sending:
	case name == "esc" && p.filters():
		m.prompt = nil
		return m.setFilter("")
	case name == "esc", name == "enter" && p.filters():
		m.prompt = nil
	case name == "enter":
		if p.confirm() {
			return m.send(p.request)
		}
	default:
		p.edit(key)
		return m.edited()
	}
	return nil
}

func (m *model) edited() tea.Cmd {
	if !m.prompt.filters() {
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
