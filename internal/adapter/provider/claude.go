package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const (
	// claudeTools is what Claude Code calls the plugin's MCP server.
	claudeTools = "mcp__plugin_collab_collab"
	// Without claudeNoAttachments, "@/path" in a teammate's text would send that file to the model.
	claudeNoAttachments = "CLAUDE_CODE_DISABLE_ATTACHMENTS=1"
)

var errOutOfTurns = errors.New("it ran out of turns")

// claudeArgs has Claude Code print its events, and keep to a cap on cost, if there is one.
func claudeArgs(spec Spec, maxCost float64) []string {
	args := spec.withModel("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence")
	if maxCost > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(maxCost, 'f', -1, 64))
	}
	return args
}

func askClaude(spec Spec, q question) (invocation, error) {
	instructions := q.path("instructions.md")
	args := append(claudeArgs(spec, q.MaxCost), "--safe-mode", "--strict-mcp-config", "--disable-slash-commands",
		"--tools", "", "--system-prompt-file", instructions, "--json-schema", string(q.Schema), "--max-turns", "2")
	return invocation{args: args, env: []string{claudeNoAttachments}, stdin: inputPrefix + q.input, files: map[string]string{instructions: q.Instructions}}, nil
}

func claudeAnswer(r *report) ([]byte, error) {
	empty := len(r.structured) == 0 || string(r.structured) == "null"
	if errors.Is(r.failure, errOutOfTurns) || r.ended && r.failure == nil && empty {
		return nil, Reject("the model gave no output that fits the schema")
	}
	return r.structured, r.err()
}

func buildWithClaude(spec Spec, job Assignment) (invocation, error) {
	args := append(claudeArgs(spec, job.MaxCost), "--plugin-dir", job.Plugin)
	if !spec.hasOption("--permission-mode", "--dangerously-skip-permissions") {
		args = append(args, "--permission-mode", "dontAsk")
	}
	args = append(args, "--allowedTools", "Edit(./**)", claudeTools)
	for _, command := range job.Allowed {
		args = append(args, "Bash("+command+")", "Bash("+command+" *)")
	}
	args = append(args, "--disallowedTools", "AskUserQuestion", "EnterWorktree", "CronCreate", "ScheduleWakeup")
	for _, tool := range job.Withheld {
		args = append(args, claudeTools+"__"+tool)
	}
	return invocation{args: args, env: []string{claudeNoAttachments}, stdin: job.Prompt}, nil
}

type claudeEvent struct {
	Type    string          `json:"type"`
	Subtype string          `json:"subtype"`
	IsError bool            `json:"is_error"`
	Result  string          `json:"result"`
	Errors  []string        `json:"errors"`
	Output  json.RawMessage `json:"structured_output"`
	Cost    float64         `json:"total_cost_usd"`
	Usage   claudeUsage     `json:"usage"`
	Status  int             `json:"api_error_status"`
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

type claudeUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (u claudeUsage) total(cost float64) Usage {
	return Usage{u.Input + u.CacheWrite + u.CacheRead, u.Output, cost}
}

func readClaude(line []byte, r *report) (doing string) {
	event := decode[claudeEvent](line)
	switch event.Type {
	case "assistant":
		if event.Message.ID != r.counted { // Each block of a message repeats its tokens.
			r.counted = event.Message.ID
			r.Usage.Add(event.Message.Usage.total(0))
			r.cached += event.Message.Usage.CacheRead
		}
		for _, block := range event.Message.Content {
			doing = cmp.Or(block.Input.describe(block.Name), doing)
		}
	case "result":
		r.ended, r.failure = true, event.failure()
		r.Said, r.structured = event.Result, event.Output
		r.Usage, r.cached = event.Usage.total(event.Cost), event.Usage.CacheRead
		for _, denial := range event.Denials {
			r.Denied = append(r.Denied, denial.Input.describe(denial.Tool))
		}
	}
	return doing
}

func (e claudeEvent) failure() error {
	reason := cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype)
	switch {
	case e.Subtype == "error_max_budget_usd":
		return errOverCost
	case !e.IsError:
		return nil
	case e.Subtype == "error_max_turns", e.Subtype == "error_max_structured_output_retries":
		return fmt.Errorf("%w: %s", errOutOfTurns, reason)
	default:
		return apiFailure(e.Status, reason)
	}
}
