// Package claims is the task graph and who holds what in it. Its functions are pure: they read
// a view or change a transaction, at a given time.
//
// A lease only decides when a task may be taken over. What keeps a former holder from finishing
// is the generation, which rises with every change of hands and never falls.
package claims

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Limits on the backlog.
const (
	MaxTasks = 50_000
	// maxBacklogText keeps all tasks together within what one command will load.
	maxBacklogText = 64 << 20
	maxIDSize      = 64
)

const tasksDir = "tasks"

// FixLabel marks a task that mends something, and so may be claimed and landed in a freeze.
const FixLabel = "fix"

// HoldLabel marks a task that is taken only by its id, or by asking for this label.
const HoldLabel = "on-hold"

// Type is the kind of work.
type Type string

// The kinds of work.
const (
	Coding   Type = "coding"
	Research Type = "research"
	Decision Type = "decision"
)

// ParseType reads a type in any letter case; none means coding.
func ParseType(s string) (Type, error) {
	switch kind := Type(strings.ToLower(strings.TrimSpace(s))); kind {
	case "":
		return Coding, nil
	case Coding, Research, Decision:
		return kind, nil
	default:
		return "", fault.New(fault.Invalid, "%q is not a type of task.", text.Line(s, 40)).WithHint("Use coding, research or decision.")
	}
}

// State is where a task stands.
type State string

// Ready, Blocked and Claimed follow from claims and dependencies; the others are stored.
const (
	Ready     State = "ready"
	Blocked   State = "blocked"
	Claimed   State = "claimed"
	Review    State = "review"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// States lists every state, in the order of a task's life.
func States() []State { return []State{Blocked, Ready, Claimed, Review, Done, Failed, Cancelled} }

// Settled reports whether no more work will go into such a task, so that it holds up none that come after it.
func (s State) Settled() bool { return s == Done || s == Cancelled }

// Task is one record under tasks/.
type Task struct {
	ID    string    `yaml:"id"`
	Title tree.Text `yaml:"title"`
	Body  tree.Text `yaml:"body,omitempty"`
	Type  Type      `yaml:"type"`
	// Priority is higher for what is more urgent.
	Priority int      `yaml:"priority,omitempty"`
	After    []string `yaml:"after,omitempty,flow"`
	Category string   `yaml:"category,omitempty"`
	// Labels are lower-case words to choose tasks by.
	Labels []string `yaml:"labels,omitempty,flow"`
	// For is the person, or the one agent, that the task is assigned to.
	For string `yaml:"for,omitempty"`
	// Paths are where the work is likely to be.
	Paths []string `yaml:"paths,omitempty"`
	// Contributors are the people whose Ideas the task came from.
	Contributors []string `yaml:"contributors,omitempty,flow"`
	Ideas        []string `yaml:"ideas,omitempty,flow"`
	// PartOf is the task that was split to make this one, and Parts are what this one was split into.
	PartOf string   `yaml:"part_of,omitempty"`
	Parts  []string `yaml:"parts,omitempty,flow"`
	// Source identifies the line of an imported list, so that a second import knows it after an edit.
	Source string `yaml:"source,omitempty"`
	// SourceTitle is a digest of the title that the list gave beside its id.
	SourceTitle string       `yaml:"source_title,omitempty"`
	Imports     []ImportMark `yaml:"imports,omitempty,flow"`

	// Order is the task's place among all tasks, by when it was added.
	Order     int       `yaml:"order,omitempty"`
	CreatedBy string    `yaml:"created_by,omitempty"`
	CreatedAt time.Time `yaml:"created_at,omitempty"`

	// Status is empty while the task is open.
	Status     State     `yaml:"status,omitempty"`
	FinishedBy string    `yaml:"finished_by,omitempty"`
	FinishedAt time.Time `yaml:"finished_at,omitempty"`
	Result     tree.Text `yaml:"result,omitempty"`
	Notes      []Note    `yaml:"notes,omitempty"`
	// Cost is what models have been paid for work on the task, in US dollars, as far as it is known.
	Cost float64 `yaml:"cost,omitempty"`
	// Rework lists the overridden flags for which the work must be looked at again.
	Rework []string `yaml:"rework,omitempty,flow"`

	// Base is the branch where its work starts and lands, if that is not the team's.
	Base string `yaml:"base,omitempty"`
	// Branch and Fork say where its commits were last pushed, if not to its own branch in the team's repository.
	Branch string `yaml:"branch,omitempty"`
	Fork   string `yaml:"fork,omitempty"`
	// WithoutCode says that it was declared done with nothing landed.
	WithoutCode bool `yaml:"without_code,omitempty"`
	// Merged are the commits whose content a review brought to the base, where history may not show it.
	Merged []string `yaml:"merged,omitempty"`

	// Generation is that of the latest claim, and LastHolder its agent.
	Generation int    `yaml:"generation,omitempty"`
	LastHolder string `yaml:"last_holder,omitempty"`
	// HandedIn is the generation at which it was last done or in review, if it has been reopened since.
	HandedIn int `yaml:"handed_in,omitempty"`
	// LostBy lists the agents whose claim was taken or handed on, until they claim again.
	LostBy []string `yaml:"lost_by,omitempty,flow"`

	Unknown tree.Unknown `yaml:",inline"`

	path string
	key  string
}

// Note is something that a holder left for whoever comes next.
type Note struct {
	By      string       `yaml:"by"   json:"by"`
	At      time.Time    `yaml:"at"   json:"at"`
	Text    tree.Text    `yaml:"text" json:"text"`
	Unknown tree.Unknown `yaml:",inline" json:"-"`
}

// Validate checks a decoded task, and fills in what a hand-written one may leave out.
func (t *Task) Validate(file string) (err error) {
	if t.ID == "" {
		t.ID = tree.Stem(file)
	}
	if t.ID, err = ParseID(t.ID); err != nil {
		return err
	}
	t.path, t.key = file, Key(t.ID)
	if t.key != Key(tree.Stem(file)) {
		return fmt.Errorf("its id %s does not match its name", t.ID)
	}
	if strings.TrimSpace(string(t.Title)) == "" {
		return errors.New("it has no title")
	}
	t.Status = State(strings.ToLower(string(t.Status)))
	switch t.Status {
	case "open", Ready, Blocked, Claimed:
		t.Status = ""
	case "", Review, Done, Failed, Cancelled:
	default:
		return fmt.Errorf("%q is not a status", t.Status)
	}
	t.Type, err = ParseType(string(t.Type))
	return err
}

// Label is the id and a short title, safe for one line.
func (t *Task) Label() string { return t.ID + ": " + text.Line(string(t.Title), 80) }

func (t *Task) textSize() int { return len(t.Title) + len(t.Body) + len(t.Result) }

// Open reports whether work on the task is still to be done or handed in.
func (t *Task) Open() bool { return t.Status == "" }

// AddNote keeps a note, and drops the oldest ones if there are many; history still has those.
func (t *Task) AddNote(by string, at time.Time, note string) {
	const mostNotes, mostBytes = 20, 4 * text.MaxText
	if note == "" {
		return
	}
	t.Notes = append(slices.Clip(t.Notes), Note{By: by, At: at, Text: tree.Text(note)})
	size := 0
	for i, kept := range slices.Backward(t.Notes) {
		size += len(kept.Text)
		if size > mostBytes || len(t.Notes)-i > mostNotes {
			t.Notes = t.Notes[i+1:]
			return
		}
	}
}

// number is n for every spelling of Tn.
func number(id string) (int, bool) {
	if id != "" && (id[0] == 'T' || id[0] == 't') {
		id = id[1:]
	}
	if id == "" || id[0] < '0' || id[0] > '9' {
		return 0, false
	}
	n, err := strconv.ParseUint(id, 10, 31)
	return int(n), err == nil
}

// Key is the same for every spelling of one id: T4, t004, #4 and 4.
func Key(id string) string {
	if len(id) > 1 && id[0] == 'T' && id[1] != '0' {
		return strings.ToUpper(strings.TrimSpace(id))
	}
	id = strings.TrimPrefix(strings.TrimSpace(id), "#")
	if n, ok := number(id); ok {
		return "T" + strconv.Itoa(n)
	}
	return strings.ToUpper(id)
}

// CompareIDs puts T9 before T10.
func CompareIDs(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// ParseID checks an id for a new task. A team's own id keeps its spelling.
func ParseID(id string) (string, error) {
	id = strings.TrimPrefix(strings.TrimSpace(id), "#")
	if _, numbered := number(id); numbered {
		return Key(id), nil
	}
	if len(id) > maxIDSize || !text.IsFileName(id) {
		return "", fault.New(fault.Invalid, "%q cannot be a task's id.", text.Line(id, maxIDSize)).
			WithHint("Use up to %d letters, digits, dots and dashes, like PROJ-42.", maxIDSize)
	}
	return id, nil
}

// Shard is the folder for records about a task: a hundred neighbouring ids share one.
func Shard(id string) string {
	key := Key(id)
	if n, err := strconv.ParseUint(key[len(strings.TrimRight(key, "0123456789")):], 10, 63); err == nil {
		return fmt.Sprintf("%03d", n/100%1000)
	}
	return fmt.Sprintf("x%02d", crc32.ChecksumIEEE([]byte(key))%100)
}

func (t *Task) save(tx *tree.Tx) {
	if t.path == "" {
		t.path = tasksDir + "/" + Shard(t.ID) + "/" + t.ID + ".yaml"
	}
	tree.Save(tx, t.path, t)
}

// Update stores a changed copy of a task, and returns it. change must not modify slices in place.
func Update(tx *tree.Tx, task *Task, change func(*Task)) *Task {
	changed := *task
	change(&changed)
	changed.save(tx)
	return &changed
}
