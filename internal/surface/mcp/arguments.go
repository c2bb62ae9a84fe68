package mcp

import (
	"encoding/json"
	"errors"
	"reflect"
	"strconv"

	"github.com/tidwall/gjson"

	"collab/internal/leaf/fault"
)

// idsAsText lets a model write 4 for "4", alone or in a list.
func idsAsText(value json.RawMessage) json.RawMessage {
	switch parsed := gjson.ParseBytes(value); {
	case parsed.Type == gjson.Number:
		return json.RawMessage(strconv.Quote(parsed.Raw))
	case parsed.IsArray():
		var ids []json.RawMessage
		for _, id := range parsed.Array() {
			if id.Type != gjson.Number && id.Type != gjson.String {
				return value
			}
			ids = append(ids, idsAsText(json.RawMessage(id.Raw)))
		}
		list, _ := json.Marshal(ids) // Each is a JSON string.
		return list
	default:
		return value
	}
}

// checkTypes names an argument of the wrong type, in JSON's terms.
func (a action) checkTypes(request json.RawMessage) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(request, reflect.New(a.op.RequestType()).Interface()))
	if !ok {
		return nil
	}
	if given := gjson.GetBytes(request, wrong.Field); given.Type == gjson.Number && (wrong.Field == "timeout" || wrong.Field == "eta") {
		return fault.New(fault.Invalid, "%q needs a unit.", wrong.Field).WithHint(`Give it as a string, like "%[1]vs" or "%[1]vm".`, given.Num)
	}
	wanted := "an object"
	switch wrong.Type.Kind() { //nolint:exhaustive // Requests hold no other kinds.
	case reflect.String:
		wanted = "a string"
	case reflect.Int:
		wanted = "a whole number"
	case reflect.Bool:
		wanted = "true or false"
	case reflect.Slice:
		wanted = "a list"
	}
	return fault.New(fault.Invalid, "%q has a value of the wrong type.", wrong.Field).WithHint("Give %s there.", wanted)
}
