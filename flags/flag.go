// Package flags keeps forward-motion decisions: what an agent chose so as not to wait for a
// person, and what people made of that choice afterwards.
//
// It knows tasks only by id. Whether the author holds the task, and what happens to tasks after
// an override, is up to the caller, in the same transaction.
package flags

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

const (
	dir       = "flags"
	shardSize = 100
	// maxNumber keeps a hand-named file from exhausting the ids.
	maxNumber = 1_000_000_000
)

// Status says what people have made of a decision.
type Status string

// The statuses.
const (
	Open         Status = "open"
	Acknowledged Status = "acknowledged"
	Overridden   Status = "overridden"
	// ByOverride is never stored. See AsDecision.
	ByOverride Status = "override"
)

// Flag is one decision. Decision and Why are always those in force.
type Flag struct {
	ID string `yaml:"id" json:"id"`
	// Alias is the provisional id that the flag had while it was queued.
	Alias string `yaml:"alias,omitempty" json:"alias,omitempty"`
	// Task is empty only for a persona's answer to an agent that held no task.
	Task         string      `yaml:"task,omitempty" json:"task"`
	Question     tree.Text   `yaml:"question,omitempty" json:"question,omitempty"`
	Decision     tree.Text   `yaml:"decision" json:"decision"`
	Why          tree.Text   `yaml:"why,omitempty" json:"why"`
	Alternatives []tree.Text `yaml:"alternatives,omitempty" json:"alternatives"`
	Author       string      `yaml:"author" json:"author"`
	// Persona is set if a model decided in its owner's place.
	Persona        bool      `yaml:"persona,omitempty" json:"persona,omitempty"`
	CreatedAt      time.Time `yaml:"created_at,omitempty" json:"created_at,omitzero"`
	Status         Status    `yaml:"status" json:"status"`
	AcknowledgedBy string    `yaml:"acknowledged_by,omitempty" json:"acknowledged_by,omitempty"`
	// Review says who has accepted or replaced the decision: "open", "acknowledged by ana" or "ana's override".
	Review string `yaml:"-" json:"review"`
	// Reviewers are the people who were told of the flag.
	Reviewers []string `yaml:"reviewers,omitempty,flow" json:"reviewers"`
	// Notice is the number of the message that told them.
	Notice int `yaml:"notice,omitempty" json:"-"`
	// History has one entry for each override, oldest first.
	History []Change `yaml:"history,omitempty" json:"history"`
	// Awaiting lists the tasks that were held at an override which has not been acknowledged.
	Awaiting []string `yaml:"awaiting,omitempty,flow" json:"awaiting"`

	Unknown tree.Unknown `yaml:",inline" json:"-"`

	path   string
	number int
}

// Change is an override: who made it, and the decision that it replaced.
type Change struct {
	Previous    tree.Text `yaml:"previous" json:"previous"`
	PreviousWhy tree.Text `yaml:"previous_why,omitempty" json:"previous_why,omitempty"`
	By          string    `yaml:"by" json:"by"`
	At          time.Time `yaml:"at,omitempty" json:"at,omitzero"`
	// Notice is the number of the message that told the holders.
	Notice int `yaml:"notice,omitempty" json:"-"`

	Unknown tree.Unknown `yaml:",inline" json:"-"`
}

// Validate completes a record that was written by hand. The file's name is the id.
func (f *Flag) Validate(file string) error {
	number, ok := numberOf(tree.Stem(file))
	if !ok {
		return errors.New("a flag's file is named like F12.yaml")
	}
	f.path, f.number, f.ID = file, number, idOf(number)
	if strings.TrimSpace(string(f.Decision)) == "" {
		return errors.New("it has no decision")
	}
	f.Status = Status(strings.ToLower(string(f.Status)))
	switch f.Status {
	case "":
		f.Status = Open
	case Open, Acknowledged, Overridden:
	default:
		return fmt.Errorf("its status %q is not open, acknowledged or overridden", f.Status)
	}
	f.CreatedAt = f.CreatedAt.UTC()
	f.Alternatives, f.Reviewers = list.OrEmpty(f.Alternatives), list.OrEmpty(f.Reviewers)
	f.History, f.Awaiting = list.OrEmpty(f.History), list.OrEmpty(f.Awaiting)
	f.Review = f.review()
	return nil
}

func (f *Flag) review() string {
	switch {
	case f.Status == Overridden && len(f.History) > 0:
		return f.DecidedBy() + "'s override"
	case f.Status == Acknowledged && f.AcknowledgedBy != "":
		return "acknowledged by " + f.AcknowledgedBy
	default:
		return string(f.AsDecision().Status)
	}
}

// AsDecision is the flag as shown to someone who must follow it. "Overridden" would read as if the
// decision shown no longer held, so the status becomes "override".
func (f *Flag) AsDecision() Flag {
	decision := *f
	if f.Status == Overridden {
		decision.Status = ByOverride
	}
	return decision
}

// DecidedBy is the agent whose decision is in force.
func (f *Flag) DecidedBy() string {
	if len(f.History) == 0 {
		return f.Author
	}
	return f.History[len(f.History)-1].By
}

// Revision counts the overrides, and so tells one decision of the flag from the next.
func (f *Flag) Revision() int { return len(f.History) }

func idOf(number int) string { return "F" + strconv.Itoa(number) }

// numberOf reads F4, f004 and 4 alike.
func numberOf(id string) (int, bool) {
	number, err := strconv.Atoi(strings.TrimPrefix(strings.ToUpper(id), "F"))
	return number, err == nil && number > 0 && number < maxNumber
}

// Set is every flag of one state. It is shared between readers and must not be changed.
type Set struct {
	// All is in the order of the ids.
	All    []*Flag
	Broken []tree.Broken

	byTask map[string][]*Flag
	// last is the highest number in use, broken files included.
	last int
}

// Load reads the flags, once for each state of their folder.
func Load(v *tree.View) *Set {
	return tree.Derive(v, dir, func() *Set {
		set := &Set{byTask: map[string][]*Flag{}}
		taken := map[int]bool{}
		for _, record := range tree.LoadAll[Flag](v, dir) {
			number, named := numberOf(tree.Stem(record.Path))
			if named {
				set.last = max(set.last, number)
			}
			if record.Err == nil && taken[number] {
				record.Err = fmt.Errorf("another file is already %s", idOf(number))
			}
			if record.Err != nil {
				set.Broken = append(set.Broken, record.Broken())
				continue
			}
			taken[number] = true
			set.All = append(set.All, record.Value)
		}
		slices.SortFunc(set.All, byNumber)
		for _, flag := range set.All {
			key := strings.ToUpper(flag.Task)
			set.byTask[key] = append(set.byTask[key], flag)
		}
		return set
	})
}

func byNumber(a, b *Flag) int { return a.number - b.number }

// Find returns the flag with an id or a provisional id, however it is spelled.
func (s *Set) Find(id string) (*Flag, error) {
	id = strings.TrimSpace(id)
	number, numbered := numberOf(id)
	for _, flag := range s.All {
		if numbered && flag.number == number || id != "" && strings.EqualFold(flag.Alias, id) {
			return flag, nil
		}
	}
	for _, broken := range s.Broken {
		if n, ok := numberOf(tree.Stem(broken.Path)); ok && numbered && n == number {
			return nil, broken.Fault()
		}
	}
	return nil, fault.New(fault.NotFound, "There is no flag %s.", text.Line(id, 40)).WithHint("`collab flags` lists them.")
}

// On returns the flags that were raised on a task, oldest first.
func (s *Set) On(task string) []*Flag { return s.byTask[strings.ToUpper(task)] }

// save stores a changed copy of a flag, and returns it as readers will see it.
func save(tx *tree.Tx, flag Flag) (*Flag, error) {
	tree.Save(tx, flag.path, &flag)
	if err := tx.Err(); err != nil {
		return nil, err
	}
	return tree.Load[Flag](&tx.View, flag.path).Value, nil
}
