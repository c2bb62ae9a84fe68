package views

import (
	"slices"
	"strings"
	"time"

	"collab/flags"
	"collab/internal/domain/overview"
	"collab/internal/domain/presence"
	"collab/internal/feature/assistant"
	"collab/internal/feature/decisions"
	"collab/internal/feature/membership"
	"collab/internal/feature/messages"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Status sums up the session.
var Status = ops.LocalRead(spec.Op{
	Name: "status", Summary: "what needs you, who is doing what, and what is next",
	Tool: spec.Tool{Name: "status", Action: "status"},
}, status, sayStatus)

// StatusRequest may shorten the lists that grow.
type StatusRequest struct {
	Limit int `json:"limit,omitempty" help:"list at most this many ready tasks" mcp:"20"`
}

// ForPeople asks for no more than is printed.
func (r *StatusRequest) ForPeople() { r.Limit = view.ReadyShown }

// StatusResult is what needs the caller, who is there, and the work.
type StatusResult struct {
	ops.Whereabouts
	WaitingOnYou []overview.Item `json:"waiting_on_you"`
	Participants []Participant   `json:"participants"`
	view.Backlog
	InReview []view.Review      `json:"in_review"`
	Queue    []overview.Landing `json:"queue"`
	Flags    []flags.Flag       `json:"flags"`
	// FlagCount includes the flags that the limit left out.
	FlagCount int `json:"flag_count"`
	// Unread counts the caller's messages that have not been acknowledged.
	Unread   int                     `json:"unread"`
	Outbox   membership.OutboxResult `json:"outbox"`
	Worker   string                  `json:"worker,omitempty"`
	Lease    string                  `json:"lease"`
	Deadline time.Time               `json:"deadline,omitzero"`
	EndedBy  string                  `json:"ended_by,omitempty"`
	// Rewritten says that the branch's history was replaced since `recover` last ran.
	Rewritten bool `json:"rewritten,omitempty"`
	// Now is the time by which the rest was judged.
	Now time.Time `json:"now"`
	view.Freshness
}

// Participant is a person and their agents.
type Participant struct {
	Handle string           `json:"handle"`
	Agents []overview.Agent `json:"agents"`
}

func status(r *ops.Reading, request StatusRequest) (StatusResult, error) {
	result := StatusResult{
		Whereabouts: r.Call.Whereabouts(r.Reader), WaitingOnYou: waitingOnMe(r.Reader), Participants: participants(r.Reader),
		Backlog: view.NewBacklog(r.Reader, request.Limit), Flags: list.OrEmpty(decisions.Waiting(r.Reader)), Outbox: membership.DescribeOutbox(r.Call.Service),
		Lease: text.Span(r.Session.Lease), Deadline: r.Session.Deadline, EndedBy: r.Session.EndedBy, Now: r.Now.Second(),
	}
	result.InReview = view.Reviews(r.Reader, request.Limit)
	result.Queue = inLine(r.Reader)
	result.FlagCount = len(result.Flags)
	if request.Limit > 0 {
		result.Flags = list.First(result.Flags, request.Limit)
	}
	if r.Me.Agent != "" {
		result.Unread = messages.Items(r, 0).More
		result.Worker = assistant.StatusLine(r)
		result.Rewritten = r.Call.Link.Engine.Known().Rewritten
	}
	return result, nil
}

// participants is the roster, without those who have left.
func participants(r *team.Reader) []Participant {
	people := []Participant{}
	for _, agent := range r.Roster().Agents {
		if agent.Left {
			continue
		}
		handle := presence.Handle(agent.ID)
		i := slices.IndexFunc(people, func(p Participant) bool { return p.Handle == handle })
		if i < 0 {
			i, people = len(people), append(people, Participant{Handle: handle})
		}
		people[i].Agents = append(people[i].Agents, view.NewAgent(r, agent))
	}
	return people
}

func sayStatus(p *words.Printer, r StatusResult) {
	sayNeeds(p, r)
	sayTeam(p, r)
	decisions.SayWaiting(p, r.Flags, r.FlagCount)
	if r.EndedBy != "" {
		r.Ready = nil
	}
	sayLine(p, r.Queue, r.Now)
	view.SayReviews(p, r.InReview)
	view.SayBacklog(p, r.Backlog)
	membership.SayOutboxSummary(p, r.Outbox)
	if r.Worker != "" {
		p.Heading("%s", text.Line(r.Worker, 4*words.TitleWidth))
	}
	if r.Rewritten {
		p.Heading("The branch's history was rewritten, and this clone has adopted it. `collab recover` erases the old one here.")
	}
}

func sayNeeds(p *words.Printer, r StatusResult) {
	const mostShown = 16
	if len(r.WaitingOnYou) > 0 {
		p.Heading("Waiting on you")
	}
	for _, waiting := range list.First(r.WaitingOnYou, mostShown) {
		from, age := words.Short(waiting.From), text.Span(r.Now.Sub(waiting.Since))
		if waiting.ID == "" {
			p.Line("  %s has been blocked for %s: %s", from, age, words.Short(waiting.Text))
		} else {
			p.Line("  %s asked %s ago: %s (collab answer %s TEXT)", from, age, words.Short(waiting.Text), waiting.ID)
		}
	}
	if r.Unread > 0 {
		p.Heading("%s in your inbox: collab inbox", text.Count(r.Unread, "item"))
	}
}

func sayTeam(p *words.Printer, r StatusResult) {
	title := "Session " + words.Short(r.Session)
	title += text.Optional(", where you are %s", r.Agent)
	if r.EndedBy != "" {
		title += "; ended by " + words.Short(r.EndedBy)
	} else if left := r.Deadline.Sub(r.Now); left > 0 {
		title += "; " + text.Span(left) + " to the deadline"
	}
	p.Heading("%s", title)
	var rows [][]string
	for _, person := range r.Participants {
		for _, agent := range person.Agents {
			seen := "seen " + text.Span(r.Now.Sub(agent.LastSeen)) + " ago"
			rows = append(rows, []string{agent.Agent, strings.TrimSpace(agent.Role + " " + agent.Model), agent.Doing(), seen, words.Short(agent.Activity)})
		}
	}
	p.Table(rows)
}
