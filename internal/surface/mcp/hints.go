package mcp

import (
	"encoding/json"
	"reflect"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/runtime/spec"
	"collab/internal/table"
)

// spell turns the commands in sentences of our own into tool calls.
func spell(sentences string) string {
	return spec.Respell(sentences, table.Specs(), spec.ForAgent)
}

// spellFault is a failure as an agent gets it. The message stays, as it may quote a teammate.
func spellFault(failure *fault.Error) fault.Error {
	hint := spell(text.Redact(failure.Hint))
	// These go with any command, so a hint can name them without one.
	if strings.Contains(hint, " --remote") || strings.Contains(hint, " --branch") {
		hint += " Only the user can give --remote or --branch, on the command line."
	}
	return fault.Error{Code: failure.Code, Message: text.Redact(failure.Message), Hint: hint}
}

// encodeResult gives the object that the command prints with --json. A result says through a
// method Respell which of its texts are our advice, as teammates' words must stay as they are.
func encodeResult(result any) (json.RawMessage, error) {
	pointer := reflect.New(reflect.TypeOf(result))
	pointer.Elem().Set(reflect.ValueOf(result))
	if advice, ok := pointer.Interface().(interface{ Respell(func(string) string) }); ok {
		advice.Respell(spell)
	}
	return json.Marshal(pointer.Interface())
}
