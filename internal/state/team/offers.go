package team

import (
	"fmt"
	"slices"

	"collab/claims"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Offers is what an idle agent has been told about work, so that it is told of each chance once.
type Offers struct {
	// Told has a key for each task that has been claimable ever since the agent heard of it.
	Told []string `json:"told,omitempty"`
	// Stalled are tasks that the agent holds and could not go on with.
	Stalled []string `json:"stalled,omitempty"`
	Parked  bool     `json:"parked,omitempty"`
}

// An Offer is a reason to stop waiting.
type Offer struct {
	// Task is empty if the reason is that nothing is left to wait for.
	Task, Text string
}

// Offer returns what is new to an agent that knows of known, or nil. ifUntold is what it knows
// now, and ifTold what it will know once it has the offer.
func (r *Reader) Offer(known Offers) (offer *Offer, ifUntold, ifTold Offers) {
	chooser, _ := r.chooser(claims.Match{}, nil) // Only a filter can be refused.
	duty := chooser.duty()
	if duty.Step == Resume {
		if slices.Contains(known.Stalled, duty.Task) {
			return &Offer{duty.Task, duty.Task + " no longer waits for anything. Go on with it: collab work " + duty.Task}, known, Offers{}
		}
		return nil, Offers{}, Offers{}
	}
	ifTold = Offers{Stalled: r.HeldIDs(), Parked: duty.Step == Park}
	if duty.Step == Stop && known.Parked && r.Me.ByModel && !r.Session.Ended() {
		return &Offer{Text: duty.Reason}, known, ifTold
	}
	if duty.Step != Take {
		return nil, ifTold, ifTold
	}
	told := make(map[string]bool, len(known.Told))
	for _, key := range known.Told {
		told[key] = true
	}
	claimable := list.Keep(chooser.board.Ready(), chooser.claimable)
	ifTold.Told = list.Map(claimable, offerKey)
	ifUntold = ifTold
	ifUntold.Told = list.Keep(ifTold.Told, func(key string) bool { return told[key] })
	fresh := list.Keep(claimable, func(task *claims.Task) bool { return !told[offerKey(task)] })
	if len(fresh) == 0 {
		return nil, ifUntold, ifTold
	}
	return &Offer{fresh[0].ID, fmt.Sprintf("Ready for you: %s. Take the best with `collab work`.", text.List(claims.IDs(fresh), 5))}, ifUntold, ifTold
}

// offerKey changes if the task has been held meanwhile, which nobody may have been there to see.
func offerKey(task *claims.Task) string { return fmt.Sprint(task.ID, "@", task.Generation) }
