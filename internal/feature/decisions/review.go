package decisions

import (
	"cmp"
	"strings"

	"collab/flags"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Ack is a person's acceptance of open flags, or a holder's word that it has taken in an override.
var Ack = ops.Write(spec.Op{
	Name: "flag ack", Summary: "accept a decision in person, or confirm that you have taken in its override",
	Tool:   spec.Tool{Name: "flag", Action: "ack", About: "confirm that you have taken in an override; only people accept decisions"},
	Action: spec.Action{Label: "Acknowledge", Key: "a"},
}, ack, sayAcked)

// AckRequest names one or more flags.
type AckRequest struct {
	IDs      []string `json:"ids" cli:"FLAG..." view:"-" help:"ids of flags, like F1"`
	Revision *int     `json:"revision,omitempty" cli:"--revision N" view:"=" mcp:"-" help:"refuse unless it has been overridden exactly N times"`
}

// Validate refuses an empty list.
func (r *AckRequest) Validate() error {
	if strings.TrimSpace(strings.Join(r.IDs, "")) == "" {
		return fault.New(fault.Invalid, "Name the flag to acknowledge.").WithHint("`collab flags` lists them.")
	}
	return nil
}

// AckResult is the flags as they now stand. ID is the first one's.
type AckResult struct {
	view.Receipt
	Flags []flags.Flag `json:"flags"`
	// Cleared are the caller's tasks for which it has now acknowledged an override.
	Cleared []string `json:"cleared"`
}

func ack(w *team.Writer, request AckRequest) (AckResult, error) {
	result, inPerson := AckResult{Cleared: []string{}}, !w.Me.ByModel && !w.Me.Named
	for _, id := range request.IDs {
		flag, err := w.Flags().Find(id)
		if err != nil {
			return AckResult{}, err
		}
		mine := w.AwaitingMe(flag)
		if flag, err = flags.Acknowledge(w.Tx, flag, flags.Ack{By: w.Me.Agent, InPerson: inPerson, Held: mine, Revision: request.Revision}); err != nil {
			return AckResult{}, err
		}
		w.AckNotices(flag)
		result.ID, result.Flags, result.Cleared = cmp.Or(result.ID, flag.ID), append(result.Flags, *flag), append(result.Cleared, mine...)
	}
	return result, nil
}

func sayAcked(p *words.Printer, result AckResult) {
	for _, flag := range result.Flags {
		if flag.Status != flags.Overridden {
			p.Line("%s is accepted: %s", words.Short(flag.Label()), words.Short(flag.Decision))
			continue
		}
		p.Line("%s overrode %s. In force now:", words.Short(flag.DecidedBy()), words.Short(flag.Label()))
		p.Quote(string(flag.Decision))
	}
	p.Optional("Acknowledged. Finish %s once the work follows it.", text.List(result.Cleared, 10))
}

// Override replaces a decision.
var Override = ops.Write(spec.Op{
	Name: "override", Summary: "replace a decision, and send what rests on it back for rework",
	Tool:   spec.Tool{Name: "override", Action: "override"},
	Action: spec.Action{Label: "Override", Key: "o", Note: "The task, and started work that depends on it, will be marked for rework."},
}, func(w *team.Writer, request OverrideRequest) (team.Overridden, error) {
	flag, err := w.Flags().Find(request.ID)
	if err != nil {
		return team.Overridden{}, err
	}
	return w.Override(flag, flags.Ruling{Decision: request.Decision, Why: request.Why, Seen: request.Replace})
}, sayOverridden)

// OverrideRequest replaces a flag's decision.
type OverrideRequest struct {
	ID       string `json:"id"                cli:"FLAG"        help:"a flag's id, like F1" view:"-"`
	Decision string `json:"decision"          cli:"DECISION..." help:"what is to be done instead" view:"Decide instead" check:"the decision"`
	Why      string `json:"why,omitempty"     cli:"--why TEXT"  help:"the reason" view:"Why" check:"the reason"`
	Replace  int    `json:"replace,omitempty" cli:"--replace N" help:"to replace someone's override on purpose: the number that the refusal gave" view:"="`
}

func sayOverridden(p *words.Printer, result team.Overridden) {
	if result.Already {
		p.Line("%s has already overridden %s with those words; nothing changed.", words.Short(result.By), result.ID)
		return
	}
	p.Line("Overrode %s: %s", result.ID, words.Short(result.Decision))
	p.Facts([][]string{
		{"Was", words.Short(result.Previous)}, {"Rework", text.List(result.Rework, 20)},
		{"Reopened", text.List(result.Reopened, 20)}, {"Told", text.List(result.Notified, 20)},
	})
}
