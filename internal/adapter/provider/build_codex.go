package provider

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"collab/internal/leaf/disk"
)

// codexBuilder leaves shell commands to Codex's own sandbox, which has no list of them.
type codexBuilder struct {
	failure   error
	completed bool
}

// toml spells a string or a list of them. JSON's spelling of those is TOML too.
func toml(value any) string {
	spelled, _ := json.Marshal(value) // Strings always encode.
	return string(spelled)
}

func (*codexBuilder) prepare(spec Spec, job Assignment, _ string) (invocation, error) {
	args := []string{"exec", "--ephemeral", "--json"}
	if !hasOption(spec, "--sandbox", "-s", "--dangerously-bypass-approvals-and-sandbox") {
		args = append(args, "--sandbox", "workspace-write", "-c", `approval_policy="never"`)
	}
	// A commit writes to these. The clone's hooks, its config and collab's own folder stay read-only.
	repo, tasks := job.Worktree, filepath.Join("refs", "heads", "collab")
	for _, dir := range []string{repo.GitDir, filepath.Join(repo.Common, "objects"), filepath.Join(repo.Common, tasks), filepath.Join(repo.Common, "logs", tasks)} {
		if err := disk.Failure(os.MkdirAll(dir, 0o750)); err != nil {
			return invocation{}, err
		}
		args = append(args, "--add-dir", dir)
	}
	// Codex starts a server with only the variables that are named, and git may need any of them.
	var variables []string
	for _, variable := range slices.Concat(os.Environ(), job.Env) {
		if name, _, _ := strings.Cut(variable, "="); name != "" && !slices.Contains(variables, name) {
			variables = append(variables, name)
		}
	}
	for _, setting := range []string{
		"command=" + toml(job.Collab), `args=["mcp"]`, "cwd=" + toml(repo.Top), "env_vars=" + toml(variables), "enabled=true", "required=true",
		"disabled_tools=" + toml(job.Withheld), `default_tools_approval_mode="approve"`,
	} {
		args = append(args, "-c", "mcp_servers.collab."+setting)
	}
	if spec.Model != "" {
		args = append(args, "--model", spec.Model)
	}
	return invocation{args: append(args, "-"), stdin: []byte(job.Prompt)}, nil
}

func (b *codexBuilder) read(line []byte, outcome *Outcome) string {
	var event struct {
		Type string
		Item struct {
			Type, Text, Command, Tool, Status string
			Output                            string `json:"aggregated_output"`
		}
		Error struct{ Message string }
		Usage struct {
			Usage
			Cached int64 `json:"cached_input_tokens"`
		}
	}
	_ = json.Unmarshal(line, &event) // A field of another shape leaves the rest readable.
	item := event.Item
	switch event.Type {
	case "item.started":
		return item.Command + item.Tool
	case "item.completed":
		if item.Type == "agent_message" {
			outcome.Said = item.Text
		}
		if item.Status == "declined" || item.Status == "failed" && refusedBySandbox(item.Output) {
			outcome.Denied = append(outcome.Denied, item.Command+item.Tool)
		}
	case "turn.failed":
		b.failure = errors.New(event.Error.Message)
	case "turn.completed":
		b.completed = true
		outcome.Usage.Add(event.Usage.Usage)
		outcome.cached += event.Usage.Cached
	}
	return ""
}

func refusedBySandbox(printed string) bool {
	return strings.Contains(printed, "Read-only file system") || strings.Contains(printed, "Operation not permitted")
}

func (b *codexBuilder) finish(outcome *Outcome, printed output) error {
	if b.failure == nil && !b.completed {
		return printed.noAnswer()
	}
	return b.failure
}
