package provider

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/tidwall/sjson"
)

// prepareAdapter adds to the input what a client gets on its command line, so that an adapter can
// hand the whole job to a model.
func prepareAdapter(spec Spec, request Request, input []byte, _ string) (invocation, error) {
	var schema bytes.Buffer
	compactErr := json.Compact(&schema, request.Schema)
	input, modelErr := sjson.SetBytes(bytes.TrimSpace(input), "model", spec.Model)
	input, instructionsErr := sjson.SetBytes(input, "instructions", request.Instructions)
	input, schemaErr := sjson.SetRawBytes(input, "output_schema", schema.Bytes())
	return invocation{stdin: append(input, '\n')}, errors.Join(compactErr, modelErr, instructionsErr, schemaErr)
}

func readAdapter(printed output) (Answer, error) {
	answer := Answer{JSON: bytes.TrimSpace(bytes.TrimPrefix(printed.stdout, []byte("\ufeff")))}
	if len(answer.JSON) == 0 {
		return answer, printed.noAnswer()
	}
	var report struct {
		Usage *Usage `json:"usage"`
	}
	// Output that cannot be decoded is left whole, for the schema check to explain.
	var err error
	if json.Unmarshal(answer.JSON, &report) == nil && report.Usage != nil {
		answer.Usage = *report.Usage
		answer.JSON, err = sjson.DeleteBytes(answer.JSON, "usage")
	}
	return answer, err
}
