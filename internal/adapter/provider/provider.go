// Package provider uses a model through a program that the user already has: an agent's client,
// or an adapter of their own. Ask gets one JSON answer, with the tools turned off and in an empty
// folder, and the answer counts only if it fits the schema. Build has a task worked on in its worktree.
package provider

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"collab/internal/leaf/fault"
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

// Spec is a provider as its user chose it.
type Spec struct {
	Agent Name   `json:"agent"`
	Model string `json:"model,omitempty"`
	// Command is the adapter with its arguments, or for a client the words that start it.
	Command []string `json:"command,omitempty"`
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

// A client knows one program's command lines and output.
type client struct {
	programs []string
	model    string
	ask      func(Spec, question) (invocation, error)
	build    func(Spec, Assignment) (invocation, error)
	// read takes a line of standard output, and returns what the client is doing if that tells.
	read func(line []byte, r *report) (doing string)
	// finish, if set, runs once the client has stopped.
	finish func(*report)
	// answer is the model's to a question, or else the program's own account of why there is none.
	answer func(*report) ([]byte, error)
}

// clientFor gives the zero client for a name that is no provider's.
func clientFor(name Name) client {
	switch name {
	case Claude:
		return client{programs: []string{"claude"}, model: "haiku", ask: askClaude, build: buildWithClaude, read: readClaude, answer: claudeAnswer}
	case Codex:
		return client{programs: []string{"codex"}, ask: askCodex, build: buildWithCodex, read: readCodex, answer: lastMessage}
	case OpenCode:
		return client{programs: []string{"opencode"}, ask: askOpenCode, build: buildWithOpenCode, read: readOpenCode, finish: finishOpenCode, answer: lastMessage}
	case Cursor:
		return client{programs: []string{"cursor-agent", "agent"}, ask: askCursor, build: buildWithCursor, read: readCursor, answer: lastMessage}
	case Command:
		return client{ask: askProgram, build: buildWithProgram, read: readProgram, finish: finishProgram, answer: programAnswer}
	default:
		return client{}
	}
}

// ParseName reads a provider's name as a user typed it.
func ParseName(typed string) (Name, error) {
	name := Name(strings.ToLower(strings.TrimSpace(typed)))
	if name == "" {
		return "", fault.New(fault.Invalid, "No provider was named.").WithHint("Give --agent one of: %s.", strings.Join(Names(), ", "))
	}
	if !slices.Contains(Names(), string(name)) {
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
	chosen := clientFor(s.Agent)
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

// withModel adds the model to a client's arguments, if one is named.
func (s Spec) withModel(args ...string) []string {
	if s.Model == "" {
		return args
	}
	return append(args, "--model", s.Model)
}

// hasOption reports whether the user's own words for a client include one of some options.
func (s Spec) hasOption(options ...string) bool {
	return slices.ContainsFunc(s.Command[1:], func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(options, name)
	})
}

// absoluteScripts makes absolute the arguments that name a file in dir, as in
// ["python3", "adapter.py"], which would not be found from the empty folder.
func absoluteScripts(args []string, dir string) []string {
	absolute := slices.Clone(args)
	for i, arg := range args {
		path := filepath.Join(dir, arg)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !filepath.IsAbs(arg) {
			absolute[i] = path
		}
	}
	return absolute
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
