package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"collab/internal/leaf/disk"
)

func prepareClaude(spec Spec, request Request, input []byte, dir string) (invocation, error) {
	instructions := filepath.Join(dir, "instructions.md")
	var schema bytes.Buffer
	if err := errors.Join(json.Compact(&schema, request.Schema), disk.Cache(instructions, []byte(request.Instructions))); err != nil {
		return invocation{}, err
	}
	return invocation{
		args: []string{
			"-p", "--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
			"--model", spec.Model, "--tools", "", "--system-prompt-file", instructions,
			"--json-schema", schema.String(), "--output-format", "json",
			"--max-turns", "2", "--max-budget-usd", strconv.FormatFloat(request.MaxCost, 'f', -1, 64),
		},
		// Without this, "@/path" in a teammate's message would send that file to the model.
		env:   []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"},
		stdin: append([]byte(inputPrefix), input...),
	}, nil
}

type claudeResult struct {
	Type    string          `json:"type"`
	Subtype string          `json:"subtype"`
	IsError bool            `json:"is_error"`
	Result  string          `json:"result"`
	Errors  []string        `json:"errors"`
	Output  json.RawMessage `json:"structured_output"`
	Cost    float64         `json:"total_cost_usd"`
	Usage   claudeUsage     `json:"usage"`
}

type claudeUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (u claudeUsage) total(cost float64) Usage {
	return Usage{u.Input + u.CacheWrite + u.CacheRead, u.Output, cost}
}

func readClaude(printed output) (Answer, error) {
	var result claudeResult
	// With "verbose" in the user's settings, the result is the last of a list of messages.
	var messages []json.RawMessage
	if json.Unmarshal(printed.stdout, &messages) != nil || len(messages) == 0 {
		messages = []json.RawMessage{printed.stdout}
	}
	if json.Unmarshal(messages[len(messages)-1], &result) != nil || result.Type != "result" {
		return Answer{}, printed.noAnswer()
	}
	answer := Answer{JSON: result.Output, Usage: result.Usage.total(result.Cost)}
	switch {
	case result.IsError && result.Subtype != "error_max_turns" && result.Subtype != "error_max_structured_output_retries":
		return answer, errors.New(cmp.Or(result.Result, strings.Join(result.Errors, "; "), result.Subtype))
	case result.IsError || len(result.Output) == 0 || string(result.Output) == "null":
		return answer, Reject("the model gave no output that fits the schema")
	}
	return answer, nil
}
