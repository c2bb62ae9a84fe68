// Package turn holds the rules of one turn of a worker, as pure functions: which messages start
// one, what the model is told, and which of its answers count.
package turn

import (
	"slices"
	"strings"
	"time"
)

// The limits of the protocol. Lengths are in characters.
const (
	MaxReplies     = 4
	MaxEscalations = 4
	MaxText        = 2000
	MaxSummary     = 4000
	// MaxEvents is no more than one turn can answer.
	MaxEvents = MaxReplies
	// MaxEventText bounds what one teammate's message can cost.
	MaxEventText = 8000
)

// Mode says whom a turn answers.
type Mode string

// A conversation answers teammates; a persona answers the owner's own agents.
const (
	Conversation Mode = "conversation"
	Persona      Mode = "persona"
)

// Input is all that a provider learns.
type Input struct {
	Mode    Mode         `json:"mode"`
	Owner   string       `json:"owner"`
	Scope   string       `json:"scope"`
	Summary string       `json:"summary"`
	Events  []Event      `json:"events"`
	Facts   []string     `json:"facts"`
	Pending []Escalation `json:"pending"`
	Roster  []Member     `json:"roster"`
	Board   Board        `json:"board"`
	// OwnerSaid is the owner's latest messages, oldest first.
	OwnerSaid []Statement `json:"owner_said"`
	// Soul is set in a persona's turn only.
	Soul string `json:"soul,omitempty"`
	// PreviousError says why the last answer to these events was rejected.
	PreviousError string `json:"previous_error,omitempty"`
}

// Event is a message that the worker may answer.
type Event struct {
	ID   string    `json:"id"`
	Kind string    `json:"kind"`
	From string    `json:"from"`
	Text string    `json:"text"`
	At   time.Time `json:"at,omitzero"`
	// Via is set if a worker or persona wrote it.
	Via string `json:"via,omitempty"`
	// Earlier is what it replies to, oldest first.
	Earlier []Said `json:"earlier,omitempty"`
	// Options are the choices that an agent offered, of which Multiple allows several.
	Options  []string `json:"options,omitempty"`
	Multiple bool     `json:"multiple,omitempty"`
}

// Question is the kind of an event that waits for an answer.
const Question = "question"

// Said is an earlier message of a thread.
type Said struct {
	From string `json:"from"`
	Text string `json:"text"`
}

// Statement is something that the owner, or one of their agents, told a teammate.
type Statement struct {
	To []string `json:"to"`
	// Asked is what it replies to.
	Asked   string    `json:"asked,omitempty"`
	Text    string    `json:"text"`
	At      time.Time `json:"at"`
	ByAgent bool      `json:"by_agent,omitempty"`
}

// Member is an agent of the team.
type Member struct {
	Agent    string `json:"agent"`
	Role     string `json:"role,omitempty"`
	Activity string `json:"activity,omitempty"`
}

// Board is the part of the team's state that bears on a turn.
type Board struct {
	// Brief is the team's goal and conventions, and Frozen a sentence that is set in a freeze.
	Brief     string     `json:"brief,omitempty"`
	Deadline  time.Time  `json:"deadline,omitzero"`
	Frozen    string     `json:"frozen,omitempty"`
	Tasks     []Task     `json:"tasks"`
	Decisions []Decision `json:"decisions"`
}

// Decision is a flag as it stands.
type Decision struct {
	ID       string `json:"id"`
	Task     string `json:"task,omitempty"`
	Question string `json:"question,omitempty"`
	Decision string `json:"decision"`
	Why      string `json:"why,omitempty"`
	Status   string `json:"status"`
}

// Output is all that a provider can do: talk, and pass a question on.
type Output struct {
	Summary     string       `json:"summary"`
	Replies     []Reply      `json:"replies"`
	Escalations []Escalation `json:"escalations"`
}

// Reply is a message in the owner's name. A persona's Text is its decision.
type Reply struct {
	To         string `json:"to"`
	Text       string `json:"text"`
	InReplyTo  string `json:"in_reply_to,omitempty"`
	Why        string `json:"why,omitempty"`
	SoulSilent bool   `json:"soul_silent,omitempty"`
	// Irreversible voids a persona's decision: the question then waits for the owner.
	Irreversible bool `json:"irreversible,omitempty"`
}

// Escalation is a question left to the owner.
type Escalation struct {
	Reason    Reason `json:"reason"`
	Question  string `json:"question"`
	InReplyTo string `json:"in_reply_to,omitempty"`
	// Irreversible keeps every agent from settling it.
	Irreversible bool `json:"irreversible,omitempty"`
	// SameAs names an escalated message that waits for the same answer.
	SameAs string `json:"same_as,omitempty"`
}

// Reason says why the owner is needed.
type Reason string

// The reasons.
const (
	Blocker       Reason = "blocker"
	NeedsDecision Reason = "decision"
	Conflict      Reason = "conflict"
	OutOfScope    Reason = "scope"
)

// Reasoning is a persona's reason as its owner reads it. It never goes to the branch.
func (r Reply) Reasoning() string {
	if r.SoulSilent {
		return strings.TrimSpace("SOUL.md is silent on this. " + r.Why)
	}
	return r.Why
}

// Escalates reports whether the event was left to the owner.
func (o Output) Escalates(event string) bool {
	return slices.ContainsFunc(o.Escalations, func(e Escalation) bool { return e.InReplyTo == event })
}

// Label is the part of an option that names it.
func Label(option string) string {
	label, _, _ := strings.Cut(option, ": ")
	return strings.TrimSpace(label)
}

// Clip cuts a text to limit characters, and says so.
func Clip(s string, limit int) string {
	const mark = " […cut]"
	if len(s) <= limit {
		return s
	}
	if runes := []rune(s); len(runes) > limit {
		return string(runes[:limit-len([]rune(mark))]) + mark
	}
	return s
}
