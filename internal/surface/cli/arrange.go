package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/runtime/spec"
)

// arrangement sorts a command line's words, since urfave/cli wants them in one order only. It is
// not given the arguments, so it takes none for a command or an option.
type arrangement struct {
	current             *command
	path                []string
	options, arguments  []string
	help, version, json bool
	// interruptions are the options that came after an argument.
	interruptions []interruption
	// lacksValue is an option that is the last word, although it needs a value.
	lacksValue spec.Field
}

// An interruption is an option, and how many arguments came before it.
type interruption struct {
	option string
	after  int
}

// arrange finds the command, its options and its arguments, wherever each of them stands.
func arrange(root *command, words []string) (*arrangement, error) {
	a := &arrangement{current: root}
	if err := a.read(words); err != nil {
		return a, err
	}
	return a, a.finish()
}

// read returns the first error. It goes on after one, since a later --json applies to it.
func (a *arrangement) read(words []string) (err error) {
	for len(words) > 0 {
		var failed error
		switch word := words[0]; {
		case word == "--":
			a.arguments, words = append(a.arguments, words[1:]...), nil
		case isOption(word):
			words, failed = a.takeOption(words)
		default:
			words, failed = words[1:], a.takeWord(word)
		}
		err = cmp.Or(err, failed)
	}
	return err
}

// isOption is false for text that merely starts with a dash: "-", "-3", "- first idea".
func isOption(word string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-"), "=")
	return strings.HasPrefix(word, "-") && name != "" && name[0] > '9' && !strings.ContainsAny(name, " \t\n")
}

func (a *arrangement) takeWord(word string) error {
	if len(a.arguments) == 0 {
		if sub := a.current.child(word); sub != nil {
			a.enter(sub)
			return nil
		}
		if a.current.run == nil && (word == "help" || word == "version") {
			a.help, a.version = a.help || word == "help", a.version || word == "version"
			return nil
		}
	}
	if a.current.run != nil {
		a.arguments = append(a.arguments, word)
		return nil
	}
	known := list.Map(a.current.visible(), (*command).helpLine)
	guess := strings.TrimPrefix(cli.SuggestCommand(known, word)+" ", `Did you mean ""? `) // It says that if none is alike.
	a.current = &command{}                                                                // Nothing can be completed after it.
	return fault.New(fault.Invalid, "`%s` is not a command.", a.spelled(text.Line(word, 40))).
		WithHint("%s`%s` lists them.", guess, a.spelled("--help"))
}

func (a *arrangement) enter(sub *command) { a.current, a.path = sub, append(a.path, sub.word()) }

func (a *arrangement) spelled(last string) string {
	return strings.Join(slices.Concat([]string{"collab"}, a.path, []string{last}), " ")
}

// takeOption takes an option, and its value if it has one. Before the command is known, any
// command's option may be meant.
func (a *arrangement) takeOption(words []string) ([]string, error) {
	name, given, inline := strings.Cut(strings.TrimLeft(words[0], "-"), "=")
	if len(a.arguments) > 0 {
		a.interruptions = append(a.interruptions, interruption{words[0], len(a.arguments)})
	}
	if name == "json" {
		on, err := strconv.ParseBool(given)
		a.json = on || err != nil
	}
	switch name {
	case "help", "h":
		a.help = true
		return words[1:], nil
	case "version", "v":
		a.version = true
		return words[1:], nil
	}
	switch option := a.current.option(name); {
	case option.Option == "":
		return words[1:], a.unknownOption(name)
	case inline:
		a.options = append(a.options, "--"+name+"="+given)
	case option.Value == "":
		a.options = append(a.options, "--"+name)
	case len(words) == 1:
		a.lacksValue = option
		return nil, fault.New(fault.Invalid, "--%s needs a value.", name).WithHint("See `%s`.", a.spelled("--help"))
	default:
		a.options = append(a.options, "--"+name+"="+words[1])
		return words[2:], nil
	}
	return words[1:], nil
}

func (a *arrangement) unknownOption(name string) error {
	return fault.New(fault.Invalid, "`%s` is not an option.", a.spelled("--"+text.Line(name, 40))).
		WithHint("See `%s`. Put -- before text that starts with a dash.", a.spelled("--help"))
}

// checkNothingIsDropped refuses an option that would take the place of a command, or a word out of its text.
func (a *arrangement) checkNothingIsDropped() error {
	const asText = "Put text in quotes, or -- before it."
	switch {
	case a.version && len(a.path) > 0:
		return fault.New(fault.Invalid, "-v and --version cannot go with a command. Nothing was done.").WithHint("%s `collab --version` prints the version.", asText)
	case a.help && len(a.arguments) > 0:
		return fault.New(fault.Invalid, "-h and --help cannot go with arguments. Nothing was done.").WithHint("%s `%s` prints the help.", asText, a.spelled("--help"))
	}
	fields := a.current.Arguments()
	endsInText := len(fields) > 0 && fields[len(fields)-1].TakesRest() && fields[len(fields)-1].IsProse()
	for _, i := range a.interruptions {
		if endsInText && i.after >= len(fields) && i.after < len(a.arguments) {
			return fault.New(fault.Invalid, "%s stands in the middle of the text, and would be left out of it. Nothing was done.", text.Line(i.option, 40)).
				WithHint("%s An option goes before or after the text.", asText)
		}
	}
	return nil
}

func (a *arrangement) finish() error {
	if err := a.checkNothingIsDropped(); err != nil {
		return err
	}
	switch {
	case a.version:
		a.options = []string{"--version"}
		return nil
	case a.help:
		a.options = []string{"--help"}
		return nil
	case len(a.path) == 0:
		a.enter(a.current.child("status"))
	case a.current.run == nil:
		names := list.Map(a.current.visible(), (*command).word)
		return fault.New(fault.Invalid, "`%s` needs one more word.", strings.TrimSpace(a.spelled(""))).WithHint("Add one of: %s.", strings.Join(names, ", "))
	}
	taken := a.current.allOptions()
	for _, option := range a.options {
		if name, _, _ := strings.Cut(option[2:], "="); !hasOption(taken, name) {
			return a.unknownOption(name)
		}
	}
	return nil
}
