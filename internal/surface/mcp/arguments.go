package mcp

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
)

// arguments are a call's, by name.
type arguments map[string]json.RawMessage

// A call is what the arguments ask for.
type call struct {
	op      ops.Operation
	request any
	page    int
}

func (t tool) read(raw json.RawMessage) (asked call, err error) {
	var given arguments
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return asked, fault.New(fault.Invalid, "The arguments are not an object.").WithHint("Pass them by name.")
	}
	zeros := given.dropBlanks()
	asked.page = 1
	if t.paged && given["page"] != nil {
		if json.Unmarshal(given.take("page"), &asked.page) != nil || asked.page < 1 {
			return asked, fault.New(fault.Invalid, `"page" is not a page's number.`).WithHint("Give a whole number from 1.")
		}
	}
	chosen, err := t.action(given.take("action"))
	if err != nil {
		return asked, err
	}
	asked.op = chosen.choose(given)
	for _, field := range agentFields(asked.op) {
		// Only where a field can be absent does 0 say something, as in an edit of a priority.
		if field.Type == reflect.TypeFor[*int]() && slices.Contains(zeros, field.Name) {
			given[field.Name] = json.RawMessage("0")
		}
	}
	asked.request, err = chosen.request(asked.op, given)
	return asked, err
}

// dropBlanks removes the arguments that hold nothing, since some models fill in every one on offer.
// It returns the names of those that were 0, unless an empty text or list shows such a model.
func (given arguments) dropBlanks() (zeros []string) {
	padded := false
	for name, value := range given {
		switch string(value) {
		case "0":
			zeros = append(zeros, name)
		case `""`, "[]":
			padded = true
		case "null", "false":
		default:
			continue
		}
		delete(given, name)
	}
	if padded {
		return nil
	}
	return zeros
}

// take removes an argument that is the tool's own, and no operation's.
func (given arguments) take(name string) json.RawMessage {
	value := given[name]
	delete(given, name)
	return value
}

func (t tool) action(name json.RawMessage) (action, error) {
	for _, a := range t.actions {
		if name == nil || strings.EqualFold(string(name), `"`+a.name+`"`) {
			return a, nil
		}
	}
	names := list.Map(t.actions, func(a action) string { return a.name })
	return action{}, fault.New(fault.Invalid, "%s has no action %s.", t.name, text.Line(string(name), 40)).WithHint("Use one of: %s.", strings.Join(names, ", "))
}

// choose returns the operation that requires the most among those that have all they require.
func (a action) choose(given arguments) ops.Operation {
	chosen, most := a.ops[0], -1
	for _, op := range a.ops {
		required := list.Keep(agentFields(op), func(field spec.Field) bool { return field.Required })
		if len(required) > most && !slices.ContainsFunc(required, func(field spec.Field) bool { return given[field.Name] == nil }) {
			chosen, most = op, len(required)
		}
	}
	return chosen
}

// request checks the arguments against one of the action's operations, and fills its request.
func (a action) request(op ops.Operation, given arguments) (any, error) {
	fields, request := agentFields(op), op.Spec().NewRequest()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !named(fields, name).ForAgents {
			return nil, fault.New(fault.Invalid, "This action takes no %q.", text.Line(name, 40)).WithHint("Call it as %s.", a.signature())
		}
	}
	for _, field := range fields {
		value := given[field.Name]
		if value == nil {
			value = defaultOf(field)
		}
		if value == nil && field.Required {
			return nil, fault.New(fault.Invalid, "This action needs %q.", field.Name).WithHint("Call it as %s.", a.signature())
		}
		if err := set(request, field, value); err != nil {
			return nil, err
		}
	}
	return request, nil
}

func defaultOf(field spec.Field) json.RawMessage {
	switch {
	case field.AgentDefault == "":
		return nil
	case field.Kind() == reflect.String:
		return json.RawMessage(strconv.Quote(field.AgentDefault))
	default:
		return json.RawMessage(field.AgentDefault)
	}
}

func set(request any, field spec.Field, value json.RawMessage) error {
	if parsed := gjson.ParseBytes(value); parsed.Type == gjson.Number && field.Value == "DURATION" {
		return fault.New(fault.Invalid, "%q needs a unit.", field.Name).WithHint(`Give it as a string, like "%[1]vs" or "%[1]vm".`, parsed.Num)
	}
	if field.Kind() != reflect.Int && !field.IsProse() {
		value = numbersAsText(value)
	}
	object, err := json.Marshal(arguments{field.Name: value})
	if err != nil || json.Unmarshal(object, request) != nil {
		return fault.New(fault.Invalid, "%q has a value of the wrong type.", field.Name).WithHint("Give %s there.", field.Wanted())
	}
	return nil
}

// numbersAsText lets a model write the id 4 for "4", alone or in a list.
func numbersAsText(value json.RawMessage) json.RawMessage {
	switch parsed := gjson.ParseBytes(value); {
	case parsed.Type == gjson.Number:
		return json.RawMessage(strconv.Quote(parsed.Raw))
	case parsed.IsArray():
		items := list.Map(parsed.Array(), func(item gjson.Result) string {
			if item.Type == gjson.Number {
				return strconv.Quote(item.Raw)
			}
			return item.Raw
		})
		return json.RawMessage("[" + strings.Join(items, ",") + "]")
	default:
		return value
	}
}
