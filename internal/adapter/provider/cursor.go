package provider

import (
	"encoding/json"
	"errors"
	"path/filepath"

	"collab/internal/leaf/disk"
)

// Ask mode cannot edit, but it can read. Only a file in its folder can forbid that.
const cursorPermissions = `{"permissions":{"allow":[],"deny":["Shell(*)","Read(**)","Read(/**)","Write(**)","Write(/**)","WebFetch(*)","Mcp(*:*)"]}}`

func prepareCursor(spec Spec, request Request, input []byte, dir string) (invocation, error) {
	args := []string{"-p", "--mode=ask", "--trust", "--output-format", "json"}
	if spec.Model != "" {
		args = append(args, "--model", spec.Model)
	}
	return invocation{args: args, stdin: append([]byte(withSchema(request)+"\n\n"), escapeInput(input)...)},
		disk.Cache(filepath.Join(dir, emptyFolder, ".cursor", "cli.json"), []byte(cursorPermissions))
}

type cursorResult struct {
	Type    string                                                                       `json:"type"`
	IsError bool                                                                         `json:"is_error"`
	Result  string                                                                       `json:"result"`
	Usage   struct{ InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens int64 } `json:"usage"`
}

func (r cursorResult) usage() Usage {
	used := r.Usage
	return Usage{InputTokens: used.InputTokens + used.CacheReadTokens + used.CacheWriteTokens, OutputTokens: used.OutputTokens}
}

func readCursor(printed output) (Answer, error) {
	var result cursorResult
	if json.Unmarshal(printed.stdout, &result) != nil || result.Type != "result" {
		return Answer{}, printed.noAnswer()
	}
	answer := Answer{JSON: unfence(result.Result), Usage: result.usage()}
	if result.IsError {
		return answer, errors.New(result.Result)
	}
	return answer, nil
}
