// Package live is what the board and `watch` share: following the overview, and acting on it
// through the operations' own descriptions and words.
package live

import (
	"context"
	"strings"
	"time"

	"collab/internal/domain/inbox"
	"collab/internal/domain/overview"
	"collab/internal/feature/views"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
)

// Team is all that a live view needs of the rest of the program.
type Team interface {
	// Look returns the overview. If after is the present version, it first waits until the
	// state changes, or for a few seconds, since leases and connections lapse without a change.
	Look(ctx context.Context, after string, request views.OverviewRequest) (*overview.Overview, error)
	// Do acts as the viewer, and says what happened. That may take several lines.
	Do(ctx context.Context, request Request) (string, error)
}

// heartbeat is how long a view goes without an answer when nothing changes.
const heartbeat = 5 * time.Second

// New is the team as a client sees it.
func New(client *ops.Client) Team { return team{client} }

type team struct{ client *ops.Client }

// Look is a background call: a screen that was left on must not keep its owner's claims alive.
func (t team) Look(ctx context.Context, after string, request views.OverviewRequest) (*overview.Overview, error) {
	c := t.client.Cached()
	c.Caller.Background = true
	if _, err := ops.Do(ctx, c, ops.Await, ops.AwaitRequest{Tip: after, Timeout: heartbeat}); err != nil {
		return nil, explain(err)
	}
	seen, err := ops.Do(ctx, c, views.Overview, request)
	if err != nil {
		return nil, explain(err)
	}
	for i, item := range seen.Needs.Items {
		oldNotice := item.Kind == inbox.Override && item.Revision == 0
		if item.Kind == inbox.LeaseLost || item.Kind == inbox.Conflict || oldNotice { // These are collab's own words.
			seen.Needs.Items[i].Text = respell(item.Text)
		}
	}
	return seen, nil
}

// Do adds any alerts to the outcome or the refusal, since a view has no standard error.
func (t team) Do(ctx context.Context, request Request) (string, error) {
	op, filled, err := request.build()
	if err != nil {
		return "", err
	}
	var alerts []string
	c := *t.client
	c.Confirm, c.Alert = nil, func(alert string) { alerts = append(alerts, alert) }
	result, err := op.Run(ctx, &c, filled)
	if err != nil {
		failure := fault.From(explain(err, alerts...))
		return "", failure.WithHint("%s", relabel(failure.Hint, op.Spec()))
	}
	p := &words.Printer{NoAdvice: true, Spell: respell}
	op.Say(p, result)
	p.Lines(alerts)
	return strings.TrimSpace(p.String()), explain(op.Shown(ctx, &c, result))
}

// explain puts a failure, if there is one, into a view's words. Its message stays, as it may quote a teammate.
func explain(err error, alerts ...string) error {
	if err == nil {
		return nil
	}
	failure := *fault.From(err)
	failure.Hint = strings.ReplaceAll(respell(strings.Join(append([]string{failure.Hint}, alerts...), "\n")), "`", "")
	return &failure
}
