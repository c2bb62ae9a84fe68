package watch

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"collab/internal/domain/overview"
)

// binding is the key for a verb. A verb with a question asks for text first.
type binding struct{ key, label, question string }

func bindingOf(verb overview.Verb) binding {
	switch verb {
	case overview.Claim:
		return binding{key: "c", label: "claim"}
	case overview.Override:
		return binding{key: "o", label: "override", question: "Decide instead"}
	case overview.Answer:
		return binding{key: "r", label: "answer", question: "Your answer"}
	case overview.AddTask:
		return binding{key: "n", label: "new task", question: "New task"}
	default:
		return binding{key: "a", label: "acknowledge"}
	}
}

func help() []string {
	return []string{
		bold("Keys"), "",
		"↑ ↓  j k      move; PgUp, PgDn, Home and End go further",
		"tab ← →       go to another section",
		"enter         read the row in full",
		"z             give the section the whole screen",
		"/             filter tasks by id, title or holder; esc clears it", "",
		"c             claim the task",
		"a             acknowledge the flag or message",
		"o             override the flag",
		"r             answer the question",
		"n             add a task", "",
		"q             quit",
	}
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
		m.reading, m.readTop = help(), 0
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

// verbs is what can be done with the cursor where it is.
func (m *model) verbs() []overview.Verb {
	verbs := m.cursor.row(m.sections).verbs
	if m.seen.Me != "" && !m.seen.Ended {
		verbs = append(slices.Clip(verbs), overview.AddTask)
	}
	return verbs
}

func (m *model) act(name string) tea.Cmd {
	for _, verb := range m.verbs() {
		bound := bindingOf(verb)
		if bound.key != name || m.sending {
			continue
		}
		// The target is fixed now: rows may move while the user types.
		selected := m.cursor.row(m.sections)
		action := overview.Action{Verb: verb, ID: selected.id}
		if verb == overview.AddTask {
			action.ID, selected.details = "", nil
		}
		if bound.question == "" {
			return m.send(action)
		}
		m.prompt = &prompt{label: bound.question, about: selected.details, action: action}
	}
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
		p.action.Text = string(p.text)
		return m.send(p.action)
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
