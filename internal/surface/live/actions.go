package live

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/table"
)

// Action is an operation as a view offers it. Buttons, forms, keys and their help are made from it.
type Action struct {
	Op      string `json:"op"`
	Label   string `json:"label"`
	Key     string `json:"key"`
	Summary string `json:"summary"`
	Note    string `json:"note,omitempty"`
	// Targeted says that it applies to a task, flag or message, which lists it among its actions.
	Targeted bool `json:"targeted"`
	// Form says that it is sent from a form: it has inputs, or a note to be read first.
	Form   bool    `json:"form"`
	Inputs []Input `json:"inputs"`
}

// Input is a field of an action's form.
type Input struct {
	Name     string   `json:"name"`
	Label    string   `json:"label"`
	Help     string   `json:"help,omitempty"`
	Required bool     `json:"required"`
	Choices  []string `json:"choices,omitempty"`
	Number   bool     `json:"number,omitempty"`
	Switch   bool     `json:"switch,omitempty"`
	// Names says that it takes a person or an agent.
	Names bool `json:"names,omitempty"`
	// Long says that it may have several lines.
	Long bool `json:"long,omitempty"`
}

// Request is an action, filled in.
type Request struct {
	Op string `json:"op"`
	// ID is the task, flag or message that it applies to.
	ID string `json:"id,omitempty"`
	// Revision is that of the target as it was shown.
	Revision int `json:"revision,omitempty"`
	// Values are what was typed, by the input's name. An empty one clears what the target has.
	Values map[string]string `json:"values,omitempty"`
}

func operations() []ops.Operation { return ops.WithAction(table.Features()) }

// Actions lists all that a member can do from a view.
func Actions() []Action {
	return list.Map(operations(), func(op ops.Operation) Action {
		about := op.Spec()
		inputs := list.Map(formFields(about), newInput)
		return Action{
			Op: about.Name, Label: about.Action.Label, Key: about.Action.Key, Summary: cmp.Or(about.Summary, strings.ToLower(about.Action.Label)), Note: about.Action.Note,
			Targeted: slices.ContainsFunc(about.Fields(), spec.Field.IsTarget), Form: len(inputs) > 0 || about.Action.Note != "", Inputs: inputs,
		}
	})
}

func formFields(about spec.Op) []spec.Field {
	return list.Keep(about.Fields(), func(field spec.Field) bool { return field.Label != "" && !field.IsTarget() && !field.IsRevision() })
}

func newInput(field spec.Field) Input {
	return Input{
		Name: field.Name, Label: field.Label, Help: field.Help, Required: field.Required, Choices: field.Choices,
		Number: field.Kind() == reflect.Int, Switch: field.Kind() == reflect.Bool, Names: field.Value == "TO" || field.Value == "WHO",
		Long: field.IsProse() && field.Value != "TITLE" || takesLines(field),
	}
}

// takesLines reports whether a field is a list whose items may have spaces, and so go one to a line.
func takesLines(field spec.Field) bool {
	return field.Kind() == reflect.Slice && (field.Value == "TITLE" || field.Value == "GLOB")
}

func set(request any, field spec.Field, typed string) error {
	switch {
	case takesLines(field):
		return field.Set(request, list.Without(list.Map(strings.Split(typed, "\n"), strings.TrimSpace), "")...)
	case field.Kind() == reflect.Int:
		return field.Set(request, cmp.Or(strings.TrimSpace(typed), "0"))
	case field.Kind() == reflect.Bool:
		return field.Set(request, cmp.Or(typed, "false"))
	default:
		return field.Set(request, typed)
	}
}

// build returns the operation and its own request. It reaches only what Actions lists.
func (r Request) build() (ops.Operation, any, error) {
	op := list.Find(operations(), func(op ops.Operation) bool { return op.Spec().Name == r.Op })
	if op == nil {
		return nil, nil, fault.New(fault.Invalid, "%q is not something that a view can do.", text.Line(r.Op, 40)).WithHint("Reload the page.")
	}
	about := op.Spec()
	request, form := about.NewRequest(), formFields(about)
	for _, field := range about.Fields() {
		// Neither can be refused: a target is text, and a revision a number.
		if field.IsTarget() {
			_ = field.Set(request, r.ID)
		} else if field.IsRevision() {
			_ = field.Set(request, strconv.Itoa(r.Revision))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		field := list.Find(form, func(field spec.Field) bool { return field.Name == name })
		if field.Label == "" {
			return nil, nil, fault.New(fault.Invalid, "%s has no field %q.", about.Action.Label, text.Line(name, 40)).WithHint("Reload the page.")
		}
		typed := r.Values[name]
		if set(request, field, typed) != nil {
			return nil, nil, fault.New(fault.Invalid, "%s cannot be %q.", field.Label, text.Line(typed, 40)).WithHint("Give %s.", field.Wanted())
		}
	}
	return op, request, nil
}

// relabel names an operation's options by their labels in its form. A hint that still has a
// command is left alone, since that is to be typed.
func relabel(hint string, about spec.Op) string {
	for _, field := range formFields(about) {
		if field.Option != "" && !strings.Contains(hint, "collab ") {
			hint = strings.ReplaceAll(hint, "--"+field.Option, "“"+field.Label+"”")
		}
	}
	return hint
}

// respell names an operation by its action's label, or by its command if no form can do the same.
func respell(sentences string) string {
	return spec.Respell(sentences, list.Map(operations(), ops.Operation.Spec), func(mention spec.Mention) string {
		notInForm := func(given spec.Given) bool { return given.Label == "" }
		if !mention.Whole || slices.ContainsFunc(mention.Given, notInForm) {
			return mention.Command
		}
		label := fmt.Sprintf("“%s”", mention.Op.Action.Label)
		target := list.Find(mention.Given, spec.Given.IsTarget)
		if id := strings.Join(target.Words, " "); id != "" && id != target.Value {
			return label + " on " + id
		}
		return label
	})
}
