package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"collab/internal/leaf/list"
)

type openCodeBuilder struct{ failure error }

// rules spells permissions in their order, since for OpenCode the last one that matches wins.
func rules(action string, patterns ...string) string {
	return strings.Join(list.Map(patterns, func(pattern string) string { return toml(pattern) + ":" + toml(action) }), ",")
}

func (*openCodeBuilder) prepare(spec Spec, job Assignment, _ string) (invocation, error) {
	var commands []string
	for _, command := range job.Allowed {
		commands = append(commands, command, command+" *")
	}
	// Left alone, OpenCode allows everything.
	permission := strings.Join([]string{
		rules("deny", "*"), rules("allow", "read", "edit", "glob", "grep", "list", "lsp", "todowrite", "skill", "collab_*"),
		`"bash":{` + rules("deny", "*") + "," + rules("allow", commands...) + "}",
		rules("deny", list.Map(job.Withheld, func(tool string) string { return "collab_" + tool })...),
	}, ",")
	config := fmt.Sprintf(`{"share":"disabled","autoupdate":false,"snapshot":false,"mcp":{"collab":{"type":"local","command":%s,"enabled":true}},`+
		`"agent":{"collab-run":{"mode":"primary","permission":{%s}}}}`, toml([]string{job.Collab, "mcp"}), permission)
	args := []string{"run", "--model", spec.Model, "--format", "json", "--title", "collab run", "--print-logs", "--log-level", "ERROR"}
	if !hasOption(spec, "--agent") {
		args = append(args, "--agent", "collab-run")
	}
	return invocation{args: args, env: []string{"OPENCODE_CONFIG_CONTENT=" + config, "OPENCODE_AUTO_SHARE=false"}, stdin: []byte(job.Prompt)}, nil
}

func (b *openCodeBuilder) read(line []byte, outcome *Outcome) string {
	var event openCodeEvent
	_ = json.Unmarshal(line, &event) // A field of another shape leaves the rest readable.
	part := event.Part
	switch event.Type {
	case "text":
		outcome.Said = part.Text
	case "step_finish":
		outcome.Usage.Add(event.usage())
		outcome.cached += part.Tokens.Cache.Read
	case "tool_use":
		doing := part.State.Input.describe(part.Tool)
		if strings.Contains(part.State.Error, "prevents you from using") || strings.Contains(part.State.Error, "rejected permission") {
			outcome.Denied = append(outcome.Denied, doing)
		}
		return doing
	case "error":
		b.failure = errors.New(cmp.Or(event.Error.Data.Message, event.Error.Name))
		if unavailable(event.Error.Data.StatusCode) || event.Error.Name == "ProviderAuthError" {
			b.failure = fmt.Errorf("%w: %w", errUnavailable, b.failure)
		}
	}
	return ""
}

func (b *openCodeBuilder) finish(_ *Outcome, printed output) error {
	if logged := loggedError(printed.stderr); b.failure != nil && logged != "" && !errors.Is(b.failure, errUnavailable) {
		return errors.New(logged)
	}
	return b.failure
}

// loggedError finds the cause in OpenCode's log. For an unknown model its event says only "see the logs".
func loggedError(stderr []byte) string {
	_, logged, _ := bytes.Cut(stderr, []byte(` error="`))
	logged, _, _ = bytes.Cut(logged, []byte(`" `))
	return string(logged)
}
