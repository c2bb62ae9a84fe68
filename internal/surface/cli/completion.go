package cli

import (
	"embed"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/internal/leaf/text"
	"collab/internal/ops"
)

// The scripts only pass the command line to `collab completion candidates`, so they never go stale.
//
//go:embed shells
var shellScripts embed.FS

func completionCommands() []command {
	script := func(shell, details string) command {
		return command{name: shell, summary: "print the script for " + shell, details: details, run: func(in *invocation) error {
			content, err := shellScripts.ReadFile("shells/collab." + shell)
			if err == nil {
				_, err = in.env.Stdout.Write(content)
			}
			return err
		}}
	}
	return []command{{name: "completion", summary: "complete commands, task ids and teammates with Tab", sub: []command{
		script("bash", "Add to ~/.bashrc: `eval \"$(collab completion bash)\"`"),
		script("zsh", "Add to ~/.zshrc, after compinit: `eval \"$(collab completion zsh)\"`"),
		script("fish", "Add to ~/.config/fish/config.fish: `collab completion fish | source`"),
		{name: "candidates", args: "WORD...", hidden: true, run: runCandidates},
	}}}
}

type candidate struct{ word, about string }

// runCandidates prints what may stand for the last word, one a line, or ":files" for the shell's own list.
func runCandidates(in *invocation) error {
	at := locateCursor(in.args)
	if at.placeholder == "FILE" || at.placeholder == "DIR" {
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
	// option is set if the word is an option's value.
	option string
	// placeholder is what the synopsis or the option's help calls the word.
	placeholder string
}

func locateCursor(words []string) cursor {
	at := cursor{typed: words[len(words)-1]}
	at.current = rootCommand()
	// Bash makes a word of the sign in --option=value.
	rest := slices.DeleteFunc(slices.Clone(words[:len(words)-1]), func(word string) bool { return word == "=" })
	if at.typed == "=" {
		at.typed = ""
	}
	if name, value, inline := strings.Cut(at.typed, "="); inline && isOption(name) {
		rest, at.before, at.typed = append(rest, name), name+"=", value
	}
	for len(rest) > 0 {
		word := rest[0]
		if !isOption(word) {
			if rest = rest[1:]; at.takeWord(word) != nil {
				return cursor{}
			}
			continue
		}
		name := strings.TrimLeft(word, "-")
		if option := at.current.option(name); len(rest) == 1 && option != nil && takesValue(option) {
			at.option = name
			at.placeholder, _ = describeOption(option)
			return at
		}
		rest, _ = at.takeOption(rest) // After a wrong option, nothing more is read.
	}
	if synopsis := strings.Fields(at.current.args); len(synopsis) > 0 && !strings.HasPrefix(at.typed, "-") {
		if i := min(len(at.arguments), len(synopsis)-1); i == len(at.arguments) || strings.Contains(synopsis[i], "...") {
			at.placeholder = strings.Trim(synopsis[i], "[].")
		}
	}
	return at
}

func rootCommand() (root command) {
	for _, g := range groups() {
		root.sub = append(root.sub, g.commands...)
	}
	return root
}

// describeOption returns the placeholder of an option's value, if it takes one, and its help.
func describeOption(option cli.Flag) (placeholder, usage string) {
	if documented, ok := option.(cli.DocGenerationFlag); ok {
		usage = documented.GetUsage()
	}
	if !takesValue(option) {
		return "", usage
	}
	if parts := strings.SplitN(usage, "`", 3); len(parts) == 3 {
		return parts[1], strings.Join(parts, "")
	}
	return "VALUE", usage
}

func (at cursor) fromSyntax() (candidates []candidate) {
	switch {
	case at.option != "":
	case strings.HasPrefix(at.typed, "-"):
		for _, option := range slices.Concat(at.current.options, globalOptions(), []cli.Flag{cli.HelpFlag}) {
			_, usage := describeOption(option)
			candidates = append(candidates, candidate{"--" + option.Names()[0], usage})
		}
	case len(at.arguments) == 0:
		for _, sub := range at.current.sub {
			if !sub.hidden {
				candidates = append(candidates, candidate{sub.name, sub.summary})
			}
		}
	}
	return candidates
}

// fromState offers what this machine already knows. Tab never waits for the network, and where
// there is no session there is just nothing to offer.
func (at cursor) fromState(in *invocation) (candidates []candidate) {
	states, wantsTask := at.taskStates()
	wantsAgent := slices.Contains([]string{"TO", "AGENT", "WHO"}, at.placeholder)
	if !wantsTask && !wantsAgent && at.placeholder != "FLAG" {
		return nil
	}
	client, err := in.connect()
	if err != nil {
		return nil
	}
	client = client.Cached()
	client.Caller.Background = true
	if wantsTask {
		list, _ := ops.Do(in.ctx, client, ops.TaskList, ops.TaskListRequest{States: states})
		for _, task := range list.Tasks {
			candidates = append(candidates, candidate{task.ID, task.Title})
		}
		return candidates
	}
	status, _ := ops.Do(in.ctx, client, ops.Status, ops.StatusRequest{})
	if !wantsAgent {
		for _, flag := range status.Flags {
			candidates = append(candidates, candidate{flag.ID, string(flag.Decision)})
		}
		return candidates
	}
	for _, participant := range status.Participants {
		for _, agent := range participant.Agents {
			candidates = append(candidates, candidate{agent.Agent, agent.Activity})
		}
	}
	if at.placeholder == "TO" {
		candidates = append(candidates, candidate{"all", "everyone"})
	}
	return candidates
}

// taskStates says whether the word names a task, and in which states one makes sense; none means any.
func (at cursor) taskStates() (states []string, wantsTask bool) {
	if at.placeholder != "ID" && at.placeholder != "TASK" || at.option == "id" {
		return nil, false
	}
	if at.option != "" {
		return nil, true
	}
	switch strings.Join(at.path, " ") {
	case "answer", "ack", "thread", "worker reply":
		return nil, false
	case "claim":
		return []string{"ready"}, true
	case "work":
		return []string{"ready", "claimed"}, true
	case "done", "release", "fail", "handoff", "land":
		return []string{"claimed", "review"}, true
	case "task reopen":
		return []string{"done", "failed", "cancelled"}, true
	default:
		return nil, true
	}
}
