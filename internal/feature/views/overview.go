package views

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"collab/claims"
	"collab/gitstate/commits"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/internal/domain/overview"
	"collab/internal/feature/membership"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// Overview is what the terminal view and the web board draw.
var Overview = ops.LocalRead(spec.Op{Name: "overview"}, readOverview, nil)

// What a live view holds: rows in a list, characters in a line and in a text, and names in a short list.
const (
	overviewRows  = 50
	mostRows      = 1000
	overviewLine  = 200
	overviewText  = 1000
	overviewNames = 4
)

// OverviewRequest says what a view shows.
type OverviewRequest struct {
	// Filter keeps the tasks whose id, title, holder, state or labels have each of its words.
	Filter string `json:"filter,omitempty"`
	// Rows asks for longer lists.
	Rows int `json:"rows,omitempty"`
	// History fetches older commits first, for a view that will go on to show what is in them.
	History bool `json:"history,omitempty"`
	// Open asks for all that is known of a few things.
	Open []overview.Ref `json:"open,omitempty"`
}

// Validate bounds the request.
func (r *OverviewRequest) Validate() error {
	r.Filter = text.Line(r.Filter, overviewLine)
	r.Rows, r.Open = min(r.Rows, mostRows), list.First(r.Open, overviewNames)
	return nil
}

// builder makes the parts of an overview.
type builder struct {
	*team.Reader
	rows   int
	filter []string
	// named are the tasks whose ids are words of the filter.
	named map[string]*claims.Task
	// answers are the viewer's that wait in the outbox, by the message that they answer.
	answers map[string]string
	// actions are the operations that the viewer is offered: none unless they may write.
	actions  []spec.Op
	critical map[string]bool
}

func readOverview(r *ops.Reading, request OverviewRequest) (*overview.Overview, error) {
	const mostMessages = 1000
	member, where := r.Call.Member() == nil, r.Call.Whereabouts(r.Reader)
	b := builder{Reader: r.Reader, rows: max(request.Rows, overviewRows)}
	b.setFilter(request.Filter)
	if request.History {
		r.Updates(ops.MostRecalled, time.Time{})
	}
	if member && !r.Session.Ended() {
		b.actions = list.Map(ops.WithAction(r.Call.Service.Features), ops.Operation.Spec)
	}
	o := b.shared()
	o.Version, o.Session, o.Now = r.Snapshot.Tip().String(), text.Line(where.Session, overviewLine), r.Now.Time.UTC()
	o.Project = cmp.Or(strings.TrimSuffix(path.Base(transport.Canonical(where.URL)), ".git"), "collab")
	o.Stale, o.WhyStale = r.Age.Stale, r.Age.StaleReason.Sentence()
	if !r.Age.SyncedAt.IsZero() {
		// The time of a sync is by this machine's clock, and Now may be by the host's.
		o.SyncedAt = o.Now.Add(r.Age.SyncedAt.Sub(r.Call.Service.Clock().Wall)).Truncate(time.Second)
	}
	o.Broken = overview.FirstAs(r.Broken(), overviewNames, func(broken tree.Broken) string { return oneLine(broken.Path) })
	open := b.rankedDecisions()
	o.Flags, o.Needs = overview.FirstAs(open, b.rows, shorten), overview.First[overview.Item](nil, 0)
	if member {
		waiting := r.Call.Service.Local.Outbox().Waiting()
		o.Me, o.Queued, b.answers = r.Me.Agent, len(waiting), queuedAnswers(waiting)
		cursor := r.Cursor()
		unread, _ := cursor.Index.List(r.View, false, mostMessages)
		o.Needs, o.Recap = b.needs(open, unread), b.recap(r)
	}
	o.Graph, b.critical = b.graph()
	o.Columns, o.Feed = b.columns(r.Board()), b.feed(r)
	o.Pace, o.Bases, o.Details = b.pace(), b.bases(), b.details(r, request.Open)
	if task := b.named[strings.Join(b.filter, " ")]; task != nil {
		o.Named = task.ID
	}
	return o, nil
}

// shared is what the live views and the page take alike. It reads no task.
func (b builder) shared() *overview.Overview {
	frozen, unoffered := "", membership.Thaw.Spec().Name
	if b.Session.Freeze != nil {
		frozen, unoffered = b.Session.Freeze.String(), membership.Freeze.Spec().Name
	}
	return &overview.Overview{
		Frozen: frozen, Unoffered: []string{unoffered},
		Session: b.Session.Code, Ended: b.Session.Ended(), Deadline: b.Session.Deadline,
		People: b.people(), Landing: b.landing(), Conflicts: b.conflicts(), Columns: overview.NewColumns(),
	}
}

// offer names some operations, for a viewer who may act.
func (b builder) offer(operations ...ops.Operation) []string {
	if len(b.actions) == 0 {
		return nil
	}
	return list.Map(operations, func(op ops.Operation) string { return op.Spec().Name })
}

// taskActions names the operations whose descriptions offer them on a task in a state.
func (b builder) taskActions(state claims.State) (names []string) {
	for _, op := range b.actions {
		target := list.Find(op.Fields(), spec.Field.IsTarget)
		takesTask := target.Value == "ID" || target.Value == "TASK"
		if takesTask && (len(target.Choices) == 0 || slices.Contains(target.Choices, string(state))) {
			names = append(names, op.Name)
		}
	}
	return names
}

// feed fetches older history, if this clone has too little, only for a caller who may wait.
func (b builder) feed(r *ops.Reading) []overview.Entry {
	if !r.Call.Caller.Cached {
		r.Updates(b.rows, time.Time{})
	}
	entries, visited := []overview.Entry{}, 0
	r.History(func(commit *commits.Commit) bool {
		for _, event := range slices.Backward(commit.Events) {
			if event.Kind != team.MessageEvent {
				entries = append(entries, b.entry(ops.Update{Event: event, At: commit.Time}))
			}
		}
		visited++
		return len(entries) < b.rows && visited < ops.MostRecalled
	})
	return list.First(entries, b.rows)
}

func (b builder) entry(update ops.Update) overview.Entry {
	return overview.Entry{At: update.At, Kind: oneLine(update.Kind), By: oneLine(update.By), Text: excerpt(update.Text), Ref: b.subjectOf(update.Event)}
}

// subjectOf goes by the event's kind, since a team's own id for a task may look like a flag's.
func (b builder) subjectOf(event tree.Event) overview.Ref {
	if slices.Contains([]string{"flagged", "accepted", "overrode", "heeded"}, event.Kind) {
		return overview.FlagRef(event.Subject)
	}
	if task := b.Board().Find(event.Subject); task != nil {
		return overview.TaskRef(task.ID)
	}
	return ""
}

// excerpt is the start of a text, with its line breaks.
func excerpt(s string) string {
	s = strings.TrimSpace(s)
	if len(s) > overviewText {
		s = strings.ToValidUTF8(s[:overviewText], "") + "…"
	}
	return text.Terminal(s)
}

// oneLine is the start of a text, without them.
func oneLine[S ~string](s S) string { return text.Line(excerpt(string(s)), overviewLine) }

// firstNames is the start of a list, and how many more it has.
func firstNames(all []string) []string {
	few := list.Map(list.First(all, overviewNames), oneLine[string])
	if len(all) > overviewNames {
		few = append(few, fmt.Sprintf("+%d more", len(all)-overviewNames))
	}
	return few
}
