package attempts

import (
	"strings"

	"collab/claims"
	"collab/internal/leaf/text"
)

// Work is what a client has left behind.
type Work struct {
	Coding bool
	// Failure is why the client broke off, if it did, and Said its last message.
	Failure, Said string
	Denied        []string
	// Committed says that the branch has commits of its own, and Merging that a merge is unresolved.
	Committed, Merging  bool
	Modified, Untracked []string
}

// Inspect returns why work cannot be handed in, or nil.
func (r Record) Inspect(w Work) *Setback {
	files := func(names []string) string { return text.Line(text.List(names, 10), 600) }
	setback := func(kind Kind, words string) *Setback {
		if len(w.Denied) > 0 {
			words += " Permissions refused: " + files(w.Denied) + "."
		}
		return &Setback{Kind: kind, Text: words}
	}
	switch {
	case w.Failure != "":
		return setback(BrokeOff, "The agent broke off: "+w.Failure+".")
	case !w.Coding && strings.TrimSpace(w.Said) == "":
		return setback(NoWork, "The agent gave no result.")
	case !w.Coding && !w.Committed:
		return nil
	case w.Merging:
		return setback(Uncommitted, "A merge is unfinished. Resolve the conflicts that `git status` lists, add the files, and commit.")
	case len(w.Modified) > 0:
		return setback(Uncommitted, "Changes are not committed: "+files(w.Modified)+". Commit or restore them.")
	case !w.Committed && len(w.Untracked) > 0:
		return setback(NoWork, "Nothing was committed. These files are new: "+files(w.Untracked)+".")
	case !w.Committed && w.Said != "":
		return setback(NoWork, "Nothing was committed. The agent said: "+text.Line(w.Said, 600))
	case !w.Committed:
		return setback(NoWork, "Nothing was committed.")
	case len(w.Untracked) > 0 && !r.Reminded:
		return setback(Untracked, "These new files are not committed: "+files(w.Untracked)+". Commit those that belong to the task; the rest will not land.")
	default:
		return nil
	}
}

// MayFinishItself reports whether a job's agent may mark its task as done, rather than leave that to the
// runner. Code must have landed; only rework may turn out to need none.
func MayFinishItself(task *claims.Task, landed, unlanded bool) bool {
	return !unlanded && (landed || task.Type != claims.Coding || len(task.Rework) > 0)
}

// WithheldTools are those that a job's agent lacks: what the runner does itself, or what is for people to do.
func WithheldTools() []string { return []string{"join", "claim", "land", "brainstorm", "override"} }
