package ops

import (
	"context"
	"slices"
	"time"

	"collab/claims"
	"collab/gitstate"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
)

func agentOps() []Operation { return []Operation{Briefing, TakeUrgent, Rousing, EditCheck} }

func agentSettings() []setting { return nil }

// agentRead is memberRead that also refuses a background call for an agent that has left, and
// any call once the session has ended: a client's hooks have nothing to say then.
func agentRead[Q, R any](name string, run func(*State, Q) (R, error)) *Op[Q, R] {
	return hosted(name, func(ctx context.Context, call *Call, request Q) (result R, err error) {
		if err := call.Member(); err != nil {
			return result, err
		}
		err = call.Read(ctx, func(s *State) (err error) {
			switch {
			case call.seat.Left:
				return notJoined("This agent has left the session.")
			case s.Session.Ended():
				return sessionEnded(s.Session)
			}
			result, err = run(s, request)
			return err
		})
		return result, err
	}).reading()
}

// fewItems is how many messages a model is handed at once.
const fewItems = 5

// BriefingResult is what an agent must know to carry on with no memory of what went before.
type BriefingResult struct {
	Whereabouts
	RoleBrief string      `json:"role_brief"`
	Claims    []ClaimView `json:"claims"`
	Decisions []FlagView  `json:"decisions"`
	// Items are the first of the Unread messages.
	Items  []Item `json:"items"`
	Unread int    `json:"unread"`
	Ready  int    `json:"ready"`
	Stale  bool   `json:"stale"`
	// StaleReason is set with Stale.
	StaleReason gitstate.Staleness `json:"stale_reason,omitempty"`
	// Age is the time since the remote last confirmed this state.
	Age time.Duration `json:"age"`
	// LastMessage is the number of the team's latest message.
	LastMessage int `json:"last_message"`
}

// Briefing says who the caller is and what binds them. It marks nothing as seen.
var Briefing = agentRead("briefing", func(s *State, _ None) (BriefingResult, error) {
	board, open := s.Board(), s.Items(false, fewItems)
	result := BriefingResult{
		Whereabouts: s.whereabouts(), Items: open.Items, Unread: len(open.Items) + open.More,
		Ready: board.Counts()[claims.Ready], Stale: s.Stale, StaleReason: s.StaleReason, LastMessage: inbox.Last(s.View),
		Age: s.call.Service.Clock().Wall.Sub(s.SyncedAt()),
	}
	if role, err := presence.FindRole(s.View, result.Role); err == nil {
		result.RoleBrief = role.Brief
	}
	for _, claim := range claims.HeldBy(s.View, s.Me.Actor) {
		result.Claims = append(result.Claims, s.viewClaim(board, claim))
		if task := board.Find(claim.Task); task != nil {
			for _, decision := range decisionsFor(s, task) {
				if !slices.ContainsFunc(result.Decisions, func(known FlagView) bool { return known.ID == decision.ID }) {
					result.Decisions = append(result.Decisions, decision)
				}
			}
		}
	}
	return result, nil
})

// UrgentResult is what is worth interrupting an agent for.
type UrgentResult struct {
	Items []Item `json:"items"`
	// More says that further urgent items are waiting.
	More        bool `json:"more"`
	LastMessage int  `json:"last_message"`
}

func unseenUrgent(s *State, cursor *Cursor, limit int) []inbox.Entry {
	entries, _ := cursor.Index.List(s.View, true, limit)
	return slices.DeleteFunc(entries, func(entry inbox.Entry) bool { return !entry.Rank.Urgent() })
}

// TakeUrgent returns unseen urgent items and marks them seen in one step, so that hooks that run
// at once deliver each only once. They stay in the inbox until they are acknowledged.
var TakeUrgent = agentRead("take_urgent", func(s *State, _ None) (result UrgentResult, err error) {
	_, err = s.moveCursor(func(cursor *Cursor) {
		entries := unseenUrgent(s, cursor, fewItems+1)
		result = UrgentResult{More: len(entries) > fewItems, LastMessage: inbox.Last(s.View)}
		for _, entry := range entries[:min(len(entries), fewItems)] {
			result.Items = append(result.Items, s.Item(entry))
			cursor.Index.Seen = cursor.Index.Seen.With(entry.Number)
		}
	})
	return result, err
})

// longestExchange is how many messages in a row may pass between models and still wake one.
const longestExchange = 5

// RousingRequest says when the agent's user was last there.
type RousingRequest struct {
	// After is the number that the team's latest message had then.
	After int `json:"after"`
}

// RousingResult says whether an idle agent should be woken.
type RousingResult struct {
	Wake bool   `json:"wake"`
	Tip  string `json:"tip"`
}

// Rousing looks for an unseen urgent item that arrived since the user was there, and that does
// not just prolong an exchange between models.
var Rousing = agentRead("rousing", func(s *State, request RousingRequest) (RousingResult, error) {
	cursor, result := s.Cursor(), RousingResult{Tip: s.Snapshot.Tip().String()}
	for rank := inbox.RankAlarm; rank.Urgent() && !result.Wake; rank++ {
		for n := range cursor.Index.Numbers(rank, true).All() {
			if result.Wake = n > request.After && !s.prolongsExchange(n, request.After); result.Wake {
				break
			}
		}
	}
	return result, nil
})

// prolongsExchange counts, back from the nth message, those that models wrote to or as this agent.
func (s *State) prolongsExchange(n, after int) bool {
	const farthest = 500
	reader, run := s.Reader(), 0
	for i := n; i > max(after, n-farthest) && run <= longestExchange; i-- {
		message := inbox.Get(s.View, i).Value
		if message == nil || !message.Kind.Spoken() {
			if i == n {
				return message == nil
			}
			continue
		}
		if rank, concerns := message.RankFor(reader); message.From != s.Me.Agent && !(concerns && rank.Urgent()) {
			continue
		}
		if !message.ByModel && message.Via == "" {
			break
		}
		run++
	}
	return run > longestExchange
}
