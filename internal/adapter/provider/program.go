package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/sjson"
)

// askProgram adds to the input what a client gets on its command line, so that an adapter can
// hand the whole job to a model.
func askProgram(spec Spec, q question) (invocation, error) {
	input, modelErr := sjson.Set(strings.TrimSpace(q.input), "model", spec.Model)
	input, instructionsErr := sjson.Set(input, "instructions", q.Instructions)
	input, schemaErr := sjson.SetRaw(input, "output_schema", string(q.Schema))
	return invocation{stdin: input + "\n"}, errors.Join(modelErr, instructionsErr, schemaErr)
}

// reportedUsage is nil unless the output is a JSON object with a usage.
func reportedUsage(printed []byte) *Usage {
	if !bytes.ContainsRune(printed, '{') { // Failing to decode each line of a flood takes seconds.
		return nil
	}
	var object struct{ Usage *Usage }
	if json.Unmarshal(printed, &object) != nil {
		return nil
	}
	return object.Usage
}

// programAnswer is all that an adapter printed, less its usage. What cannot be decoded is left
// whole, for the schema check to explain.
func programAnswer(r *report) (answer []byte, err error) {
	answer = bytes.TrimSpace(bytes.TrimPrefix(r.stdout, []byte("\ufeff")))
	r.ended = len(answer) > 0
	if used := reportedUsage(answer); used != nil {
		r.Usage = *used
		answer, err = sjson.DeleteBytes(answer, "usage")
	}
	return answer, cmp.Or(r.err(), err)
}

func buildWithProgram(_ Spec, job Assignment) (invocation, error) {
	return invocation{stdin: job.Prompt}, nil
}

// readProgram passes over a line that gives the usage. The others are the program's last message.
func readProgram(line []byte, r *report) (doing string) {
	if used := reportedUsage(line); used != nil {
		r.Usage.Add(*used)
		return ""
	}
	_, _ = r.stdout.Write(line)
	return strings.TrimSpace(string(line))
}

func finishProgram(r *report) { r.ended, r.Said = true, strings.TrimSpace(string(r.stdout)) }
