package ideas

import (
	"strings"

	"collab/brainstorm"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Add appends to the caller's input.
var Add = ops.Queued(spec.Op{
	Name: "brainstorm add", Summary: "add your ideas, as bullets or prose", FileLimit: brainstorm.MaxInput,
	Details: "Without FILE it reads what is piped in or, at a terminal, opens $VISUAL or $EDITOR.",
	Tool:    spec.Tool{Name: "brainstorm", Action: "add", About: "share the user's ideas, only once they have accepted the wording"},
}, nil, add, sayAdded)

// AddRequest is more of the caller's ideas.
type AddRequest struct {
	Text string `json:"text" cli:"[FILE]" help:"the person's ideas, as bullets or prose"`
}

// Validate checks that the text can be stored, and has an idea in it.
func (r *AddRequest) Validate() error {
	_, err := brainstorm.Preview("", r.Text)
	return err
}

// AddResult is input that the remote has, or that is queued.
type AddResult struct {
	Path string `json:"path"`
	// Ideas are the new ones. If there are none, nothing was stored.
	Ideas []brainstorm.Idea `json:"ideas"`
	view.Delivery
}

func add(w *team.Writer, request AddRequest) (AddResult, error) {
	added, err := brainstorm.Add(w.Tx, w.Me.Handle, w.Me.Agent, request.Text, w.AskedAt)
	return AddResult{Path: brainstorm.InputPath(w.Me.Handle), Ideas: list.OrEmpty(added)}, err
}

func sayAdded(p *words.Printer, r AddResult) {
	const most = 20
	count := text.Count(len(r.Ideas), "idea")
	switch {
	case len(r.Ideas) == 0:
		p.Line("All of that is already in %s; nothing changed.", r.Path)
	case r.Queued:
		p.Line("Queued %s for %s, to be pushed once the remote can be reached.", count, r.Path)
	default:
		p.Line("Added %s to %s, and pushed it.", count, r.Path)
	}
	p.Table(list.Map(list.First(r.Ideas, most), func(idea brainstorm.Idea) []string { return []string{idea.ID, words.Short(idea.Text)} }))
	p.More(len(r.Ideas)-most, "collab brainstorm show")
}

// Show lists the ideas.
var Show = ops.Read(spec.Op{
	Name: "brainstorm show", Summary: "list every idea, and what became of it",
	Tool: spec.Tool{Name: "show", Action: "ideas", About: "everyone's brainstorm"},
}, show, sayIdeas)

// ShowRequest may leave out the ideas that have been dealt with.
type ShowRequest struct {
	Pending bool `json:"pending,omitempty" cli:"--pending" help:"only ideas that are not consolidated yet"`
}

// Idea is an idea and what became of it.
type Idea struct {
	brainstorm.Idea
	Tasks []string `json:"tasks"`
	// Skipped is the reason why it became no task.
	Skipped string `json:"skipped,omitempty"`
}

// ShowResult is everyone's ideas.
type ShowResult struct {
	Ideas   []Idea `json:"ideas"`
	Pending int    `json:"pending"`
	// Basis goes into a plan, to show which ideas it was made from.
	Basis string `json:"basis"`
	// Consolidating is the agent that has the consolidation lease, if any.
	Consolidating string `json:"consolidating,omitempty"`
	view.Freshness
}

func show(r *team.Reader, request ShowRequest) (ShowResult, error) {
	ledger := brainstorm.Open(r.View, r.Board())
	result := ShowResult{Pending: len(ledger.Pending), Basis: ledger.Basis}
	result.Broken = ledger.SetAside
	ideas := ledger.Ideas
	if request.Pending {
		ideas = ledger.Pending
	}
	result.Ideas = list.Map(ideas, func(idea brainstorm.Idea) Idea {
		tasks, skipped := ledger.Fate(idea.ID)
		return Idea{idea, tasks, skipped}
	})
	if hold := brainstorm.Holding(r.View, r.Now); hold != nil {
		result.Consolidating = hold.Holder
	}
	return result, nil
}

func sayIdeas(p *words.Printer, r ShowResult) {
	under := ""
	for _, idea := range r.Ideas {
		if heading := strings.TrimSuffix(idea.Author+": "+idea.Topic, ": "); heading != under {
			p.Heading("%s", words.Short(heading))
			under = heading
		}
		lead, details, _ := strings.Cut(idea.Text, "\n")
		if idea.Skipped != "" {
			lead += "  [skipped: " + words.Short(idea.Skipped) + "]"
		} else if len(idea.Tasks) > 0 {
			lead += "  [" + text.List(idea.Tasks, 5) + "]"
		}
		p.Line("  %s  %s", idea.ID, lead)
		p.Quote(details)
	}
	switch {
	case r.Consolidating != "":
		p.Heading("%s pending (basis %s); %s is consolidating.", text.Count(r.Pending, "idea"), r.Basis, words.Short(r.Consolidating))
	case r.Pending > 0:
		p.Heading("%s pending (basis %s). Next: collab brainstorm consolidate --dry-run", text.Count(r.Pending, "idea"), r.Basis)
	default:
		p.Heading("No ideas are pending. Add some with `collab brainstorm add`.")
	}
}
