package view

import (
	"encoding/json"
	"time"

	"collab/claims"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/state/team"
)

// Claim is a claim as users see it.
type Claim struct {
	Task       string         `json:"task"`
	Title      string         `json:"title"`
	Holder     string         `json:"holder"`
	Generation int            `json:"generation"`
	RenewedAt  time.Time      `json:"renewed_at"`
	ExpiresAt  time.Time      `json:"expires_at"`
	Standing   lease.Standing `json:"standing"`
	// Lease says the same in words: "renewed 40s ago, 9m left".
	Lease string `json:"lease"`
}

// Claims describes some claims.
func Claims(r *team.Reader, held ...*claims.Claim) []Claim {
	board := r.Board()
	return list.Map(held, func(claim *claims.Claim) Claim {
		return Claim{
			Task: claim.Task, Title: board.Title(claim.Task), Holder: claim.Holder, Generation: claim.Generation, RenewedAt: claim.RenewedAt.UTC().Truncate(time.Second),
			ExpiresAt: claim.ExpiresAt(), Standing: claim.Standing(r.Now), Lease: claim.Describe(r.Now),
		}
	})
}

// Row is the claim in a table.
func (c Claim) Row() []string { return []string{c.Task, c.Holder, words.Short(c.Title), c.Lease} }

// Grant is a claim that was just made.
type Grant struct {
	Claim
	PreviousHolder string `json:"previous_holder"`
	// Renewed says that the caller already held the task.
	Renewed bool `json:"renewed"`
	// Guidance says that there is a description, notes, inputs or decisions to read first.
	Guidance bool `json:"guidance"`
	// Details has them, unless they are too long to be given here: then `task show` does.
	Details *Task `json:"details,omitempty"`
	// Brief and Deadline are the team's.
	Brief    string    `json:"brief,omitempty"`
	Deadline time.Time `json:"deadline,omitzero"`
}

// NewGrant describes what Writer.Claim or Handoff returned.
func NewGrant(r *team.Reader, grant claims.Grant) Grant {
	const forTheRest = 4 << 10
	task := NewTask(r, grant.Task)
	task.Claim = nil // The grant is that.
	described := Grant{
		Claim: Claims(r, grant.Claim)[0], PreviousHolder: grant.Previous, Renewed: grant.Renewed, Brief: string(r.Session.Brief), Deadline: r.Session.Deadline,
		Guidance: task.Body != "" || len(task.Notes)+len(task.Rework)+len(task.Decisions)+len(task.Inputs) > 0, Details: &task,
	}
	if encoded, _ := json.Marshal(described); len(encoded) > text.MaxOutput-forTheRest { // It holds nothing that JSON cannot.
		described.Details = nil
	}
	return described
}

// SayDetails prints all that is needed to build the task.
func (g Grant) SayDetails(p *words.Printer) {
	if p.NoAdvice {
		return // A view shows the task itself.
	}
	if g.Details == nil {
		p.Line("Read this first: collab task show %s", g.Task)
	} else if len(g.Details.Paths) > 0 {
		p.Line("Likely paths: %s", text.Line(text.List(g.Details.Paths, 20), 600))
	}
	SayBrief(p, g.Brief, g.Deadline)
	if g.Details != nil {
		sayGuidance(p, *g.Details)
	}
}

// SayBrief prints the team's deadline and its brief, if it has them.
func SayBrief(p *words.Printer, brief string, deadline time.Time) {
	if !deadline.IsZero() {
		p.Line("The deadline is %s.", words.Day(deadline))
	}
	p.Section(brief, "The team's brief")
}

// Finish is where a task stands after its claim ended.
type Finish struct {
	Task  string       `json:"task"`
	Title string       `json:"title"`
	State claims.State `json:"state"`
	// Unblocked are the tasks that this made ready.
	Unblocked []string `json:"unblocked"`
	// Already says that it stood so before, and nothing changed.
	Already bool `json:"already"`
	// Unlanded names the task's branch, if it was finished without its pushed commits.
	Unlanded string `json:"unlanded,omitempty"`
}

// EndTask is Writer.EndTask, with its outcome described.
func EndTask(w *team.Writer, task *claims.Task, ending claims.Ending) Finish {
	task, unblocked := w.EndTask(task, ending)
	return Finish{Task: task.ID, Title: string(task.Title), State: w.Board().State(task), Unblocked: claims.IDs(unblocked)}
}

// Unchanged describes a task that had already ended as the caller wanted.
func Unchanged(r *team.Reader, task *claims.Task) Finish {
	return Finish{Task: task.ID, Title: string(task.Title), State: r.Board().State(task), Unblocked: []string{}, Already: true}
}

// SayUnblocked names the tasks that became ready, if any did.
func (f Finish) SayUnblocked(p *words.Printer) {
	p.Optional("That unblocks %s.", text.List(f.Unblocked, 10))
}
