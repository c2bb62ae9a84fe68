package overview

import "context"

// Team is all that a live view needs of the rest of the program.
type Team interface {
	// Look returns the overview. If query.After is the present version, it first waits until the
	// state changes, or for a few seconds, since leases and connections lapse without a change.
	Look(ctx context.Context, query Query) (*Overview, error)
	// Do acts as the viewer, and says what happened in a sentence.
	Do(ctx context.Context, action Action) (string, error)
}

// Query asks for an overview.
type Query struct {
	// After is the version that the viewer has already.
	After string `json:"after,omitempty"`
	// Filter keeps the tasks whose id, title or holder has each of its words.
	Filter string `json:"filter,omitempty"`
}

// Verb is something that a member can do from a view.
type Verb string

// The verbs.
const (
	Claim       Verb = "claim"
	Accept      Verb = "accept"
	Override    Verb = "override"
	Answer      Verb = "answer"
	Acknowledge Verb = "acknowledge"
	AddTask     Verb = "add_task"
)

// Action is a verb and what it applies to.
type Action struct {
	Verb Verb `json:"verb"`
	// ID is the task, flag or message.
	ID string `json:"id,omitempty"`
	// Text is the new decision, the answer, or the new task's title.
	Text string `json:"text,omitempty"`
	// After, Type and Priority describe a new task.
	After    []string `json:"after,omitempty"`
	Type     string   `json:"type,omitempty"`
	Priority int      `json:"priority,omitempty"`
}
