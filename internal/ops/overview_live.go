package ops

import (
	"context"
	"fmt"
	"strings"
	"time"

	"collab/internal/domain/overview"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// heartbeat is how long a live view goes without an answer when nothing changes.
const heartbeat = 5 * time.Second

// Live lets a view follow the team and act on it, through the table.
func Live(c *Client) overview.Team { return live{c} }

type live struct{ client *Client }

// Look is a background call: a screen that was left on must not keep its owner's claims alive.
func (l live) Look(ctx context.Context, query overview.Query) (*overview.Overview, error) {
	c := l.client.Cached()
	c.Caller.Background = true
	if _, err := Do(ctx, c, Await, AwaitRequest{Tip: query.After, Timeout: heartbeat}); err != nil {
		return nil, err
	}
	return Do(ctx, c, Overview, OverviewRequest{Filter: query.Filter})
}

// Do adds any alerts to the outcome, since a view has no standard error.
func (l live) Do(ctx context.Context, action overview.Action) (string, error) {
	var alerts []string
	c := *l.client
	c.Confirm, c.Alert = nil, func(alert string) { alerts = append(alerts, alert) }
	outcome, err := act(ctx, &c, action)
	if err != nil {
		return "", err
	}
	return strings.Join(append([]string{outcome}, alerts...), " "), nil
}

// act returns an outcome that means nothing if there is an error too.
func act(ctx context.Context, c *Client, action overview.Action) (string, error) {
	switch action.Verb {
	case overview.Claim:
		claim, err := Do(ctx, c, Claim, ClaimRequest{ID: action.ID})
		return fmt.Sprintf("You hold %s.", claim.Task), err
	case overview.Accept:
		accepted, err := Do(ctx, c, FlagAck, FlagAckRequest{IDs: []string{action.ID}})
		if err == nil && len(accepted.Flags[0].History) > 0 {
			flag := accepted.Flags[0]
			return fmt.Sprintf("%s overrode %s meanwhile. In force now: %s", flag.DecidedBy(), flag.ID, brief(flag.Decision)), nil
		}
		return fmt.Sprintf("Acknowledged %s.", accepted.ID), err
	case overview.Override:
		overridden, err := Do(ctx, c, Override, OverrideRequest{ID: action.ID, Decision: action.Text})
		if len(overridden.Rework) == 0 {
			return fmt.Sprintf("Overrode %s.", overridden.ID), err
		}
		return fmt.Sprintf("Overrode %s. To rework: %s.", overridden.ID, text.List(overridden.Rework, overviewNames)), err
	case overview.Answer:
		sent, err := Do(ctx, c, Answer, AnswerRequest{ID: action.ID, Text: action.Text})
		if sent.Queued {
			return "Your answer is queued, and goes out when the remote is back.", err
		}
		return fmt.Sprintf("Answered %s.", text.List(sent.To, overviewNames)), err
	case overview.Acknowledge:
		acked, err := Do(ctx, c, Ack, AckRequest{IDs: []string{action.ID}})
		return fmt.Sprintf("Acknowledged %s.", strings.Join(acked.Acked, ", ")), err
	case overview.AddTask:
		task, err := Do(ctx, c, TaskAdd, TaskAddRequest{Title: action.Text, After: action.After, Type: action.Type, Priority: action.Priority})
		return fmt.Sprintf("Added %s.", task.ID), err
	default:
		return "", fault.New(fault.Invalid, "%q is not something that a view can do.", text.Line(string(action.Verb), 40)).WithHint("Reload the page.")
	}
}
