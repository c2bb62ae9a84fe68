package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"collab/internal/leaf/disk"
)

// An agent's own permissions are applied last, so they beat whatever the user's config allows.
const openCodeConfig = `{"share":"disabled","autoupdate":false,"snapshot":false,"permission":{"*":"deny"},
"agent":{"collab-worker":{"mode":"primary","prompt":%s,"permission":{"*":"deny"}}}}`

func prepareOpenCode(spec Spec, request Request, input []byte, dir string) (invocation, error) {
	instructions := filepath.Join(dir, "instructions.md")
	prompt, err := json.Marshal("{file:" + filepath.ToSlash(instructions) + "}")
	return invocation{
		args: []string{
			"run", "--pure", "--agent", "collab-worker", "--model", spec.Model, "--format", "json",
			"--title", "collab worker", // Saves the model call that would make up a title.
			"--print-logs", "--log-level", "ERROR",
		},
		env: []string{
			"OPENCODE_CONFIG_CONTENT=" + fmt.Sprintf(openCodeConfig, prompt),
			"OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_AUTO_SHARE=false",
		},
		stdin: escapeInput(input),
	}, errors.Join(err, disk.Cache(instructions, []byte(withSchema(request))))
}

type openCodeEvent struct {
	Type string `json:"type"`
	Part struct {
		Text   string  `json:"text"`
		Cost   float64 `json:"cost"`
		Tokens struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		} `json:"tokens"`
	} `json:"part"`
	Error struct {
		Name string                   `json:"name"`
		Data struct{ Message string } `json:"data"`
	} `json:"error"`
}

func readOpenCode(printed output) (Answer, error) {
	var answer Answer
	for line := range bytes.Lines(printed.stdout) {
		var event openCodeEvent
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		switch used := event.Part.Tokens; event.Type {
		case "text":
			answer.JSON = unfence(event.Part.Text)
		case "step_finish":
			answer.Usage.Add(Usage{used.Input + used.Cache.Read + used.Cache.Write, used.Output + used.Reasoning, event.Part.Cost})
		case "error":
			// For an unknown model the event says only "see the logs".
			_, logged, _ := bytes.Cut(printed.stderr, []byte(` error="`))
			logged, _, _ = bytes.Cut(logged, []byte(`" `))
			return answer, errors.New(cmp.Or(string(logged), event.Error.Data.Message, event.Error.Name))
		}
	}
	if answer.JSON == nil {
		return answer, printed.noAnswer()
	}
	return answer, nil
}
