package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
)

// A tool is a few related operations, since every tool on offer costs an agent context.
type tool struct {
	name, about string
	// actions are chosen by the argument "action"; the first is the default.
	actions []action
	// explain replaces the requests' own descriptions of arguments.
	explain     map[string]string
	destructive bool
	// paged gives a long result in pages, chosen by the argument "page".
	paged bool
}

// An action is one operation.
type action struct {
	name, about string
	op          ops.Operation
	// takes names the request's fields that an agent may set, optional ones with "?". Any other
	// stays out of reach, such as one that would run a command or read a file.
	takes string
	// defaults are JSON values for fields that the agent leaves out.
	defaults map[string]string
	// without, if set, runs in op's place when the call has no id.
	without ops.Operation
	// then, if set, follows a success.
	then func(context.Context, *ops.Client, json.RawMessage) error
}

// fields maps what an action takes to whether it is required.
func (a action) fields() map[string]bool {
	fields := map[string]bool{}
	for word := range strings.FieldsSeq(a.takes) {
		name, optional := strings.CutSuffix(word, "?")
		fields[name] = !optional
	}
	return fields
}

func (a action) signature() string {
	return a.name + "(" + strings.ReplaceAll(a.takes, " ", ", ") + ")"
}

// describe derives the tool's listing from its operations' requests.
func (t tool) describe() (*sdk.Tool, error) {
	input := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	about, readOnly := t.about, true
	choice := &jsonschema.Schema{Type: "string", Description: t.actions[0].name + " by default"}
	for _, a := range t.actions {
		request, err := jsonschema.ForType(a.op.RequestType(), nil)
		if err != nil {
			return nil, err
		}
		for name, required := range a.fields() {
			property := request.Properties[name]
			if property == nil {
				return nil, fmt.Errorf("%s has no field %s", a.op.Name(), name)
			}
			property.Description = cmp.Or(t.explain[name], property.Description)
			input.Properties[name] = cmp.Or(input.Properties[name], withoutNull(property))
			if required && len(t.actions) == 1 {
				input.Required = append(input.Required, name)
			}
		}
		readOnly = readOnly && a.op.ReadOnly()
		if len(t.actions) > 1 {
			about += "\n" + a.signature() + ": " + a.about
			input.Properties["action"], choice.Enum = choice, append(choice.Enum, a.name)
		}
	}
	if t.paged {
		input.Properties["page"] = &jsonschema.Schema{Type: "integer", Description: "for any action, when a result says that it has more pages"}
	}
	slices.Sort(input.Required)
	marks := &sdk.ToolAnnotations{ReadOnlyHint: readOnly}
	if !readOnly {
		marks.DestructiveHint = &t.destructive
	}
	return &sdk.Tool{Name: t.name, Description: about, InputSchema: input, Annotations: marks}, nil
}

// withoutNull gives each value one type, as some models' APIs require.
func withoutNull(schema *jsonschema.Schema) *jsonschema.Schema {
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	return schema
}

// choose turns a call's arguments into an action and its request.
func (t tool) choose(arguments json.RawMessage) (chosen action, request json.RawMessage, err error) {
	given := map[string]json.RawMessage{}
	if len(arguments) > 0 && string(arguments) != "null" && json.Unmarshal(arguments, &given) != nil {
		return chosen, nil, fault.New(fault.Invalid, "The arguments are not an object.").WithHint("Pass them by name.")
	}
	// Some models fill in every argument on offer, with nothing.
	maps.DeleteFunc(given, func(_ string, value json.RawMessage) bool {
		return slices.Contains([]string{"null", `""`, "[]", "false", "0"}, string(value))
	})
	if chosen, err = t.action(given["action"]); err != nil {
		return chosen, nil, err
	}
	delete(given, "action")
	fields := chosen.fields()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, taken := fields[name]; !taken {
			return chosen, nil, fault.New(fault.Invalid, "This action takes no %q.", text.Line(name, 40)).WithHint("Call it as %s.", chosen.signature())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if fields[name] && given[name] == nil {
			return chosen, nil, fault.New(fault.Invalid, "This action needs %q.", name).WithHint("Call it as %s.", chosen.signature())
		}
	}
	for name, value := range chosen.defaults {
		if given[name] == nil {
			given[name] = json.RawMessage(value)
		}
	}
	if chosen.without != nil && given["id"] == nil {
		chosen.op = chosen.without
	}
	for _, name := range []string{"id", "ids", "task", "after"} {
		if value := given[name]; value != nil {
			given[name] = idsAsText(value)
		}
	}
	request, err = json.Marshal(given)
	return chosen, request, cmp.Or(err, chosen.checkTypes(request))
}

func (t tool) action(named json.RawMessage) (action, error) {
	var names []string
	for _, a := range t.actions {
		if named == nil || strings.EqualFold(string(named), `"`+a.name+`"`) {
			return a, nil
		}
		names = append(names, a.name)
	}
	return action{}, fault.New(fault.Invalid, "%s has no action %s.", t.name, text.Line(string(named), 40)).WithHint("Use one of: %s.", strings.Join(names, ", "))
}
