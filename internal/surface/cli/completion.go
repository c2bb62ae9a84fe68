package cli

import (
	"embed"
	"fmt"
	"io"
	"slices"
	"strings"

	"collab/claims"
	"collab/flags"
	"collab/internal/feature/tasks"
	"collab/internal/feature/views"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
)

// The scripts only pass the command line to `collab completion candidates`, so they never go stale.
//
//go:embed shells
var shellScripts embed.FS

func completionCommands() []*command {
	script := func(shell, details string) *command {
		about := spec.Op{Name: "completion " + shell, Summary: "print the script for " + shell, Details: details}
		return newCommand(about, func(in *invocation, _ ops.None) error {
			content, err := shellScripts.ReadFile("shells/collab." + shell)
			if err == nil {
				_, err = in.env.Stdout.Write(content)
			}
			return err
		})
	}
	return []*command{
		script("bash", "Add to ~/.bashrc: `eval \"$(collab completion bash)\"`"),
		script("zsh", "Add to ~/.zshrc, after compinit: `eval \"$(collab completion zsh)\"`"),
		script("fish", "Add to ~/.config/fish/config.fish: `collab completion fish | source`"),
		newCommand(spec.Op{Name: "completion candidates"}, runCandidates),
	}
}

type completionRequest struct {
	Words []string `cli:"WORD..."`
}

type candidate struct{ word, about string }

// runCandidates prints what may stand for the last word, one a line, or ":files" for the shell's own list.
func runCandidates(in *invocation, request completionRequest) error {
	at := locateCursor(request.Words)
	if slices.Contains([]string{"FILE", "PATH", "FOLDER"}, at.field.Value) {
		_, err := io.WriteString(in.env.Stdout, ":files\n")
		return err
	}
	var lines strings.Builder
	for _, c := range slices.Concat(at.fromSyntax(), at.fromState(in)) {
		// The shell pastes the word as it is, and teammates choose some of them.
		if strings.HasPrefix(strings.ToLower(c.word), strings.ToLower(at.typed)) && text.ShellWord(c.word) == c.word {
			fmt.Fprintf(&lines, "%s%s\t%s\n", at.before, c.word, text.Line(c.about, 70))
		}
	}
	_, err := io.WriteString(in.env.Stdout, lines.String())
	return err
}

// cursor is the place in a command line that is being completed.
type cursor struct {
	arrangement
	// typed is the start of the word, less any "--option=" before it.
	before, typed string
	// field is the argument or option that the word is a value of, if any.
	field spec.Field
}

func locateCursor(words []string) cursor {
	at := cursor{typed: words[len(words)-1]}
	at.current = commands()
	// Bash makes a word of the sign in --option=value.
	rest := slices.DeleteFunc(slices.Clone(words[:len(words)-1]), func(word string) bool { return word == "=" })
	if at.typed == "=" {
		at.typed = ""
	}
	if name, value, inline := strings.Cut(at.typed, "="); inline && isOption(name) {
		rest, at.before, at.typed = append(rest, name), name+"=", value
	}
	_ = at.read(rest) // A wrong option is passed over.
	if at.lacksValue.Option != "" {
		at.field = at.lacksValue
		return at
	}
	for i, argument := range at.current.Arguments() {
		if !strings.HasPrefix(at.typed, "-") && (i == len(at.arguments) || i < len(at.arguments) && argument.TakesRest()) {
			at.field = argument
		}
	}
	return at
}

func (at cursor) fromSyntax() []candidate {
	switch {
	case at.field.Option != "":
		return nil
	case strings.HasPrefix(at.typed, "-"):
		options := append(at.current.allOptions(), spec.Field{Option: "help", Help: "show help"})
		return list.Map(options, func(option spec.Field) candidate { return candidate{"--" + option.Option, option.Help} })
	case len(at.arguments) == 0:
		return list.Map(at.current.visible(), func(sub *command) candidate { return candidate{sub.word(), sub.Summary} })
	default:
		return nil
	}
}

// fromState offers the field's choices, or what this machine already knows. Tab never waits for the
// network, and where there is no session there is just nothing to offer.
func (at cursor) fromState(in *invocation) (candidates []candidate) {
	if !slices.Contains([]string{"ID", "TASK", "FLAG", "TO", "AGENT", "WHO"}, at.field.Value) {
		return list.Map(at.field.Choices, func(choice string) candidate { return candidate{word: choice} })
	}
	if in.connect() != nil {
		return nil
	}
	client := in.client.Cached()
	client.Caller.Background = true
	if at.field.Value == "ID" || at.field.Value == "TASK" {
		listed, _ := ops.Do(in.ctx, client, tasks.List, tasks.ListRequest{States: at.field.Choices})
		return list.Map(listed.Tasks, func(task claims.Summary) candidate { return candidate{task.ID, task.Title} })
	}
	status, _ := ops.Do(in.ctx, client, views.Status, views.StatusRequest{})
	if at.field.Value == "FLAG" {
		return list.Map(status.Flags, func(flag flags.Flag) candidate { return candidate{flag.ID, string(flag.Decision)} })
	}
	for _, participant := range status.Participants {
		for _, agent := range participant.Agents {
			candidates = append(candidates, candidate{agent.Agent, agent.Activity})
		}
	}
	if at.field.Value == "TO" {
		candidates = append(candidates, candidate{"all", "everyone"})
	}
	return candidates
}
