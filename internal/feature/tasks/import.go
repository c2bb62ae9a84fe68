package tasks

import (
	"errors"
	"strconv"
	"strings"

	"collab/claims"
	"collab/claims/tasklist"
	"collab/gitstate"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// Import adds a list's new tasks in one commit.
var Import = ops.Write(spec.Op{
	Name: "task import", Summary: "add the new tasks of a Markdown, plain, YAML or JSON list", FileLimit: text.MaxImport,
}, importList, sayImported)

// ImportRequest is a list of tasks as someone wrote or exported it.
type ImportRequest struct {
	Text string `json:"text" cli:"FILE"`
}

// Validate checks the size, and that no secret is in the list.
func (r *ImportRequest) Validate() error {
	// Decoding may turn two bytes of a file into three.
	if len(r.Text) > text.MaxImport*3/2 {
		return fault.New(fault.TooLarge, "The list is over the limit of %s.", text.Size(text.MaxImport)).WithHint("Split it.")
	}
	return text.CheckSecrets("the list", r.Text)
}

// ImportResult says what an import added.
type ImportResult struct {
	Added []string `json:"added"`
	// Skipped are the tasks that other items already were.
	Skipped []string `json:"skipped"`
	// IgnoredLines hold words that went into no task.
	IgnoredLines []int `json:"ignored_lines"`
}

func importList(w *team.Writer, request ImportRequest) (ImportResult, error) {
	items, ignored, err := tasklist.Parse(request.Text)
	if err != nil {
		return ImportResult{}, err
	}
	drafts := make([]claims.Task, len(items))
	for i, item := range items {
		drafts[i] = claims.Task{
			ID: item.ID, Title: gitstate.Text(strings.TrimSpace(item.Title)), Body: gitstate.Text(item.Body), After: item.After,
			Type: claims.Type(item.Type), Priority: item.Priority, Category: item.Category, Paths: item.Paths,
		}
		if known, ok := errors.AsType[*fault.Error](checkDraft(drafts[i])); ok {
			return ImportResult{}, fault.New(known.Code, "Line %d: %s", item.Line, known.Message).WithHint("%s", known.Hint)
		}
		if item.Done {
			drafts[i].Status = claims.Done
		}
	}
	imported, err := claims.Import(w.Tx, w.Now, w.Me.Agent, drafts)
	added := claims.IDs(imported.Added)
	if len(added) > 0 {
		w.Event("added", "", "imported %s: %s", text.Count(len(added), "task"), text.List(added, 5))
	}
	return ImportResult{Added: added, Skipped: claims.IDs(imported.Known), IgnoredLines: list.OrEmpty(ignored)}, err
}

func sayImported(p *words.Printer, r ImportResult) {
	if len(r.Added) > 0 {
		p.Line("Added %s: %s.", text.Count(len(r.Added), "task"), text.List(r.Added, 10))
	}
	if len(r.Skipped) > 0 {
		p.Line("Skipped %s that the team already has: %s.", text.Count(len(r.Skipped), "task"), text.List(r.Skipped, 10))
	}
	if len(r.IgnoredLines) > 0 {
		p.Line("Ignored %s of prose beside the list: %s.", text.Count(len(r.IgnoredLines), "line"), text.List(list.Map(r.IgnoredLines, strconv.Itoa), 10))
	}
}
