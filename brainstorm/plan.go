package brainstorm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Plan proposes what to make of the pending ideas. Nothing in it is trusted until Resolve has checked it.
type Plan struct {
	Basis   string        `json:"basis,omitempty" jsonschema:"The basis that came with the ideas, copied exactly."`
	Topics  []Topic       `json:"topics,omitempty" jsonschema:"The themes that the ideas fall into."`
	Tasks   []PlannedTask `json:"tasks" jsonschema:"The new tasks."`
	Brief   []Convention  `json:"brief,omitempty" jsonschema:"Goals and conventions for all the work. They are added to the team's brief."`
	Merges  []Merge       `json:"merges,omitempty" jsonschema:"Ideas that an existing task already covers."`
	Skipped []Skip        `json:"skipped,omitempty" jsonschema:"Ideas that become no task, each with the reason."`
}

// Topic is a theme of the brainstorm.
type Topic struct {
	Name    string `json:"name" jsonschema:"Tasks name their topic in category."`
	Summary string `json:"summary,omitempty" jsonschema:"What people said about it, in a sentence or two."`
}

// PlannedTask is a task that does not exist yet.
type PlannedTask struct {
	Key      string   `json:"key,omitempty" jsonschema:"A short name for other tasks of this plan to use in after."`
	Title    string   `json:"title" jsonschema:"One line that says what to do."`
	Body     string   `json:"body,omitempty" jsonschema:"What done looks like. The cited ideas are appended for you."`
	Category string   `json:"category,omitempty" jsonschema:"The name of its topic."`
	Type     string   `json:"type,omitempty" jsonschema:"The default is coding, or decision for a task with sides."`
	Priority int      `json:"priority,omitempty" jsonschema:"Higher is more urgent. The default is 0."`
	After    []string `json:"after,omitempty" jsonschema:"What must be done first: keys in this plan, or ids of existing tasks."`
	Paths    []string `json:"paths,omitempty" jsonschema:"Files or globs that it will probably change."`
	Ideas    []string `json:"ideas,omitempty" jsonschema:"Ids of the ideas that it comes from."`
	For      string   `json:"for,omitempty" jsonschema:"The handle of the person who is to build it."`
	Labels   []string `json:"labels,omitempty" jsonschema:"Lower-case words to choose tasks by, like frontend."`
	Last     bool     `json:"last,omitempty" jsonschema:"True for the one task that waits for all others, and tries the whole product."`
	Sides    []Side   `json:"sides,omitempty" jsonschema:"For ideas that contradict each other: two or more positions."`
}

// Side is one position in a contradiction.
type Side struct {
	Position string   `json:"position"`
	Ideas    []string `json:"ideas" jsonschema:"Ids of the ideas that take this position."`
}

// Merge credits ideas to a task that exists.
type Merge struct {
	Task  string   `json:"task" jsonschema:"The id of an existing task."`
	Ideas []string `json:"ideas"`
}

// Skip leaves an idea out, in the open.
type Skip struct {
	Idea   string `json:"idea" yaml:"idea"`
	Reason string `json:"reason" yaml:"reason"`

	Unknown tree.Unknown `json:"-" yaml:",inline"`
}

// Schema is the JSON Schema of a Plan.
func Schema() (json.RawMessage, error) {
	inferred, err := jsonschema.For[Plan](nil)
	if err != nil {
		return nil, err
	}
	inferred.Properties["tasks"].Items.Properties["type"].Enum = []any{claims.Coding, claims.Research, claims.Decision}
	return json.MarshalIndent(inferred, "", "  ")
}

// ParsePlan reads JSON or YAML, bare or in a code fence. A field that it does not know is an
// error, since a misspelt "after" would lose dependencies without a word.
func ParsePlan(source string) (*Plan, error) {
	source = unfenced(text.Newlines(source))
	if err := checkSize(source); err != nil {
		return nil, err
	}
	data, err := planJSON(source)
	var plan Plan
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&plan)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a %s", mismatch.Field, strings.Replace(mismatch.Value, "array", "list", 1))
		if mismatch.Type.Kind() == reflect.String && mismatch.Value == "number" {
			err = fmt.Errorf("%w; put it in quotes", err)
		}
	}
	if err != nil {
		return nil, fault.New(fault.Invalid, "The plan cannot be read: %s.", text.Line(strings.TrimPrefix(err.Error(), "json: "), 300)).
			WithHint("The form of a plan comes with `collab brainstorm consolidate --begin`.")
	}
	return &plan, nil
}

func unfenced(source string) string {
	_, rest, fenced := strings.Cut("\n"+source, "\n```")
	if !fenced {
		return source
	}
	_, rest, _ = strings.Cut(rest, "\n")
	inside, _, _ := strings.Cut(rest, "\n```")
	return inside
}

func isJSON(source string) bool { return strings.HasPrefix(strings.TrimSpace(source), "{") }

func checkSize(source string) error {
	const maxValues = 250_000 // Each may become a task of its own.
	if isJSON(source) {
		return text.CheckJSONValues("the plan", source, maxValues)
	}
	return text.CheckYAMLValues("the plan", source, maxValues)
}

func planJSON(source string) ([]byte, error) {
	if !isJSON(source) {
		tree, err := tree.Decode[any]("", []byte(source))
		if err != nil {
			return nil, err
		}
		return json.Marshal(tree)
	}
	var data json.RawMessage
	err := json.Unmarshal([]byte(source), &data)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+strings.Count(source[:syntax.Offset], "\n"), err)
	}
	return data, err
}
