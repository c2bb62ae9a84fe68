package ops

import (
	"iter"
	"slices"

	"collab/brainstorm"
	"collab/claims"
	"collab/internal/domain/presence"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/text"
)

// RouteRequest is a question or a piece of work.
type RouteRequest struct {
	Text string `json:"text"`
}

// Validate checks the text.
func (r *RouteRequest) Validate() error { return text.Require("the text", r.Text) }

// RouteResult is a handle or "all", with everyone's score, best first.
type RouteResult struct {
	To     string                 `json:"to"`
	Scores []brainstorm.Candidate `json:"scores"`
	Freshness
}

// Route picks the participant whose brainstorm input fits a text best.
var Route = read("route", func(s *State, request RouteRequest) (RouteResult, error) {
	result := RouteResult{Freshness: s.Freshness()}
	result.To, result.Scores = brainstorm.Route(s.View, request.Text, s.candidates(""))
	return result, nil
})

// candidates are the people in the session, but for one, with how many tasks each holds.
func (s *State) candidates(except string) (people []brainstorm.Candidate) {
	active := map[string]int{}
	for _, claim := range claims.All(s.View) {
		if claim.Standing(s.Now) != lease.Expired {
			active[presence.Handle(claim.Holder)]++
		}
	}
	for _, person := range s.Participants() {
		if person.Handle != except {
			people = append(people, brainstorm.Candidate{Handle: person.Handle, Claims: active[person.Handle]})
		}
	}
	return people
}

// routeQuestion names who a question to "auto" goes to.
func routeQuestion(s *State, question string) string {
	to, _ := brainstorm.Route(s.View, question, s.candidates(s.Me.Handle))
	return to
}

// preferred yields the ready tasks in the order that suits the caller. They come most urgent
// first, and then by how much they unblock; among equally urgent ones, those that the caller
// proposed move to the front, followed by those that fit the caller's input.
func preferred(s *State, ready []*claims.Task) iter.Seq[*claims.Task] {
	return func(yield func(*claims.Task) bool) {
		profile := brainstorm.ProfileOf(s.View, s.Me.Handle)
		proposed := func(task *claims.Task) bool { return slices.Contains(task.Contributors, s.Me.Handle) }
		passes := []func(*claims.Task) bool{
			proposed,
			func(task *claims.Task) bool { return !proposed(task) && profile.Fits(string(task.Title)) },
			func(task *claims.Task) bool { return !proposed(task) && !profile.Fits(string(task.Title)) },
		}
		for rest := ready; len(rest) > 0; {
			equal := 1
			for equal < len(rest) && rest[equal].Priority == rest[0].Priority {
				equal++
			}
			for _, belongs := range passes {
				for _, task := range rest[:equal] {
					if belongs(task) && !yield(task) {
						return
					}
				}
			}
			rest = rest[equal:]
		}
	}
}
