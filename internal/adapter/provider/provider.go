// Package provider uses a model through a program that the user already has: an agent's client,
// or an adapter of their own. Ask gets one JSON answer, with the tools turned off and in an empty
// folder, and the answer counts only if it fits the schema. Build has a task worked on in its worktree.
package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

// Name says which kind of program a provider is.
type Name string

// The providers.
const (
	Claude   Name = "claude"
	Codex    Name = "codex"
	OpenCode Name = "opencode"
	Cursor   Name = "cursor"
	Command  Name = "command"
)

// Names lists the providers.
func Names() []string {
	return []string{string(Claude), string(Codex), string(OpenCode), string(Cursor), string(Command)}
}

// ErrRejected marks a provider that ran, but whose answer cannot be used.
var ErrRejected = errors.New("answer was rejected")

// Spec is a provider as its user chose it.
type Spec struct {
	Agent Name   `json:"agent"`
	Model string `json:"model,omitempty"`
	// Command is the adapter with its arguments, or for a client the words that start it.
	Command []string `json:"command,omitempty"`
}

// Request is one question to a model.
type Request struct {
	// Instructions must hold no teammate's text: they may travel in arguments or settings.
	Instructions string
	// Input is encoded as JSON, and goes to standard input.
	Input   any
	Schema  json.RawMessage
	Timeout time.Duration
	// MaxCost stops a client that can count dollars.
	MaxCost float64
	// Started, if set, learns the process, so that it can be ended should this one die.
	Started func(proc.Process)
}

// Usage is what a provider reported. What it did not report is zero.
type Usage struct {
	InputTokens  int64   `json:"input_tokens"`
	OutputTokens int64   `json:"output_tokens"`
	CostUSD      float64 `json:"cost_usd"`
}

// Add counts more usage in. Negative figures are not believed.
func (u *Usage) Add(more Usage) {
	u.InputTokens += max(more.InputTokens, 0)
	u.OutputTokens += max(more.OutputTokens, 0)
	u.CostUSD += max(more.CostUSD, 0)
}

// Answer is a provider's output. Usage is set after a failure too.
type Answer struct {
	JSON  []byte
	Usage Usage
}

// A client knows one program's command line and output.
type client struct {
	programs []string
	model    string
	prepare  func(spec Spec, request Request, input []byte, dir string) (invocation, error)
	// read returns the model's answer, or the program's own account of why there is none.
	read func(printed output) (Answer, error)
}

func clientFor(name Name) (client, bool) {
	switch name {
	case Claude:
		return client{programs: []string{"claude"}, model: "haiku", prepare: prepareClaude, read: readClaude}, true
	case Codex:
		return client{programs: []string{"codex"}, prepare: prepareCodex, read: readCodex}, true
	case OpenCode:
		return client{programs: []string{"opencode"}, prepare: prepareOpenCode, read: readOpenCode}, true
	case Cursor:
		return client{programs: []string{"cursor-agent", "agent"}, prepare: prepareCursor, read: readCursor}, true
	case Command:
		return client{prepare: prepareAdapter, read: readAdapter}, true
	default:
		return client{}, false
	}
}

// ParseName reads a provider's name as a user typed it.
func ParseName(typed string) (Name, error) {
	name := Name(strings.ToLower(strings.TrimSpace(typed)))
	if name == "" {
		return "", fault.New(fault.Invalid, "No provider was named.").WithHint("Give --agent one of: %s.", strings.Join(Names(), ", "))
	}
	if _, known := clientFor(name); !known {
		return "", fault.New(fault.Invalid, "There is no provider called %q.", text.Line(typed, 40)).WithHint("Give --agent one of: %s.", strings.Join(Names(), ", "))
	}
	return name, nil
}

// ParseCommand reads a JSON list of words, or one bare path. No shell ever sees either.
func ParseCommand(typed string) ([]string, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return nil, nil
	}
	if !strings.HasPrefix(typed, "[") {
		return []string{typed}, nil
	}
	var words []string
	if err := json.Unmarshal([]byte(typed), &words); err != nil || len(words) == 0 || words[0] == "" {
		return nil, fault.New(fault.Invalid, "The command %s is not a JSON list of words.", text.Line(typed, 80)).
			WithHint(`Write it like --command '["/path/to/adapter", "argument"]'.`)
	}
	return words, nil
}

// Resolve checks the choice, and fixes the default model and the program's absolute path, so that
// another process runs the same thing. Relative paths start at dir.
func (s Spec) Resolve(dir string) (Spec, error) {
	var err error
	if s.Agent, err = ParseName(string(s.Agent)); err != nil {
		return s, err
	}
	chosen, _ := clientFor(s.Agent)
	s.Model = cmp.Or(strings.TrimSpace(s.Model), chosen.model)
	switch {
	case strings.HasPrefix(s.Model, "-") || text.Line(s.Model, 200) != s.Model || strings.ContainsAny(s.Model, ` "&|<>^%`):
		return s, fault.New(fault.Invalid, "%q is not a model's name.", text.Line(s.Model, 80)).WithHint("Give --model as %s itself spells it.", s.Agent)
	case s.Agent == OpenCode && !strings.Contains(s.Model, "/"):
		// Left to itself, OpenCode may pick a hosted model that the user never chose.
		return s, fault.New(fault.Invalid, "OpenCode needs a model, as provider/model.").WithHint("Give --model with a line from `opencode models`.")
	case s.Agent == Command && len(s.Command) == 0:
		return s, fault.New(fault.Invalid, "The command provider needs an adapter to run.").WithHint(`Give --command '["/path/to/adapter"]'.`)
	}
	programs, args := chosen.programs, []string(nil)
	if len(s.Command) > 0 {
		programs, args = s.Command[:1], s.Command[1:]
	}
	for _, program := range programs {
		if filepath.Base(program) != program && !filepath.IsAbs(program) {
			program = filepath.Join(dir, program)
		}
		if path, err := exec.LookPath(program); err == nil {
			s.Command = slices.Concat([]string{path}, absoluteScripts(args, dir))
			return s, nil
		}
	}
	return s, fault.New(fault.ProviderFailed, "The %s provider cannot be run: %s is not installed, or not executable.", s.Agent, text.Line(programs[0], 200)).
		WithHint(`Install it, or give its path with --command '["/path/to/program"]'.`)
}

// String names the provider for people.
func (s Spec) String() string {
	if s.Model == "" {
		return string(s.Agent)
	}
	return string(s.Agent) + " (" + s.Model + ")"
}

// Ask runs a resolved provider once. It never tries another provider or model.
func Ask(ctx context.Context, spec Spec, request Request) (Answer, error) {
	chosen, known := clientFor(spec.Agent)
	if !known || len(spec.Command) == 0 {
		return Answer{}, failure(spec, "it is not set up")
	}
	printed, err := run(ctx, chosen, spec, request)
	if err != nil {
		return Answer{}, err
	}
	answer, err := chosen.read(printed)
	switch {
	case errors.Is(err, ErrRejected):
		return answer, err
	case err != nil:
		return answer, failure(spec, err.Error())
	case printed.exit != nil:
		return answer, failure(spec, printed.noAnswer().Error())
	}
	answer.JSON, err = conform(answer.JSON, request.Schema)
	return answer, err
}

// Reject is the error for an answer that breaks a rule. The reason has no full stop.
func Reject(reason string) error {
	return fault.New(fault.ProviderFailed, "The provider's %w: %s.", ErrRejected, text.Line(reason, 400)).
		WithHint("Nothing of it was used. Fix the adapter, or choose a stronger --model.")
}

// safeReason is a client's words on one line.
func safeReason(reason string) string {
	reason = strings.TrimRight(text.Line(text.Redact(reason), 400), ". ")
	// The error is shown to agents and logged, and a client may echo its key.
	if text.CheckSecrets("", reason) != nil {
		return "its message holds a secret, and is not shown"
	}
	return reason
}

func failure(spec Spec, reason string) error {
	failed := fault.New(fault.ProviderFailed, "The provider %s failed: %s.", spec, safeReason(reason))
	if spec.Agent == Command {
		return failed.WithHint("Check that the adapter reads one JSON object, prints one, and exits with 0.")
	}
	return failed.WithHint("Check the model's name, and that %s runs and is signed in.", text.ShellWord(strings.Join(list.First(spec.Command, 1), "")))
}
