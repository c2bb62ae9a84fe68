package provider

import (
	"encoding/json"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
)

// conform returns the answer if it is one JSON value that fits the schema. A field that is null
// counts as left out.
func conform(answer []byte, schema *jsonschema.Schema) ([]byte, error) {
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(answer) {
		return nil, Reject("it is not UTF-8 text")
	}
	var value any
	if err := json.Unmarshal(answer, &value); err != nil {
		return nil, Reject("it is not one JSON object (" + err.Error() + ")")
	}
	dropNulls(value)
	if err := resolved.Validate(value); err != nil {
		return nil, Reject("it does not fit the schema (" + err.Error() + ")")
	}
	return json.Marshal(value)
}

func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { return field == nil })
		for _, field := range value {
			dropNulls(field)
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

// strict rewrites a schema for OpenAI's structured output, which takes few keywords and
// wants every field required: the optional ones become nullable. conform still checks the original.
func strict(loose *jsonschema.Schema) *jsonschema.Schema {
	if loose == nil {
		return nil
	}
	tight := &jsonschema.Schema{Type: loose.Type, Types: loose.Types, Enum: loose.Enum, Description: loose.Description, Items: strict(loose.Items)}
	if loose.Properties == nil {
		return tight
	}
	tight.Properties = map[string]*jsonschema.Schema{}
	tight.Required = slices.Sorted(maps.Keys(loose.Properties))
	tight.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	for name, field := range loose.Properties {
		tight.Properties[name] = strict(field)
		if !slices.Contains(loose.Required, name) {
			tight.Properties[name] = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{tight.Properties[name], {Type: "null"}}}
		}
	}
	return tight
}
