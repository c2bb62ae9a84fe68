package flags

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// MaxAlternatives is how many alternatives one flag may name.
const MaxAlternatives = 20

// Draft is a decision that is about to be recorded.
type Draft struct {
	Task, Author            string
	Question, Decision, Why string
	Alternatives            []string
	Persona                 bool
	Alias                   string
	Reviewers               []string
	Notice                  int
}

// Check refuses a draft whose text cannot be stored.
func (d Draft) Check() error {
	if len(d.Alternatives) > MaxAlternatives {
		return fault.New(fault.TooLarge, "A flag may name at most %d alternatives.", MaxAlternatives).WithHint("Keep the ones that you seriously considered.")
	}
	return cmp.Or(
		text.Require("the decision", d.Decision),
		text.Check("the reason", d.Why),
		text.Check("the question", d.Question),
		text.Check("the list of alternatives", strings.Join(d.Alternatives, "\n")),
	)
}

// Add records a decision under the next free id.
func Add(tx *tree.Tx, draft Draft, now time.Time) (*Flag, error) {
	if err := draft.Check(); err != nil {
		return nil, err
	}
	number := Load(&tx.View).last + 1
	flag := Flag{
		ID: idOf(number), Alias: draft.Alias, Task: draft.Task, Author: draft.Author, Persona: draft.Persona,
		Question: trimmed(draft.Question), Decision: trimmed(draft.Decision), Why: trimmed(draft.Why),
		CreatedAt: now, Status: Open, Reviewers: draft.Reviewers, Notice: draft.Notice,
		path: fmt.Sprintf("%s/%d/%s.yaml", dir, number/shardSize, idOf(number)),
	}
	flag.Alternatives = list.Without(list.Map(draft.Alternatives, trimmed), "")
	record(tx, "flagged", draft.Author, &flag, "flagged")
	return save(tx, flag)
}

func trimmed(s string) tree.Text { return tree.Text(strings.TrimSpace(s)) }

// Label is "F1 on T4".
func (f *Flag) Label() string { return f.ID + text.Optional(" on %s", f.Task) }

func record(tx *tree.Tx, kind, by string, flag *Flag, verb string) {
	tx.Record(tree.Event{Kind: kind, By: by, Subject: flag.ID, Text: fmt.Sprintf("%s %s: %s", verb, flag.Label(), flag.Decision)})
}
