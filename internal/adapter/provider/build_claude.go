package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// claudeTools is what Claude Code calls the plugin's MCP server.
const claudeTools = "mcp__plugin_collab_collab"

type claudeBuilder struct {
	result *claudeEvent
	// counted is the latest message whose tokens were added. Each of its blocks repeats them.
	counted string
}

// hasOption reports whether the user's own words for a client include one of some options.
func hasOption(spec Spec, options ...string) bool {
	return slices.ContainsFunc(spec.Command[1:], func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(options, name)
	})
}

func (*claudeBuilder) prepare(spec Spec, job Assignment, _ string) (invocation, error) {
	args := []string{"-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence", "--plugin-dir", job.Plugin}
	if !hasOption(spec, "--permission-mode", "--dangerously-skip-permissions") {
		args = append(args, "--permission-mode", "dontAsk")
	}
	if spec.Model != "" {
		args = append(args, "--model", spec.Model)
	}
	if job.MaxCost > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(job.MaxCost, 'f', -1, 64))
	}
	args = append(args, "--allowedTools", "Edit(./**)", claudeTools)
	for _, command := range job.Allowed {
		args = append(args, "Bash("+command+")", "Bash("+command+" *)")
	}
	args = append(args, "--disallowedTools", "AskUserQuestion", "EnterWorktree", "CronCreate", "ScheduleWakeup")
	for _, tool := range job.Withheld {
		args = append(args, claudeTools+"__"+tool)
	}
	// Without this, "@/path" in a teammate's task would send that file to the model.
	return invocation{args: args, env: []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"}, stdin: []byte(job.Prompt)}, nil
}

// toolInput has the fields that say most about a use of a tool, in any client.
type toolInput struct {
	Command  string `json:"command"`
	Path     string `json:"file_path"`
	FilePath string `json:"filePath"`
	URL      string `json:"url"`
	Action   string `json:"action"`
	Pattern  string `json:"pattern"`
}

func (i toolInput) describe(tool string) string {
	return strings.TrimSpace(strings.TrimPrefix(tool, claudeTools+"__") + " " + cmp.Or(i.Command, i.Path, i.FilePath, i.URL, i.Action, i.Pattern))
}

type claudeEvent struct {
	claudeResult
	Status  int `json:"api_error_status"`
	Message struct {
		ID      string      `json:"id"`
		Usage   claudeUsage `json:"usage"`
		Content []struct {
			Name  string    `json:"name"`
			Input toolInput `json:"input"`
		} `json:"content"`
	} `json:"message"`
	Denials []struct {
		Tool  string    `json:"tool_name"`
		Input toolInput `json:"tool_input"`
	} `json:"permission_denials"`
}

func (b *claudeBuilder) read(line []byte, outcome *Outcome) (doing string) {
	var event claudeEvent
	_ = json.Unmarshal(line, &event) // A field of another shape leaves the rest readable.
	switch event.Type {
	case "assistant":
		if event.Message.ID != b.counted {
			b.counted = event.Message.ID
			outcome.Usage.Add(event.Message.Usage.total(0))
			outcome.cached += event.Message.Usage.CacheRead
		}
		for _, block := range event.Message.Content {
			doing = cmp.Or(block.Input.describe(block.Name), doing)
		}
	case "result":
		b.result, outcome.Said = &event, event.Result
		outcome.Usage, outcome.cached = event.Usage.total(event.Cost), event.Usage.CacheRead
		for _, denial := range event.Denials {
			outcome.Denied = append(outcome.Denied, denial.Input.describe(denial.Tool))
		}
	}
	return doing
}

func (b *claudeBuilder) finish(_ *Outcome, printed output) error {
	switch result := b.result; {
	case result == nil:
		return printed.noAnswer()
	case result.Subtype == "error_max_budget_usd":
		return errOverCost
	case !result.IsError:
		return nil
	case unavailable(result.Status):
		return fmt.Errorf("%w: %s", errUnavailable, result.Result)
	default:
		return errors.New(cmp.Or(result.Result, strings.Join(result.Errors, "; "), result.Subtype))
	}
}
