package tasklist

import (
	"slices"
	"strings"

	"collab/claims"
	"collab/internal/leaf/text"
)

// A meaning is what a tool's word for a state comes to.
type meaning uint8

const (
	unknown meaning = iota
	open
	// postponed is open, but not to be started before anything else.
	postponed
	done
	cancelled
)

// status is how a task with that meaning has ended, or empty.
func (m meaning) status() claims.State {
	return map[meaning]claims.State{done: claims.Done, cancelled: claims.Cancelled}[m]
}

// stateWord is a state's letters, or the sign that stands for them.
func stateWord(state string) string {
	word, _, _ := strings.Cut(state, "(")
	if word = Plain(word); word != "" {
		return word
	}
	return strings.Trim(state, " *\ufe0f")
}

func meaningOf(state string) meaning {
	switch stateWord(state) {
	case "open", "opened", "reopened", "new", "todo", "backlog", "ready", "pending", "planned", "notstarted", "unstarted", "notdone", "incomplete",
		"triage", "next", "upnext", "queued", "selectedfordevelopment", "inprogress", "indeterminate", "doing", "started", "active", "wip", "ongoing",
		"partial", "claimed", "review", "inreview", "codereview", "needsreview", "testing", "intesting", "qa", "inqa", "failed",
		"[ ]", "⬜", "☐", "🔲", "⏳", "🚧", "🔄":
		return open
	case "blocked", "deferred", "onhold", "hold", "paused", "postponed", "waiting", "later", "someday", "icebox", "draft":
		return postponed
	case "done", "closed", "completed", "complete", "finished", "merged", "resolved", "fixed", "shipped", "released", "deployed", "implemented",
		"x", "✅", "✓", "✔", "☑":
		return done
	case "cancelled", "canceled", "duplicate", "duplicated", "wontdo", "wontfix", "willnotdo", "willnotfix", "notplanned", "rejected", "declined",
		"dropped", "abandoned", "obsolete", "invalid", "superseded", "skipped", "cannotreproduce", "outofscope", "descoped", "tombstone", "deleted", "removed":
		return cancelled
	}
	return unknown
}

func (l *List) meaningOf(state string) meaning {
	if given, named := l.states[stateWord(state)]; named {
		return given
	}
	return meaningOf(state)
}

// IsState reports whether a heading is the name of a state.
func (l *List) IsState(name string) bool { return l.meaningOf(name) != unknown }

// Ending is the status that a heading or a key stands for, or empty if it ends nothing.
func (l *List) Ending(name string) claims.State {
	name = text.Fold(name[:min(len(name), 2*MaxName)])
	for _, noun := range []string{" tasks", " items", " work"} {
		name = strings.TrimSuffix(name, noun)
	}
	if Plain(name) == "x" {
		return ""
	}
	return l.meaningOf(strings.TrimPrefix(name, "recently ")).status()
}

// setState reads a state. Where teams make up their own, one that is not known is open.
func (l *List) setState(e *Entry, state string, ownStates bool) {
	switch means := l.meaningOf(state); {
	case means == postponed:
		e.postponed = true
		l.Label(e, state)
	case means != unknown:
		e.End(means.status())
	case ownStates:
		l.Remark("The state %s is not known, so it ends no task. If it should, give --state %s.", Quote(state), text.ShellWord(text.Line(state, MaxName)+"=done"))
	default:
		l.Refuse(Invalid(e.Line, "%s is not a known state.", Quote(state)).
			WithHint("Say what it means with `collab task import FILE --state %s`, or =done, or =cancelled.", text.ShellWord(text.Line(state, MaxName)+"=open")))
	}
}

// ReadSign reads a box like "[-]", which is "started" in some lists and "cancelled" in others.
func (l *List) ReadSign(e *Entry, sign string) {
	if l.meaningOf(sign) == unknown {
		l.Remark("Tasks marked %s are read as open. If they are cancelled, give --state %s.", sign, text.ShellWord(sign+"=cancelled"))
		return
	}
	l.setState(e, sign, true)
}

// ReadLabels applies the labels that stand for a priority or a state, where a tracker has no field for it.
func (e *Entry) ReadLabels() {
	for _, label := range e.Labels {
		// "prio:p1", "status::blocked"
		value := label[strings.LastIndexAny(label, ":/")+1:]
		plain := Plain(value)
		if strings.Contains(label, "prio") || len(plain) == len("p0") && plain[0] == 'p' || plain == "critical" || plain == "urgent" {
			e.SetNamedPriority(label)
		}
		if slices.Contains([]string{"duplicate", "wontfix", "wontdo", "invalid"}, plain) {
			e.End(claims.Cancelled)
		}
		e.postponed = e.postponed || meaningOf(value) == postponed
	}
}

// End gives a task a status. What was cancelled is closed too, so that wins.
func (e *Entry) End(status claims.State) {
	if e.Status != claims.Cancelled && status != "" {
		e.Status = status
	}
}

func (l *List) setFinished(e *Entry, f Field, value string) {
	word := stateWord(value)
	isDate := len(value) >= len("1/2/26") && strings.Count(value, "-")+strings.Count(value, "/")+strings.Count(value, ":")+strings.Count(value, ".") >= 2
	switch {
	case slices.Contains([]string{"false", "no", "n", "0", "❌"}, word) || meaningOf(value) == open:
	case !isDate && !slices.Contains([]string{"true", "yes", "y", "1"}, word) && meaningOf(value) != done:
		l.Refuse(Invalid(e.Line, "%s does not say whether the task is done.", Quote(value)).WithHint("Write true or false."))
	case f == Done:
		e.End(claims.Done)
	default:
		e.End(claims.Cancelled)
	}
}

// SaysCancelled reports whether a sentence starts by saying that a task was never done.
func SaysCancelled(reason string) bool {
	words := strings.Fields(reason[:min(len(reason), MaxName)])
	for n := 1; n <= min(len(words), 3); n++ {
		// "Removed the old flag" is what was done.
		start := strings.Join(words[:n], " ")
		if meaningOf(start) == cancelled && !slices.Contains([]string{"removed", "deleted", "dropped", "invalid", "skipped", "rejected"}, Plain(start)) {
			return true
		}
	}
	return false
}
