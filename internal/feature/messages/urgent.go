package messages

import (
	"collab/internal/domain/inbox"
	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/local"
)

// FewItems is how many messages a model is handed at once.
const FewItems = 5

// TakeUrgent returns unseen urgent items and marks them seen in one step, so that hooks that run
// at once deliver each only once. They stay in the inbox until they are acknowledged.
var TakeUrgent = ops.LocalRead(spec.Op{Name: "take urgent"}, func(r *ops.Reading, request UrgentRequest) (result UrgentResult, err error) {
	if err := r.CheckActive(); err != nil {
		return result, err
	}
	_, err = r.MoveCursor(func(cursor *local.Cursor) {
		entries, _ := cursor.Index.List(r.View, true, FewItems+1)
		urgent := list.Keep(entries, func(entry inbox.Entry) bool { return entry.Rank.Urgent() })
		result = UrgentResult{More: len(urgent) > FewItems, LastMessage: inbox.Last(r.View)}
		for _, entry := range list.First(urgent, FewItems) {
			result.Items = append(result.Items, newItem(r.Reader, entry))
			cursor.Index.Seen = cursor.Index.Seen.With(entry.Number)
		}
	})
	if request.OnDuty {
		result.Offer = offer(r, true)
	}
	return result, err
}, nil).ForMembers()

// UrgentRequest says whether the agent is to hear of work too.
type UrgentRequest struct {
	OnDuty bool `json:"on_duty,omitempty"`
}

// UrgentResult is what is worth interrupting an agent for.
type UrgentResult struct {
	Items []Item `json:"items"`
	// Offer says, once, that there is work for the caller or that none is left.
	Offer []Item `json:"offer,omitempty"`
	// More says that further urgent items are waiting.
	More        bool `json:"more"`
	LastMessage int  `json:"last_message"`
}

// ShouldWake says whether an idle agent should be woken.
var ShouldWake = ops.LocalRead(spec.Op{Name: "should wake"}, func(r *ops.Reading, request ShouldWakeRequest) (ShouldWakeResult, error) {
	if err := r.CheckActive(); err != nil {
		return ShouldWakeResult{}, err
	}
	wake := r.Cursor().Index.Wakes(r.View, r.Recipient(), request.After) || request.OnDuty && len(offer(r, false)) > 0
	return ShouldWakeResult{Wake: wake, Tip: r.Snapshot.Tip().String()}, nil
}, nil).ForMembers()

// ShouldWakeRequest says when the agent's user was last there.
type ShouldWakeRequest struct {
	// After is the number that the team's latest message had then.
	After int `json:"after"`
	// OnDuty has it woken for a task that it can take, too.
	OnDuty bool `json:"on_duty,omitempty"`
}

// ShouldWakeResult is the answer, and the commit that was read.
type ShouldWakeResult struct {
	Wake bool   `json:"wake"`
	Tip  string `json:"tip"`
}
