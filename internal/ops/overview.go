package ops

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"collab/gitstate"
	"collab/gitstate/transport"
	"collab/internal/domain/overview"
	"collab/internal/leaf/text"
)

func overviewOps() []Operation { return []Operation{Overview} }

// What a live view holds: rows in a list, characters in a text, and names in a short list.
const (
	overviewRows  = 50
	overviewLine  = 200
	overviewText  = 1000
	overviewNames = 4
)

// OverviewRequest may narrow the tasks.
type OverviewRequest struct {
	Filter string `json:"filter,omitempty" jsonschema:"only tasks whose id, title or holder has each of these words"`
}

// Validate bounds the filter.
func (r *OverviewRequest) Validate() error {
	r.Filter = text.Line(r.Filter, overviewLine)
	return nil
}

// Overview is the team at a glance, for the terminal view and the web board.
var Overview = hosted("overview", func(ctx context.Context, c *Call, request OverviewRequest) (o *overview.Overview, err error) {
	err = c.Read(ctx, func(s *State) error {
		o = s.overview(ctx, request.Filter)
		return nil
	})
	return o, err
}).reading()

func (s *State) overview(ctx context.Context, filter string) *overview.Overview {
	where, freshness := s.whereabouts(), s.Freshness()
	g := glance{State: s, rows: overviewRows, words: strings.Fields(strings.ToLower(filter)), acts: s.call.Member() == nil && !s.Session.Ended()}
	o := g.shared()
	o.Version, o.Session, o.Now = s.Snapshot.Tip().String(), text.Line(where.Session, overviewLine), s.Now.Time.UTC()
	o.Project = cmp.Or(strings.TrimSuffix(path.Base(transport.Canonical(where.URL)), ".git"), "collab")
	o.Stale, o.WhyStale, o.Broken.Items = freshness.Stale, freshness.StaleReason.Sentence(), []string{}
	if !freshness.SyncedAt.IsZero() {
		// The time of a sync is by this machine's clock, and Now may be by the host's.
		o.SyncedAt = o.Now.Add(freshness.SyncedAt.Sub(s.call.Service.Clock().Wall)).Truncate(time.Second)
	}
	for _, broken := range freshness.Broken {
		o.Broken.Add(overviewNames, func() string { return text.Line(broken.Path, overviewLine) })
	}
	decisions := g.rankedDecisions()
	o.Flags, o.Needs = overview.First(decisions, g.rows), overview.First[overview.Item](nil, 0)
	if s.call.Member() == nil {
		o.Me, o.Needs, o.Queued = s.Me.Agent, g.needs(decisions), len(s.call.Service.describeOutbox().Queued)
	}
	o.Graph, g.critical = g.graph()
	o.Columns, o.Feed = g.columns(s.Board()), g.feed(ctx)
	return o
}

// glance makes the parts of an overview.
type glance struct {
	*State
	rows int
	// words filter the tasks.
	words []string
	// acts says that the viewer may write.
	acts     bool
	critical map[string]bool
}

// shared is what the live views and the page take alike. It reads no task.
func (g glance) shared() *overview.Overview {
	return &overview.Overview{
		Session: g.Session.Code, Ended: g.Session.Ended(), Deadline: g.Session.Deadline,
		People: g.people(), Conflicts: g.conflicts(), Columns: overview.NewColumns(),
	}
}

func (g glance) verbs(verbs ...overview.Verb) []overview.Verb {
	if !g.acts {
		return nil
	}
	return verbs
}

// excerpt is the start of a text, with its line breaks.
func excerpt(s string) string {
	if s = strings.TrimSpace(s); len(s) > overviewText {
		s = strings.ToValidUTF8(s[:overviewText], "") + "…"
	}
	return text.Terminal(s)
}

// brief is the start of a text, on one line.
func brief[S ~string](s S) string { return text.Line(excerpt(string(s)), overviewLine) }

func briefs[S ~string](all []S) (few []string) {
	for _, s := range all[:min(len(all), overviewNames)] {
		few = append(few, brief(s))
	}
	if len(all) > overviewNames {
		few = append(few, "…")
	}
	return few
}

// feed fetches older history, if this clone has too little, only for a caller who may wait.
func (g glance) feed(ctx context.Context) []overview.Entry {
	if !g.call.Caller.Cached {
		g.Updates(ctx, g.rows, time.Time{})
	}
	entries, commits := []overview.Entry{}, 0
	g.History(func(commit *gitstate.Commit) bool {
		for _, event := range slices.Backward(commit.Events) {
			if event.Kind != messageEvent && len(entries) < g.rows {
				entries = append(entries, overview.Entry{At: commit.Time, Kind: brief(event.Kind), By: brief(event.By), Text: excerpt(event.Text)})
			}
		}
		commits++
		return len(entries) < g.rows && commits < mostNewsCommits
	})
	return entries
}
