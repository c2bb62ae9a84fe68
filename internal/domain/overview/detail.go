package overview

import (
	"strings"
	"time"
)

// Ref names something that a view can open, like "task:T4". An id alone would not do, since a
// team's own id for a task may look like a flag's.
type Ref string

// The kinds of Ref.
const (
	OfTask    = "task"
	OfFlag    = "flag"
	OfMessage = "message"
)

// TaskRef leads to a task.
func TaskRef(id string) Ref { return Ref(OfTask + ":" + id) }

// FlagRef leads to a flag.
func FlagRef(id string) Ref { return Ref(OfFlag + ":" + id) }

// MessageRef leads to a message and its thread.
func MessageRef(id string) Ref { return Ref(OfMessage + ":" + id) }

// Split returns the kind and the id.
func (r Ref) Split() (kind, id string) {
	kind, id, _ = strings.Cut(string(r), ":")
	return kind, id
}

// Detail is all that is known of one thing. No text in it is cut.
type Detail struct {
	// Problem says why there is nothing else.
	Problem string `json:"problem,omitempty"`
	// One of Task and Item is set.
	Task     *Task     `json:"task,omitempty"`
	Item     *Item     `json:"item,omitempty"`
	Facts    []Fact    `json:"facts,omitempty"`
	Passages []Passage `json:"passages,omitempty"`
	// Decisions are those in force for a task.
	Decisions []Item `json:"decisions,omitempty"`
	// History is newest first, and Partial says that older events were not looked for.
	History []Entry `json:"history,omitempty"`
	Partial bool    `json:"partial,omitempty"`
	// Values are what a form on it starts with, by the input's name.
	Values map[string]string `json:"values,omitempty"`
}

// Fact is a short, named value or list.
type Fact struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
	// Tasks says that the values are ids of tasks.
	Tasks bool `json:"tasks,omitempty"`
}

// Passage is a long text, such as a description, a note or one message of a thread.
type Passage struct {
	Title string    `json:"title"`
	By    string    `json:"by,omitempty"`
	At    time.Time `json:"at,omitzero"`
	Text  string    `json:"text"`
}
