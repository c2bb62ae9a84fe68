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

func (e openCodeEvent) usage() Usage {
	used := e.Part.Tokens
	return Usage{used.Input + used.Cache.Read + used.Cache.Write, used.Output + used.Reasoning, e.Part.Cost}
}

func readOpenCode(printed output) (Answer, error) {
	var answer Answer
	for line := range bytes.Lines(printed.stdout) {
		var event openCodeEvent
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		switch event.Type {
		case "text":
			answer.JSON = unfence(event.Part.Text)
		case "step_finish":
			answer.Usage.Add(event.usage())
		case "error":
			return answer, errors.New(cmp.Or(loggedError(printed.stderr), event.Error.Data.Message, event.Error.Name))
		}
	}
	if answer.JSON == nil {
		return answer, printed.noAnswer()
	}
	return answer, nil
}
