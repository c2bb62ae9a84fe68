// Package hooks is collab's side of Claude Code: it turns the client's hook events into calls of
// the operations, and their results into what the client and its model read.
package hooks

import (
	"cmp"
	"encoding/json"
	"io"

	"collab/internal/leaf/text"
)

// The events that the plugin sends.
const (
	sessionStart    = "SessionStart"
	promptSubmit    = "UserPromptSubmit"
	promptExpansion = "UserPromptExpansion"
	preToolUse      = "PreToolUse"
	postToolUse     = "PostToolUse"
	postToolBatch   = "PostToolBatch"
	stop            = "Stop"
	stopFailure     = "StopFailure"
	notification    = "Notification"
)

// maxEvent has room for the file that an edit carries along.
const maxEvent = 64 << 20

// Event is what the client writes to a hook's standard input.
type Event struct {
	Name string `json:"hook_event_name"`
	Dir  string `json:"cwd"`
	// Subagent is set when the event comes from a subagent of the conversation.
	Subagent string `json:"agent_id"`

	Source      string `json:"source"`
	Prompt      string `json:"prompt"`
	Command     string `json:"command_name"`
	CommandArgs string `json:"command_args"`

	Tool  string    `json:"tool_name"`
	Input toolInput `json:"tool_input"`
	// Response has a different shape for each tool.
	Response json.RawMessage `json:"tool_response"`

	// Continued says that a Stop hook has already kept this turn going.
	Continued bool `json:"stop_hook_active"`
}

type toolInput struct {
	File     string `json:"file_path"`
	Notebook string `json:"notebook_path"`
	// Questions stay as they came, because an answer must hand them back whole.
	Questions json.RawMessage `json:"questions"`
}

type question struct {
	Text     string `json:"question"`
	Header   string `json:"header"`
	Multiple bool   `json:"multiSelect"`
	Options  []struct {
		Label       string `json:"label"`
		Description string `json:"description"`
	} `json:"options"`
}

// editedFile is the file that the event's tool is about to change, if any.
func (e Event) editedFile() string {
	switch e.Tool {
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		return cmp.Or(e.Input.File, e.Input.Notebook)
	default:
		return ""
	}
}

// Answer is what a hook prints. No objection is no answer at all, since "allow" grants permission.
type Answer struct {
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Specific *specific `json:"hookSpecificOutput,omitempty"`
}

type specific struct {
	Event      string         `json:"hookEventName"`
	Context    string         `json:"additionalContext,omitempty"`
	Permission string         `json:"permissionDecision,omitempty"`
	Reason     string         `json:"permissionDecisionReason,omitempty"`
	Input      *answeredInput `json:"updatedInput,omitempty"`
}

type answeredInput struct {
	Questions json.RawMessage   `json:"questions"`
	Answers   map[string]string `json:"answers"`
}

func (e Event) addContext(context string) *Answer {
	if context == "" {
		return nil
	}
	return &Answer{Specific: &specific{Event: e.Name, Context: context}}
}

func (e Event) deny(reason string) *Answer {
	return &Answer{Specific: &specific{Event: e.Name, Permission: "deny", Reason: reason}}
}

func (e Event) answerQuestions(answers map[string]string, context string) *Answer {
	return &Answer{Specific: &specific{Event: e.Name, Permission: "allow", Context: context, Input: &answeredInput{e.Input.Questions, answers}}}
}

func keepGoing(reason string) *Answer { return &Answer{Decision: "block", Reason: reason} }

// exchange reads one event and prints its answer. On odd input or a panic it prints nothing,
// which neither blocks nor grants.
func exchange(in io.Reader, out io.Writer, answer func(Event) *Answer) {
	defer func() { _ = recover() }()
	var event Event
	if json.NewDecoder(io.LimitReader(in, maxEvent)).Decode(&event) != nil {
		return
	}
	if given := answer(event); given != nil {
		_ = text.WriteJSON(out, given)
	}
}
