package provider

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"collab/internal/leaf/list"
)

// openCodeRun is a run that shares nothing. The title saves the model call that would make one up.
func openCodeRun(spec Spec, title, settings string) invocation {
	return invocation{
		args: spec.withModel("run", "--format", "json", "--title", title, "--print-logs", "--log-level", "ERROR"),
		env:  []string{`OPENCODE_CONFIG_CONTENT={"share":"disabled","autoupdate":false,"snapshot":false,` + settings + "}", "OPENCODE_AUTO_SHARE=false"},
	}
}

func askOpenCode(spec Spec, q question) (invocation, error) {
	// An agent's own permissions are applied last, so they beat whatever the user's config allows.
	const settings = `"permission":{"*":"deny"},"agent":{"collab-worker":{"mode":"primary","prompt":%s,"permission":{"*":"deny"}}}`
	instructions := q.path("instructions.md")
	call := openCodeRun(spec, "collab worker", fmt.Sprintf(settings, literal("{file:"+filepath.ToSlash(instructions)+"}")))
	call.args = append(call.args, "--pure", "--agent", "collab-worker")
	call.env = append(call.env, "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_PROJECT_CONFIG=1")
	call.stdin, call.files = q.escapedInput(), map[string]string{instructions: q.withSchema()}
	return call, nil
}

// rules spells permissions in their order, since for OpenCode the last one that matches wins.
func rules(action string, patterns ...string) string {
	return strings.Join(list.Map(patterns, func(pattern string) string { return literal(pattern) + ":" + literal(action) }), ",")
}

func buildWithOpenCode(spec Spec, job Assignment) (invocation, error) {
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
	const settings = `"mcp":{"collab":{"type":"local","command":%s,"enabled":true}},"agent":{"collab-run":{"mode":"primary","permission":{%s}}}`
	call := openCodeRun(spec, "collab run", fmt.Sprintf(settings, literal([]string{job.Collab, "mcp"}), permission))
	if !spec.hasOption("--agent") {
		call.args = append(call.args, "--agent", "collab-run")
	}
	call.stdin = job.Prompt
	return call, nil
}

type openCodeEvent struct {
	Type string `json:"type"`
	Part struct {
		Text  string  `json:"text"`
		Cost  float64 `json:"cost"`
		Tool  string  `json:"tool"`
		State struct {
			Input toolInput
			Error string
		} `json:"state"`
		Tokens struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		} `json:"tokens"`
	} `json:"part"`
	Error struct {
		Name string `json:"name"`
		Data struct {
			Message    string
			StatusCode int
		} `json:"data"`
	} `json:"error"`
}

func readOpenCode(line []byte, r *report) (doing string) {
	event := decode[openCodeEvent](line)
	part := event.Part
	switch event.Type {
	case "text":
		r.ended, r.Said = true, part.Text
	case "step_finish":
		used := part.Tokens
		r.ended = true
		r.Usage.Add(Usage{used.Input + used.Cache.Read + used.Cache.Write, used.Output + used.Reasoning, part.Cost})
		r.cached += used.Cache.Read
	case "tool_use":
		doing = part.State.Input.describe(part.Tool)
		if strings.Contains(part.State.Error, "prevents you from using") || strings.Contains(part.State.Error, "rejected permission") {
			r.Denied = append(r.Denied, doing)
		}
	case "error":
		status := event.Error.Data.StatusCode
		if event.Error.Name == "ProviderAuthError" {
			status = http.StatusUnauthorized
		}
		r.failure = apiFailure(status, cmp.Or(event.Error.Data.Message, event.Error.Name))
	}
	return doing
}

// finishOpenCode finds a failure's cause in the log. For an unknown model the event says only "see the logs".
func finishOpenCode(r *report) {
	_, logged, _ := bytes.Cut(r.stderr, []byte(` error="`))
	logged, _, _ = bytes.Cut(logged, []byte(`" `))
	if r.failure != nil && len(logged) > 0 && !errors.Is(r.failure, errUnavailable) {
		r.failure = errors.New(string(logged))
	}
}
