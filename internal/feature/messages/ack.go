package messages

import (
	"cmp"
	"context"
	"math"
	"slices"

	"collab/flags"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Ack takes messages out of the inbox. Doing so again changes nothing.
var Ack = ops.Queued(spec.Op{
	Name: "ack", Summary: "acknowledge messages; their senders can see it",
	Tool:   spec.Tool{Name: "message", Action: "ack", About: "take messages that you have dealt with out of your inbox"},
	Action: spec.Action{Label: "Acknowledge", Key: "a"},
}, checkAck, ack, sayAcked).Prepared(prepareAck).ForMembers()

// AckRequest names messages that have been dealt with.
type AckRequest struct {
	IDs []string `json:"ids" cli:"MESSAGE..." view:"-" help:"ids of messages, like M4"`
	// All adds the whole inbox. What waits for a person is then left, and not refused.
	All bool `json:"all,omitempty" mcp:"-"`
}

// Lazy lets it wait for another write's push.
func (AckRequest) Lazy() bool { return true }

// AckResult lists what is now acknowledged.
type AckResult struct {
	Acked []string `json:"acked"`
	// Left is what an agent may not acknowledge.
	Left []string `json:"left,omitempty"`
	view.Delivery
}

// prepareAck settles what only this clone knows: what is in the inbox, and which ids are news.
// News needs no acknowledging, but `sync` lists it with the rest.
func prepareAck(ctx context.Context, call *ops.Call, request AckRequest) (AckRequest, error) {
	if !request.All && !slices.ContainsFunc(request.IDs, looksLikeNews) {
		return request, nil
	}
	if !request.All {
		call = call.Cached() // Whatever news was shown is in this clone.
	}
	return ops.Look(ctx, call, func(r *ops.Reading) (AckRequest, error) {
		ids := list.Keep(request.IDs, func(id string) bool { return !isOffer(id) && !inHistory(r, id) })
		if request.All {
			ids = append(ids, Items(r, math.MaxInt).IDs()...)
		}
		return AckRequest{IDs: ids, All: request.All}, nil
	})
}

func checkAck(r *team.Reader, request AckRequest) error {
	me := r.Recipient()
	for _, id := range request.IDs {
		message, err := inbox.Find(r.View, id)
		if err != nil {
			return err
		}
		if _, concerns := message.RankFor(me); !concerns {
			return fault.New(fault.NotFound, "%s is not in your inbox.", message.ID).WithHint("See yours with `collab inbox`.")
		}
		if err := mail.RefuseModel(r.View, r.Speaker(), message); err != nil && !request.All {
			return err
		}
	}
	return nil
}

func ack(w *team.Writer, request AckRequest) (AckResult, error) {
	result := AckResult{Acked: []string{}}
	var messages []*inbox.Message
	for _, id := range request.IDs {
		if looksLikeNews(id) {
			continue // An earlier version queued these too.
		}
		message, err := inbox.Find(w.View, id)
		if err != nil {
			return result, err
		}
		// A queued one may have been escalated since, and must not take the others with it.
		if mail.RefuseModel(w.View, w.Speaker(), message) != nil {
			result.Left = append(result.Left, message.ID)
			continue
		}
		if flag := OverrideNoticed(&w.Reader, message); flag != nil {
			if _, err := flags.Heed(w.Tx, flag, w.Me.Agent, w.AwaitingMe(flag)); err != nil {
				return result, err
			}
		}
		messages, result.Acked = append(messages, message), append(result.Acked, message.ID)
	}
	inbox.Ack(w.Tx, w.Recipient(), messages...)
	return result, nil
}

// OverrideNoticed returns a flag if the message is the notice of its latest override.
func OverrideNoticed(r *team.Reader, message *inbox.Message) *flags.Flag {
	if message.Kind != inbox.Override {
		return nil
	}
	flag, _ := r.Flags().Find(message.Subject) // It may be gone.
	if flag == nil || len(flag.History) == 0 || flag.History[len(flag.History)-1].Notice != message.Number {
		return nil
	}
	return flag
}

func sayAcked(p *words.Printer, result AckResult) {
	p.Line("Acknowledged %s.", cmp.Or(text.List(result.Acked, 10), "nothing"))
	p.Optional("Left for your user: %s.", text.List(result.Left, 10))
}

// AckAll empties the inbox.
var AckAll = ops.Flow(spec.Op{
	Name: "ack --all", Summary: "everything in your inbox",
}, func(ctx context.Context, c *ops.Client, request AckAllRequest) (AckResult, error) {
	return ops.Do(ctx, c, Ack, AckRequest{IDs: request.IDs, All: true})
}, sayAcked)

// AckAllRequest may name messages as well.
type AckAllRequest struct {
	IDs []string `json:"ids,omitempty" cli:"[MESSAGE...]"`
}
