package views

import (
	"slices"
	"time"

	"collab/flags"
	"collab/internal/domain/inbox"
	"collab/internal/domain/session"
	"collab/internal/feature/messages"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/view"
)

// Briefing says who the caller is and what binds them. It marks nothing as seen.
var Briefing = ops.LocalRead(spec.Op{Name: "briefing"}, briefing, nil).ForMembers()

// BriefingResult is what an agent must know to carry on with no memory of what went before.
type BriefingResult struct {
	ops.Whereabouts
	RoleBrief string          `json:"role_brief"`
	TeamBrief string          `json:"team_brief,omitempty"`
	Deadline  time.Time       `json:"deadline,omitzero"`
	Freeze    *session.Freeze `json:"freeze,omitempty"`
	Claims    []view.Claim    `json:"claims"`
	Decisions []flags.Flag    `json:"decisions"`
	// Items are the first of the Unread messages.
	Items  []messages.Item `json:"items"`
	Unread int             `json:"unread"`
	Ready  int             `json:"ready"`
	view.Age
	// SinceSync is the time since the remote last confirmed this state.
	SinceSync time.Duration `json:"since_sync"`
	// LastMessage is the number of the team's latest message.
	LastMessage int `json:"last_message"`
}

func briefing(r *ops.Reading, _ ops.None) (BriefingResult, error) {
	const mostItems = 5
	if err := r.CheckActive(); err != nil {
		return BriefingResult{}, err
	}
	board, open := r.Board(), messages.Items(r, mostItems)
	result := BriefingResult{
		Whereabouts: r.Call.Whereabouts(r.Reader), Claims: view.Claims(r.Reader, r.Held()...), Items: open.Items, Unread: len(open.Items) + open.More,
		Ready: len(r.Ready()), LastMessage: inbox.Last(r.View),
		RoleBrief: r.Role().Brief, TeamBrief: string(r.Session.Brief), Deadline: r.Session.Deadline, Freeze: r.Session.Freeze,
		SinceSync: r.Call.Service.Clock().Wall.Sub(r.Age.SyncedAt),
	}
	for _, task := range claimedTasks(board, r.Held()) {
		for _, decision := range r.DecisionsFor(task) {
			if !slices.ContainsFunc(result.Decisions, func(known flags.Flag) bool { return known.ID == decision.ID }) {
				result.Decisions = append(result.Decisions, decision)
			}
		}
	}
	return result, nil
}
