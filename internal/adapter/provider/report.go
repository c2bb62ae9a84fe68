package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
)

// A report is what is known of one run of a client.
type report struct {
	Outcome
	// ended says that the client came to the end of its turn, and failure is what it gave as the reason to stop.
	ended   bool
	failure error
	// structured is Claude Code's answer to a schema, and counted its latest message whose tokens were added.
	structured json.RawMessage
	counted    string

	stdout, stderr proc.Tail
	exit           error
}

// err says why the run was no success.
func (r *report) err() error {
	if r.failure == nil && (!r.ended || r.exit != nil) {
		return r.noAnswer()
	}
	return r.failure
}

// lastMessage is the answer of a client that is only asked for JSON, and may put it in a code block.
func lastMessage(r *report) ([]byte, error) {
	answer := bytes.TrimSpace([]byte(r.Said))
	start, end := bytes.Index(answer, []byte("```")), bytes.LastIndex(answer, []byte("```"))
	if !json.Valid(answer) && start != end {
		answer = bytes.TrimPrefix(answer[min(start+3, end):end], []byte("json"))
	}
	return answer, r.err()
}

// noAnswer is the error for a program that gave none, with the last that it printed.
func (r *report) noAnswer() error {
	said := bytes.TrimSpace(r.stderr)
	if len(said) == 0 {
		said = bytes.TrimSpace(r.stdout)
	}
	reason := "it printed no answer"
	if r.exit != nil {
		reason = r.exit.Error()
	}
	if len(said) == 0 {
		return errors.New(reason)
	}
	lines := bytes.Split(list.Last(said, 2000), []byte("\n"))
	return fmt.Errorf("%s: %s", reason, bytes.Join(list.Last(lines, 3), []byte(" ")))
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

// decode reads as much of a line as fits: a field of another shape leaves the rest readable.
func decode[Event any](line []byte) (event Event) {
	_ = json.Unmarshal(line, &event)
	return event
}
