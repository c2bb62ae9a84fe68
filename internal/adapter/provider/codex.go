package provider

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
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

func prepareCodex(spec Spec, request Request, input []byte, dir string) (invocation, error) {
	schema, err := strictSchema(request.Schema)
	if err != nil {
		return invocation{}, err
	}
	schemaFile, instructions := filepath.Join(dir, "schema.json"), filepath.Join(dir, "instructions.md")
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
	if spec.Model != "" {
		args = append(args, "--model", spec.Model)
	}
	return invocation{args: append(args, "-"), stdin: escapeInput(input)},
		errors.Join(disk.Cache(schemaFile, schema), disk.Cache(instructions, []byte(request.Instructions)))
}

type codexEvent struct {
	Type  string                      `json:"type"`
	Item  struct{ Type, Text string } `json:"item"`
	Error struct{ Message string }    `json:"error"`
	Usage Usage                       `json:"usage"`
}

func readCodex(printed output) (Answer, error) {
	var answer Answer
	for line := range bytes.Lines(printed.stdout) {
		var event codexEvent
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		switch {
		case event.Type == "item.completed" && event.Item.Type == "agent_message":
			answer.JSON = unfence(event.Item.Text)
		case event.Type == "turn.failed":
			return answer, errors.New(event.Error.Message)
		case event.Type == "turn.completed":
			answer.Usage = event.Usage
			return answer, nil
		}
	}
	return answer, printed.noAnswer()
}
