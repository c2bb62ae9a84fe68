package mcp

import (
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
)

// describe derives the tool's listing from its operations.
func (t tool) describe() *sdk.Tool {
	input := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	choice := &jsonschema.Schema{Type: "string", Description: t.actions[0].name + " by default"}
	about, readOnly := t.about, true
	for _, a := range t.actions {
		for _, field := range a.fields() {
			property := addProperty(input, field)
			if len(t.actions) > 1 {
				continue // The action's signature says the rest.
			}
			property.Default = defaultOf(field)
			if field.Required {
				input.Required = append(input.Required, field.Name)
			}
		}
		readOnly = readOnly && !slices.ContainsFunc(a.ops, func(op ops.Operation) bool { return !op.Spec().ReadOnly })
		if len(t.actions) > 1 {
			about += "\n" + a.signature() + ": " + a.ops[0].Spec().Tool.About
			input.Properties["action"], choice.Enum = choice, append(choice.Enum, a.name)
		}
	}
	if t.paged {
		input.Properties["page"] = &jsonschema.Schema{Type: "integer", Description: "when a result says that it has more pages"}
	}
	marks := &sdk.ToolAnnotations{ReadOnlyHint: readOnly}
	if !readOnly {
		marks.DestructiveHint = &t.destructive
	}
	return &sdk.Tool{Name: t.name, Description: spell(about), InputSchema: input, Annotations: marks}
}

// addProperty gives each argument one type, as some models' APIs require, and every meaning that
// it has among the tool's actions.
func addProperty(input *jsonschema.Schema, field spec.Field) *jsonschema.Schema {
	property := input.Properties[field.Name]
	if property == nil {
		property = schemaOf(field)
		input.Properties[field.Name] = property
	}
	if help := spell(field.Help); !strings.Contains(property.Description, help) {
		property.Description = strings.TrimPrefix(property.Description+"; or "+help, "; or ")
	}
	return property
}

func schemaOf(field spec.Field) *jsonschema.Schema {
	switch field.Kind() {
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Int:
		return &jsonschema.Schema{Type: "integer"}
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}}
	default:
		return &jsonschema.Schema{Type: "string"}
	}
}
