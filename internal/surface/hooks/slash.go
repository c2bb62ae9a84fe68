package hooks

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-shellwords"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
)

// The client pastes a skill's arguments into shell commands as they are. So they go another way:
// the expansion hook keeps them, and the model runs `collab slash`, which takes no arguments. That
// command can be allowed for good, since it does only what the user has just typed, once.

func isCollaborate(command string) bool {
	return strings.TrimPrefix(command, "collab:") == "collaborate"
}

func onSlash(_ context.Context, c *ops.Client, event Event) *Answer {
	subcommand, _ := firstWord(event.CommandArgs)
	_ = remember(c, func(talk *conversation) { // If this fails, `collab slash` says that nothing was typed.
		talk.Typed = &event.CommandArgs
		switch strings.ToLower(subcommand) {
		case "", "status", "flags", "report", "override", "away": // These can be typed in passing.
		default:
			talk.Working = strings.EqualFold(subcommand, "work")
		}
	})
	return nil
}

// TakeSlash returns the command line that carries out the /collaborate that the user has typed.
func TakeSlash(c *ops.Client) ([]string, error) {
	var typed *string
	if recall(c).Typed != nil {
		if err := remember(c, func(talk *conversation) { typed, talk.Typed = talk.Typed, nil }); err != nil {
			return nil, err
		}
	}
	if typed == nil {
		return nil, fault.New(fault.NotFound, "No /collaborate is waiting to be carried out.").
			WithHint("Each runs once, after the user types it in Claude Code. If they just did, check that hooks are on with /hooks.")
	}
	return commandFor(*typed)
}

func firstWord(s string) (word, rest string) {
	s = strings.TrimSpace(s)
	if end := strings.IndexFunc(s, unicode.IsSpace); end >= 0 {
		return s[:end], strings.TrimSpace(s[end:])
	}
	return s, ""
}

func commandFor(typed string) ([]string, error) {
	subcommand, rest := firstWord(typed)
	subcommand = strings.ToLower(cmp.Or(subcommand, "status"))
	switch subcommand {
	case "brainstorm":
		return []string{"brainstorm", "show"}, nil
	case "consolidate":
		return []string{"brainstorm", "consolidate", "--begin"}, nil
	case "work":
		return []string{"status"}, nil
	case "stop":
		return []string{"back", "--stop"}, nil
	case "override":
		return overrideCommand(rest), nil
	case "start", "join", "status", "claim", "flags", "report", "away", "leave", "recover":
		parser := shellwords.NewParser()
		parser.ParseEnv, parser.ParseBacktick = false, false
		args, err := parser.Parse(rest)
		if err != nil || parser.Position >= 0 {
			return nil, fault.New(fault.Invalid, "Cannot split %q into arguments.", text.Line(rest, 80)).WithHint("Close each quotation, and put quotes around ; & | < > ( and ).")
		}
		if subcommand == "claim" && len(args) == 0 {
			subcommand = "next"
		}
		return slices.Insert(args, 0, subcommand), nil
	default:
		return nil, fault.New(fault.Invalid, "/collaborate has no subcommand %q.", text.Line(subcommand, 40)).
			WithHint("Use start, join, brainstorm, consolidate, status, claim, work, flags, report, override, away, stop, leave or recover.")
	}
}

// overrideCommand takes the flag's id and --replace, and leaves the decision exactly as it is.
func overrideCommand(typed string) []string {
	command, id := []string{"override"}, ""
	for {
		word, rest := firstWord(typed)
		switch {
		case word == "--replace":
			var number string
			number, rest = firstWord(rest)
			command = append(command, word+"="+number)
		case strings.HasPrefix(word, "--replace="):
			command = append(command, word)
		case id == "" && word != "":
			id = word
		default:
			return append(command, "--", id, typed)
		}
		typed = rest
	}
}
