package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"collab/internal/leaf/list"
	"collab/internal/runtime/spec"
	"collab/internal/table"
)

// command is one word of the command line. Without a summary it is left out of the help.
type command struct {
	spec.Op
	// run takes a filled request. It is nil for a word that only leads to others.
	run func(in *invocation, request any) error
	// tidy, if set, may drop words before the arguments are counted.
	tidy func(args []string) []string
	// group is a heading of the help.
	group string
	sub   []*command
	// modes take the command's place when the option that ends their name is given.
	modes []*command
}

// parentSummary describes a word that only leads to others.
func parentSummary(name string) string {
	return map[string]string{
		"task":       "add, import, change and list tasks",
		"role":       "list and define roles",
		"room":       "enter or leave a room, to hear what is sent to it",
		"brainstorm": "collect everyone's ideas, and turn them into tasks",
		"flag":       "record a decision and go on; accept or look at one",
		"worker":     "a model that answers teammates for you, within a scope",
		"daemon":     "the background process that keeps this clone in sync",
		"completion": "complete commands, task ids and teammates with Tab",
	}[name]
}

// commands returns the root of all commands: those of the table, and the command line's own.
func commands() *command {
	root, own := &command{}, ownCommands()
	var titles []string
	for _, feature := range table.Features() {
		if feature.Title == "" {
			continue // It has no commands.
		}
		titles = slices.Compact(append(titles, feature.Title))
		group := fmt.Sprintf("%d. %s", len(titles), feature.Title) // The help sorts its headings.
		for _, op := range feature.Ops {
			if op.Spec().Summary != "" {
				root.add(commandOf(op), group)
			}
		}
		for _, c := range own[feature.Title] {
			root.add(c, group)
		}
	}
	return root
}

// newCommand is a command with code of its own, which takes the fields of Q.
func newCommand[Q any](about spec.Op, run func(*invocation, Q) error) *command {
	about.Request = reflect.TypeFor[Q]()
	return &command{Op: about, run: func(in *invocation, request any) error { return run(in, *request.(*Q)) }}
}

// add puts a command under the word before its last, which is made if need be.
func (c *command) add(added *command, group string) {
	parent, words := c, strings.Fields(added.Name)
	for _, word := range words[:len(words)-1] {
		if parent.child(word) == nil {
			parent.sub = append(parent.sub, &command{Op: spec.Op{Name: word, Summary: parentSummary(word)}, group: group})
		}
		parent = parent.child(word)
	}
	if parent == c {
		added.group = group
	}
	if strings.HasPrefix(added.word(), "--") {
		parent.modes = append(parent.modes, added)
	} else {
		parent.sub = append(parent.sub, added)
	}
}

// child is the command one word below this one, or nil.
func (c *command) child(word string) *command {
	return list.Find(c.sub, func(sub *command) bool { return sub.word() == word })
}

func (c *command) word() string { return c.Name[strings.LastIndex(c.Name, " ")+1:] }

// options are the command's own, then a switch for each mode, and what only that mode takes.
func (c *command) options() []spec.Field {
	options := c.Options()
	for _, mode := range c.modes {
		selector := spec.Field{Synopsis: mode.word(), Option: mode.word()[2:], Help: mode.Summary, Type: reflect.TypeFor[bool]()}
		for _, field := range append([]spec.Field{selector}, mode.Options()...) {
			if !hasOption(options, field.Option) {
				options = append(options, field)
			}
		}
	}
	return options
}

func (c *command) allOptions() []spec.Field { return slices.Concat(c.options(), globalOptions()) }

func hasOption(options []spec.Field, name string) bool {
	return slices.ContainsFunc(options, func(field spec.Field) bool { return field.Option == name })
}

// option finds an option of this command or, failing that, of one below it.
func (c *command) option(name string) (found spec.Field) {
	found = list.Find(c.allOptions(), func(field spec.Field) bool { return field.Option == name })
	for _, sub := range c.sub {
		if found.Option == "" {
			found = sub.option(name)
		}
	}
	return found
}

// visible lists the commands below this one that the help shows.
func (c *command) visible() []*command {
	return list.Keep(c.sub, func(sub *command) bool { return sub.Summary != "" })
}
