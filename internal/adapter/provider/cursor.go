package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
)

// Ask mode cannot edit, but it can read. Only a file in its folder can forbid that.
const cursorPermissions = `{"permissions":{"allow":[],"deny":["Shell(*)","Read(**)","Read(/**)","Write(**)","Write(/**)","WebFetch(*)","Mcp(*:*)"]}}`

func askCursor(spec Spec, q question) (invocation, error) {
	return invocation{
		args:  spec.withModel("-p", "--mode=ask", "--trust", "--output-format", "json"),
		stdin: q.withSchema() + "\n\n" + q.escapedInput(),
		files: map[string]string{q.path(emptyFolder + "/.cursor/cli.json"): cursorPermissions},
	}, nil
}

// buildWithCursor writes settings into the worktree, the only place where Cursor takes them for one
// run. They ignore themselves, and a file that the project has is left as it is.
func buildWithCursor(spec Spec, job Assignment) (invocation, error) {
	allowed := []string{"Mcp(collab:*)"}
	for _, command := range job.Allowed {
		program, arguments, _ := strings.Cut(command, " ")
		allowed = append(allowed, "Shell("+program+":"+arguments+"*)")
	}
	denied := list.Map(job.Withheld, func(tool string) string { return "Mcp(collab:" + tool + ")" })
	env := map[string]string{}
	for _, variable := range job.Env {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	call := invocation{args: spec.withModel("-p", "--trust", "--output-format", "stream-json"), stdin: job.Prompt, files: map[string]string{}}
	for name, content := range map[string]string{
		".gitignore": "/.gitignore\n/cli.json\n/mcp.json\n",
		"cli.json":   fmt.Sprintf(`{"permissions":{"allow":%s,"deny":%s}}`, literal(allowed), literal(denied)),
		"mcp.json":   fmt.Sprintf(`{"mcpServers":{"collab":{"command":%s,"args":["mcp"],"env":%s}}}`, literal(job.Collab), literal(env)),
	} {
		path := filepath.Join(job.Worktree.Top, ".cursor", name)
		if disk.Exists(path) {
			continue
		}
		call.files[path] = content
		if name == "mcp.json" { // A project's own servers are for its user to approve.
			call.args = append(call.args, "--approve-mcps")
		}
	}
	return call, nil
}

type cursorEvent struct {
	Type, Result string
	IsError      bool `json:"is_error"`
	Usage        struct{ InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens int64 }
	Calls        map[string]struct {
		Args   struct{ Command, Path string }
		Result struct{ Rejected json.RawMessage }
	} `json:"tool_call"`
}

func readCursor(line []byte, r *report) (doing string) {
	event := decode[cursorEvent](line)
	for tool, call := range event.Calls {
		if kind, isCall := strings.CutSuffix(tool, "ToolCall"); isCall {
			doing = toolInput{Command: call.Args.Command, Path: call.Args.Path}.describe(kind)
		}
		if call.Result.Rejected != nil {
			r.Denied = append(r.Denied, doing)
		}
	}
	if event.Type == "result" {
		used := event.Usage
		r.ended, r.Said, r.cached = true, event.Result, used.CacheReadTokens
		r.Usage = Usage{InputTokens: used.InputTokens + used.CacheReadTokens + used.CacheWriteTokens, OutputTokens: used.OutputTokens}
		if event.IsError {
			r.failure = errors.New(event.Result)
		}
	}
	return doing
}
