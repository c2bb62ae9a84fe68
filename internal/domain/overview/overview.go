// Package overview is the one model behind the terminal view, the web board and the branch's
// page. Operations fill it and the views only draw it. Every list in it is bounded, so that a
// view costs the same among ten thousand tasks as among a hundred.
package overview

import (
	"slices"
	"time"

	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Overview is the team as the views draw it, in the order that views show it.
type Overview struct {
	// Version changes whenever the state does.
	Version string `json:"version"`
	Project string `json:"project"`
	Session string `json:"session"`
	Ended   bool   `json:"ended"`
	// Me is the viewer's agent. It is empty for someone who has not joined, and can only look.
	Me string `json:"me"`
	// Now is the clock that the other times are to be compared with.
	Now      time.Time `json:"now,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"`
	// Frozen says who froze the work and why, in a sentence. It is empty outside a freeze.
	Frozen string `json:"frozen,omitempty"`
	// Unoffered names the actions that would change nothing now.
	Unoffered []string `json:"unoffered,omitempty"`
	// Stale says that the remote has not answered since SyncedAt, and WhyStale explains that in a sentence.
	Stale    bool      `json:"stale"`
	WhyStale string    `json:"why_stale,omitempty"`
	SyncedAt time.Time `json:"synced_at,omitzero"`
	// Queued counts this machine's writes that have yet to reach the remote.
	Queued int `json:"queued"`

	// Pace says how the work stands against the clock.
	Pace Pace `json:"pace,omitzero"`
	// Named is the task whose id the filter gives.
	Named string `json:"named,omitempty"`
	// Details are those that the query asked for, by their Ref.
	Details map[Ref]Detail `json:"details,omitempty"`

	Recap     Recap          `json:"recap,omitzero"`
	Bases     []Base         `json:"bases,omitempty"`
	Needs     List[Item]     `json:"needs"`
	People    List[Person]   `json:"people"`
	Columns   []Column       `json:"columns"`
	Landing   List[Landing]  `json:"landing"`
	Flags     List[Item]     `json:"flags"`
	Conflicts List[Conflict] `json:"conflicts"`
	Graph     Graph          `json:"graph"`
	Feed      []Entry        `json:"feed"`
	// Broken names the files that were set aside as unreadable.
	Broken List[string] `json:"broken"`
}

// List is the first few of Total things.
type List[T any] struct {
	Items []T `json:"items"`
	Total int `json:"total"`
}

// Add counts one more thing, and makes it only if fewer than limit are listed.
func (l *List[T]) Add(limit int, item func() T) {
	l.Total++
	if len(l.Items) < limit {
		l.Items = append(l.Items, item())
	}
}

// First lists at most limit of all.
func First[T any](all []T, limit int) List[T] {
	return List[T]{Items: list.OrEmpty(list.First(all, limit)), Total: len(all)}
}

// FirstAs is First for things that must be converted. It converts only those that it lists.
func FirstAs[T, U any](all []T, limit int, convert func(T) U) List[U] {
	return List[U]{Items: list.Map(list.First(all, limit), convert), Total: len(all)}
}

// Hidden counts the things that are not listed.
func (l List[T]) Hidden() int { return l.Total - len(l.Items) }

// Item is something that wants a person's attention: a message, a flag, or a blocked teammate.
type Item struct {
	// Kind is that of the message, or of the notice that would tell of it.
	Kind inbox.Kind `json:"kind"`
	// ID is the message or flag that its actions apply to.
	ID string `json:"id,omitempty"`
	// Ref leads to all of it. Revision goes with an action, which then applies only to what was shown.
	Ref      Ref    `json:"ref,omitempty"`
	Revision int    `json:"revision,omitempty"`
	From     string `json:"from"`
	// To is who it is for, which need not be the viewer.
	To    []string  `json:"to,omitempty"`
	Task  string    `json:"task,omitempty"`
	Text  string    `json:"text"`
	Since time.Time `json:"since,omitzero"`
	// Why, Alternatives and Resting (how many tasks rest on it) describe a decision.
	Why          string   `json:"why,omitempty"`
	Alternatives []string `json:"alternatives,omitempty"`
	Resting      int      `json:"resting,omitempty"`
	// Status says who has accepted or replaced a decision.
	Status string `json:"status,omitempty"`
	// QueuedAnswer is the viewer's, which has yet to reach the remote.
	QueuedAnswer string `json:"queued_answer,omitempty"`
	// Actions name the operations that the viewer can apply to it.
	Actions []string `json:"actions,omitempty"`
}

// Person is a participant and their agents.
type Person struct {
	Handle string      `json:"handle"`
	Agents List[Agent] `json:"agents"`
}

// Agent is one line of the roster.
type Agent struct {
	Agent string         `json:"agent"`
	Role  string         `json:"role,omitempty"`
	Model string         `json:"model,omitempty"`
	State presence.State `json:"state"`
	// Detail qualifies the state: "40%, 12m left", "over by 5m", "on ben".
	Detail    string    `json:"detail,omitempty"`
	Activity  string    `json:"activity,omitempty"`
	BlockedOn string    `json:"blocked_on,omitempty"`
	LastSeen  time.Time `json:"last_seen"`
	Rooms     []string  `json:"rooms,omitempty"`
	Claims    []string  `json:"claims"`
	// The rest is for live views. Lapsed takes from Claims the tasks whose lease has run out.
	Lapsed []string  `json:"lapsed,omitempty"`
	Until  time.Time `json:"until,omitzero"`
	// Job is set for an agent of `collab run`.
	Job *Job `json:"job,omitempty"`
}

// Doing is the state, with its detail.
func (a Agent) Doing() string { return string(a.State) + text.Optional(" (%s)", a.Detail) }

// Job is how unattended work goes.
type Job struct {
	Doing   string `json:"doing"`
	Trouble string `json:"trouble,omitempty"`
	// Done counts the tasks that it has finished, and Failed names those that it gave up.
	Done   int      `json:"done"`
	Failed []string `json:"failed,omitempty"`
}

// Column is the tasks in one state. Its list holds those that match the query's filter.
type Column struct {
	State claims.State `json:"state"`
	Title string       `json:"title"`
	// Count is how many tasks are in this state, whatever the filter.
	Count int `json:"count"`
	List[Task]
}

// NewColumns returns the columns, empty: who is doing what, then what is next, then what is over.
// Cancelled tasks are counted, but listed only for a filter.
func NewColumns() []Column {
	return []Column{
		{State: claims.Claimed, Title: "In progress"},
		{State: claims.Review, Title: "In review"},
		{State: claims.Ready, Title: "Ready"},
		{State: claims.Blocked, Title: "Blocked"},
		{State: claims.Failed, Title: "Failed"},
		{State: claims.Done, Title: "Done"},
		{State: claims.Cancelled, Title: "Cancelled"},
	}
}

// Column returns the column of a state. Every state has one.
func (o *Overview) Column(state claims.State) *Column {
	return &o.Columns[slices.IndexFunc(o.Columns, func(column Column) bool { return column.State == state })]
}

// Progress counts the tasks that are done, and all that are not cancelled.
func (o *Overview) Progress() (done, all int) {
	for _, column := range o.Columns {
		all += column.Count
	}
	return o.Column(claims.Done).Count, all - o.Column(claims.Cancelled).Count
}

// Task is a task as a card shows it.
type Task struct {
	claims.Summary
	Ref  Ref    `json:"ref"`
	Body string `json:"body,omitempty"`
	// Who holds it, or else finished it.
	Who       string    `json:"who,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Lapsed is "expired" or "possibly expired" once the holder's lease has run out.
	Lapsed string `json:"lapsed,omitempty"`
	// Note is the latest word on it, such as why it failed.
	Note     string `json:"note,omitempty"`
	Critical bool   `json:"critical,omitempty"`
	// Actions name the operations that the viewer can apply to it.
	Actions []string `json:"actions,omitempty"`
}

// Conflict predicts that two lines of work will not merge.
type Conflict struct {
	// Between names the two: a task with its holder, or the default branch.
	Between [2]string    `json:"between"`
	Paths   List[string] `json:"paths"`
}

// Entry is one event of the feed, which lists the newest first.
type Entry struct {
	At   time.Time `json:"at"`
	Kind string    `json:"kind"`
	By   string    `json:"by"`
	// Text continues a sentence that starts with By.
	Text string `json:"text"`
	// Ref is what it is about, if that can be opened.
	Ref Ref `json:"ref,omitempty"`
}

// Recap is what has happened since the viewer last said that they had caught up.
type Recap struct {
	// Since is zero if they never have.
	Since time.Time `json:"since,omitzero"`
	// Partial says that there is older history, which was not looked at.
	Partial bool    `json:"partial,omitempty"`
	Groups  []Group `json:"groups"`
	// ID is the state that it goes up to, which is what its actions apply to.
	ID      string   `json:"id"`
	Actions []string `json:"actions,omitempty"`
}

// Group is events of one sort.
type Group struct {
	// Title follows their count: "3 landed".
	Title string `json:"title"`
	List[Entry]
}
