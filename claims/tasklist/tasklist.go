// Package tasklist is the model that every format of task list is read into: entries, their
// fields, and the rules that turn nesting and order into dependencies. It knows nothing of the
// team's state. The readers are in the packages formats and outline.
package tasklist

import (
	"cmp"
	"fmt"
	"slices"

	"collab/claims"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// MaxItems is the most tasks that one list may hold.
const MaxItems = 50_000

// MaxName is the longest text that counts as a name, of a category or a column, and not a sentence.
const MaxName = 60

// Item is one task of a list.
type Item struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Body     string `json:"body,omitempty"`
	Type     string `json:"type,omitempty"`
	Category string `json:"category,omitempty"`
	// Status is empty for an open task.
	Status claims.State `json:"status,omitempty"`
	// Priority is higher for more urgent tasks.
	Priority int `json:"priority,omitempty"`
	// After holds ids or exact titles, of this list or of tasks that the team already has.
	After  []string      `json:"after,omitempty"`
	Paths  []string      `json:"paths,omitempty"`
	Labels []string      `json:"labels,omitempty"`
	For    string        `json:"for,omitempty"`
	Result string        `json:"result,omitempty"`
	Notes  []claims.Note `json:"notes,omitempty"`
	// Line is where the item starts, counted from 1.
	Line int `json:"-"`
}

// An Entry is an item, with what the list says about it that only the whole list can settle.
type Entry struct {
	Item
	// Number is another name for it within the list: its label in a numbered list, or a tracker's inner id.
	Number string
	// Waits is a list of dependencies as typed, which can be split only once all titles are known.
	Waits string
	// Mentions is prose about its dependencies, in which only names from the list count.
	Mentions string
	// Parent waits for this entry. ParentName names one that may come later in the list.
	Parent     *Entry
	ParentName string
	// Nested says that the entry is only a part of its parent, and so is cancelled with it.
	Nested bool

	blocks []string
	needs  []need
	// repeats is the earlier entry that said the same, if one did.
	repeats *Entry
	// ranked says that Priority is a number whose direction is still to be settled.
	ranked, prioritised, postponed bool
}

// List is what has been read so far. It keeps the first refusal, for Finish to return, and takes
// no more entries after it.
type List struct {
	Options
	Result
	// Schema is the rules by which records are read.
	Schema  Schema
	Entries []*Entry

	names
	said    map[string]bool
	links   int
	refusal error
}

// Result is a list that has been read.
type Result struct {
	// Format names what was recognised.
	Format string
	// Foreign says that another tool wrote the list, so that its ids are not the team's.
	Foreign bool
	// Items are in the order of the list. Those without an id have distinct titles.
	Items []Item
	// Ignored names the columns, fields and records that went into no task, and IgnoredLines the lines.
	Ignored      []string
	IgnoredLines []int
	// Remarks say where a task differs from what the list says.
	Remarks []string
}

// Refuse gives a reason why the list cannot be read. Nil is none.
func (l *List) Refuse(reason error) { l.refusal = cmp.Or(l.refusal, reason) }

// Refused reports whether there is no use in reading on.
func (l *List) Refused() bool { return l.refusal != nil }

// Add appends an entry.
func (l *List) Add(e *Entry) {
	if len(l.Entries) == MaxItems {
		l.Refuse(TooLarge("The list is over the limit of %d tasks.", MaxItems))
	}
	if !l.Refused() {
		l.Entries = append(l.Entries, e)
	}
}

// IgnoreLine records that a line's words went into no task.
func (l *List) IgnoreLine(number int) { l.IgnoredLines = append(l.IgnoredLines, number) }

// Ignore names something else that was left out, once.
func (l *List) Ignore(format string, args ...any) { l.sayOnce(&l.Ignored, format, args...) }

// IgnoreField names a column or key that was left out.
func (l *List) IgnoreField(name string) { l.Ignore(`the field "%s"`, text.Line(name, MaxName)) }

// Remark says how something was read, once.
func (l *List) Remark(format string, args ...any) { l.sayOnce(&l.Remarks, format, args...) }

func (l *List) sayOnce(to *[]string, format string, args ...any) {
	if l.said == nil {
		l.said = map[string]bool{}
	}
	if sentence := fmt.Sprintf(format, args...); !l.said[sentence] {
		l.said[sentence], *to = true, append(*to, sentence)
	}
}

// Finish settles what depends on the whole list. It returns at least one item.
func (l *List) Finish() (Result, error) {
	if len(l.Entries) == 0 {
		l.Refuse(fault.New(fault.Invalid, "The list holds no tasks.").WithHint("Write one task a line, such as `- Build the login page`."))
	}
	for _, settle := range []func(){l.settlePriorities, l.index, l.link, l.nest, l.breakCycles, l.postpone} {
		if !l.Refused() {
			settle()
		}
	}
	if l.Refused() {
		return Result{}, l.refusal
	}
	if l.Schema.Name != "" {
		l.Format, l.Foreign = l.Schema.Name, true
	}
	l.Items = list.Map(l.Entries, (*Entry).finish)
	slices.Sort(l.IgnoredLines)
	return l.Result, nil
}

// finish is the item, with a name for each of its needs.
func (e *Entry) finish() Item {
	e.After = nil
	for _, n := range e.needs {
		if n.entry != nil {
			n.outside = n.entry.name()
		}
		e.After = append(e.After, n.outside)
	}
	if len(e.After) > 1 {
		e.After = list.Distinct(e.After)
	}
	slices.Sort(e.Labels)
	return e.Item
}

// Invalid is a refusal that names the line at fault.
func Invalid(line int, format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "Line %d: %s", line, fmt.Sprintf(format, args...))
}

// TooLarge is a refusal of a list that is over a limit.
func TooLarge(format string, args ...any) error {
	return fault.New(fault.TooLarge, format, args...).WithHint("Split it and import the parts.")
}

func textTooLong(line int, what string) error {
	return fault.New(fault.TooLarge, "Line %d: the %s is over the limit of %s.", line, what, text.Size(text.MaxText)).WithHint("Shorten it.")
}

// Quote shows a user's words in a message, unless they hold a secret.
func Quote(s string) string {
	if text.CheckSecrets("", s) != nil {
		return "this text"
	}
	return `"` + text.Line(s, MaxName) + `"`
}
