package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/runtime/spec"
)

// start runs a command whose options have been collected.
func (in *invocation) start(c *command) error {
	if err := in.fill(&in.globals, spec.Op{}, globalOptions()); err != nil {
		return err
	}
	c, err := in.chooseMode(c)
	if err != nil {
		return err
	}
	if c.tidy != nil {
		in.args = c.tidy(in.args)
	}
	if err := checkArguments(c.Op, in.args); err != nil {
		return err
	}
	request := c.NewRequest()
	if err := in.fill(request, c.Op, slices.Concat(c.Arguments(), c.Options())); err != nil {
		return err
	}
	if shortened, ok := request.(interface{ ForPeople() }); ok && !in.JSON {
		shortened.ForPeople()
	}
	return c.run(in, request)
}

// chooseMode returns the command or the mode of it that was asked for, which must take every option.
func (in *invocation) chooseMode(c *command) (*command, error) {
	chosen := c
	for _, mode := range c.modes {
		if slices.Equal(in.given[mode.word()[2:]], []string{"true"}) {
			chosen = mode
		}
	}
	taken := slices.Concat(chosen.Options(), globalOptions())
	for _, name := range slices.Sorted(maps.Keys(in.given)) {
		if chosen != c && "--"+name != chosen.word() && !hasOption(taken, name) {
			return nil, fault.New(fault.Invalid, "%s and --%s do not go together.", chosen.word(), name).WithHint("See `collab %s --help`.", c.Name)
		}
	}
	return chosen, nil
}

func checkArguments(op spec.Op, args []string) error {
	fields := op.Arguments()
	switch {
	case len(args) < len(fields) && !fields[len(args)].Optional():
		missing := fields[len(args)]
		if missing.IsProse() {
			missing.Help = "" // It is advice on what to write, and does not say what the argument is.
		}
		return fault.New(fault.Invalid, "%s is missing%s.", missing.Value, text.Optional(": %s", missing.Help)).WithHint("Usage: collab %s", op.Usage())
	case len(args) > len(fields) && (len(fields) == 0 || !fields[len(fields)-1].TakesRest()):
		return fault.New(fault.Invalid, "%q is one argument too many.", text.Line(args[len(fields)], 40)).WithHint("Usage: collab %s", op.Usage())
	}
	return nil
}

// fill sets the fields that were given. Arguments come first among the fields, in their order.
func (in *invocation) fill(request any, op spec.Op, fields []spec.Field) error {
	for i, field := range fields {
		typed := in.given[field.Option]
		if field.Option == "" && i < len(in.args) {
			typed = in.args[i : i+1]
			if field.TakesRest() {
				typed = in.args[i:]
			}
		}
		if typed == nil {
			continue
		}
		if field.Value == "FILE" || field.IsProse() && slices.Equal(typed, []string{"-"}) {
			contents, err := in.fileOrFolder(typed[0], op.FolderFiles, cmp.Or(op.FileLimit, text.MaxText))
			if err != nil {
				return err
			}
			typed = []string{contents}
		}
		if err := field.Set(request, typed...); err != nil {
			return err
		}
	}
	return nil
}

// fileOrFolder reads a file, or joins those of a folder that match a pattern, if there is one.
func (in *invocation) fileOrFolder(name, pattern string, limit int) (string, error) {
	if info, err := os.Stat(name); pattern == "" || name == "-" || err != nil || !info.IsDir() {
		return in.file(name, limit)
	}
	files, _ := fs.Glob(os.DirFS(name), pattern) // The pattern is ours, and good.
	if len(files) == 0 {
		return "", fault.New(fault.Invalid, "The folder %s has no file like %s.", text.Line(name, 200), pattern).WithHint("Give the path of a file.")
	}
	var joined strings.Builder
	for _, file := range files {
		contents, err := in.file(filepath.Join(name, file), limit)
		if err != nil {
			return "", err
		}
		joined.WriteString(contents + "\n")
		if joined.Len() > limit {
			return "", fault.New(fault.TooLarge, "The files in %s are over the limit of %s.", text.Line(name, 200), text.Size(limit)).WithHint("Split them.")
		}
	}
	return joined.String(), nil
}

// file reads a user's text file, or standard input for a dash.
func (in *invocation) file(name string, limit int) (string, error) {
	if name == "-" {
		return text.Read(in.env.Stdin, "the input", limit)
	}
	if strings.TrimSpace(name) == "" {
		return "", nil
	}
	file, err := os.Open(name)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fault.New(fault.Invalid, "Cannot read %s: %w.", text.Line(name, 200), failed.Err).WithHint("Give the path of a text file, or - for standard input.")
	}
	defer file.Close()
	return text.Read(file, text.Line(name, 200), limit)
}
