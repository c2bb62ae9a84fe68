package provider

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"collab/internal/leaf/disk"
)

// Codex has no one switch for its tools. Unlike --disable, -c ignores a name that another version lacks.
const (
	codexFeaturesOff = "shell_tool unified_exec shell_snapshot code_mode code_mode_only code_mode_host view_image image_generation " +
		"browser_use computer_use apps plugins hooks memories goals multi_agent multi_agent_v2 sleep_tool tool_suggest unbounded_connection_retries"
	codexSettings = `approval_policy="never" web_search="disabled" agents.enabled=false project_doc_max_bytes=0 include_environment_context=false ` +
		`skills.include_instructions=false tools.experimental_request_user_input.enabled=false tools.update_plan.enabled=false`
)

func askCodex(spec Spec, q question) (invocation, error) {
	schemaFile, instructions := q.path("schema.json"), q.path("instructions.md")
	// The user's config is left out because it names MCP servers, which are tools too.
	args := []string{
		"exec", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules", "--sandbox", "read-only",
		"--json", "--output-schema", schemaFile, "-c", "model_instructions_file=" + strconv.Quote(instructions),
	}
	for feature := range strings.FieldsSeq(codexFeaturesOff) {
		args = append(args, "-c", "features."+feature+"=false")
	}
	for setting := range strings.FieldsSeq(codexSettings) {
		args = append(args, "-c", setting)
	}
	schema, err := json.Marshal(strict(&q.parsedSchema))
	files := map[string]string{schemaFile: string(schema), instructions: q.Instructions}
	return invocation{args: append(spec.withModel(args...), "-"), stdin: q.escapedInput(), files: files}, err
}

// buildWithCodex leaves shell commands to Codex's own sandbox, which has no list of them.
func buildWithCodex(spec Spec, job Assignment) (invocation, error) {
	args := []string{"exec", "--ephemeral", "--json"}
	if !spec.hasOption("--sandbox", "-s", "--dangerously-bypass-approvals-and-sandbox") {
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
		"command=" + literal(job.Collab), `args=["mcp"]`, "cwd=" + literal(repo.Top), "env_vars=" + literal(variables), "enabled=true", "required=true",
		"disabled_tools=" + literal(job.Withheld), `default_tools_approval_mode="approve"`,
	} {
		args = append(args, "-c", "mcp_servers.collab."+setting)
	}
	return invocation{args: append(spec.withModel(args...), "-"), stdin: job.Prompt}, nil
}

type codexEvent struct {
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

func readCodex(line []byte, r *report) (doing string) {
	event := decode[codexEvent](line)
	item := event.Item
	switch event.Type {
	case "item.started":
		return item.Command + item.Tool
	case "item.completed":
		if item.Type == "agent_message" {
			r.Said = item.Text
		}
		if item.Status == "declined" || item.Status == "failed" && refusedBySandbox(item.Output) {
			r.Denied = append(r.Denied, item.Command+item.Tool)
		}
	case "turn.failed":
		r.failure = errors.New(event.Error.Message)
	case "turn.completed":
		r.ended = true
		r.Usage.Add(event.Usage.Usage)
		r.cached += event.Usage.Cached
	}
	return ""
}

func refusedBySandbox(printed string) bool {
	return strings.Contains(printed, "Read-only file system") || strings.Contains(printed, "Operation not permitted")
}
