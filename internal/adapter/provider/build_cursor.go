package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
)

// cursorBuilder writes settings into the worktree, the only place where Cursor takes them for one
// run. They ignore themselves, and a file that the project has is left as it is.
type cursorBuilder struct {
	written []string
	result  *cursorResult
}

func (b *cursorBuilder) prepare(spec Spec, job Assignment, _ string) (invocation, error) {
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
	args := []string{"-p", "--trust", "--output-format", "stream-json"}
	for _, file := range [][2]string{
		{".gitignore", "/.gitignore\n/cli.json\n/mcp.json\n"},
		{"cli.json", fmt.Sprintf(`{"permissions":{"allow":%s,"deny":%s}}`, toml(allowed), toml(denied))},
		{"mcp.json", fmt.Sprintf(`{"mcpServers":{"collab":{"command":%s,"args":["mcp"],"env":%s}}}`, toml(job.Collab), toml(env))},
	} {
		path := filepath.Join(job.Worktree.Top, ".cursor", file[0])
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := disk.Cache(path, []byte(file[1])); err != nil {
			return invocation{}, err
		}
		b.written = append(b.written, path)
		if file[0] == "mcp.json" { // A project's own servers are for its user to approve.
			args = append(args, "--approve-mcps")
		}
	}
	if spec.Model != "" {
		args = append(args, "--model", spec.Model)
	}
	return invocation{args: args, stdin: []byte(job.Prompt)}, nil
}

func (b *cursorBuilder) read(line []byte, outcome *Outcome) (doing string) {
	var event struct {
		cursorResult
		Calls map[string]struct {
			Args   struct{ Command, Path string }
			Result struct{ Rejected json.RawMessage }
		} `json:"tool_call"`
	}
	_ = json.Unmarshal(line, &event) // A field of another shape leaves the rest readable.
	for tool, call := range event.Calls {
		if kind, isCall := strings.CutSuffix(tool, "ToolCall"); isCall {
			doing = toolInput{Command: call.Args.Command, Path: call.Args.Path}.describe(kind)
		}
		if call.Result.Rejected != nil {
			outcome.Denied = append(outcome.Denied, doing)
		}
	}
	if event.Type == "result" {
		b.result = &event.cursorResult
		outcome.Said, outcome.Usage, outcome.cached = event.Result, event.usage(), event.Usage.CacheReadTokens
	}
	return doing
}

func (b *cursorBuilder) finish(_ *Outcome, printed output) error {
	for _, path := range b.written {
		_ = disk.Remove(path) // It is ignored, and harms nothing.
	}
	switch {
	case b.result == nil:
		return printed.noAnswer()
	case b.result.IsError:
		return errors.New(b.result.Result)
	default:
		return nil
	}
}
