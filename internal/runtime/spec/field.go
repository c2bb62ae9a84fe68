package spec

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Field is one field of a request, as its tags describe it:
//
//	json     its name over MCP and in views; without omitempty it is required there
//	cli      its synopsis: an argument ("ID", "[ID]", "TEXT...") or an option ("--steal", "--ttl DURATION")
//	help     what it means
//	mcp      "-" keeps it from agents; anything else is their default for it
//	view     its label in a view's form, "-" for the id of what the action is on, or "=" for its revision as shown
//	choices  the values to offer; for a task's id, the states of the tasks to offer
//	check    what errors call it, like "the note", if Op.Check is to look at it
//
// A pointer is set only if the field is given.
type Field struct {
	Name     string
	Required bool
	Help     string
	Choices  []string
	Type     reflect.Type

	// Synopsis is the cli tag, which is empty if the command line cannot set the field.
	Synopsis string
	// Option is the option's name, and empty for an argument.
	Option string
	// Value is what the synopsis calls the value, and empty for a switch. The command line gives
	// the contents of a FILE, and completes ID, TASK, FLAG, TO, AGENT, WHO, PATH and FOLDER.
	Value string

	ForAgents    bool
	AgentDefault string
	Label        string

	// CheckedAs is the check tag.
	CheckedAs string

	index []int
}

// Fields lists what an operation takes, embedded structs included, in their order.
func (o Op) Fields() (fields []Field) {
	if o.Request == nil || o.Request.Kind() != reflect.Struct {
		return nil
	}
	for _, declared := range reflect.VisibleFields(o.Request) {
		if declared.Anonymous || !declared.IsExported() {
			continue
		}
		tag := declared.Tag
		name, options, _ := strings.Cut(tag.Get("json"), ",")
		field := Field{
			Name: name, Required: options == "", Help: tag.Get("help"), Choices: strings.Fields(tag.Get("choices")), Type: declared.Type,
			Synopsis: tag.Get("cli"), Value: strings.Trim(tag.Get("cli"), "[]."), Label: tag.Get("view"), CheckedAs: tag.Get("check"), index: declared.Index,
			ForAgents: name != "" && name != "-" && tag.Get("mcp") != "-", AgentDefault: strings.TrimPrefix(tag.Get("mcp"), "-"),
		}
		if option, isOption := strings.CutPrefix(field.Synopsis, "--"); isOption {
			field.Option, field.Value, _ = strings.Cut(option, " ")
		}
		fields = append(fields, field)
	}
	return fields
}

// Arguments lists the fields that the command line takes by their place.
func (o Op) Arguments() []Field {
	return slices.DeleteFunc(o.Fields(), func(f Field) bool { return f.Synopsis == "" || f.Option != "" })
}

// Options lists the fields that the command line takes by their name.
func (o Op) Options() []Field {
	return slices.DeleteFunc(o.Fields(), func(f Field) bool { return f.Option == "" })
}

// Usage is the command with its arguments: "flag add TASK DECISION...".
func (o Op) Usage() string {
	usage := []string{o.Name}
	for _, argument := range o.Arguments() {
		usage = append(usage, argument.Synopsis)
	}
	return strings.Join(usage, " ")
}

// NewRequest returns a pointer to an empty request.
func (o Op) NewRequest() any { return reflect.New(o.Request).Interface() }

// Optional reports whether an argument may be left out.
func (f Field) Optional() bool { return strings.HasPrefix(f.Synopsis, "[") }

// TakesRest reports whether an argument takes all the words that remain.
func (f Field) TakesRest() bool { return strings.Contains(f.Synopsis, "...") }

// IsTarget reports whether a view fills the field with the id of what the action is on.
func (f Field) IsTarget() bool { return f.Label == "-" }

// IsRevision reports whether a view fills the field with the revision of the target that it showed.
func (f Field) IsRevision() bool { return f.Label == "=" }

// Kind is the kind of the field's value, behind any pointer.
func (f Field) Kind() reflect.Kind {
	if f.Type.Kind() == reflect.Pointer {
		return f.Type.Elem().Kind()
	}
	return f.Type.Kind()
}

// IsProse reports whether the value is free text, which may be long.
func (f Field) IsProse() bool {
	return f.Kind() == reflect.String && (f.TakesRest() || f.Value == "TEXT" || f.Value == "TITLE")
}

func (f Field) in(request any) reflect.Value {
	return reflect.ValueOf(request).Elem().FieldByIndex(f.index)
}

// Set stores what someone typed in a request from NewRequest.
func (f Field) Set(request any, typed ...string) (err error) {
	target := f.in(request)
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	joined := strings.Join(typed, " ")
	switch target.Kind() {
	case reflect.Bool:
		var on bool
		on, err = strconv.ParseBool(joined)
		target.SetBool(on)
	case reflect.Int:
		var n int
		n, err = strconv.Atoi(joined)
		target.SetInt(int64(n))
	case reflect.Slice:
		target.Set(reflect.ValueOf(f.items(typed)))
	default:
		target.SetString(joined)
	}
	if err != nil {
		return fault.New(fault.Invalid, "--%s cannot be %q.", f.Option, text.Line(joined, 40)).WithHint("Give %s.", f.Wanted())
	}
	return nil
}

// items splits an option's values at commas and spaces, unless a value can hold those.
func (f Field) items(typed []string) []string {
	if f.Option == "" {
		return typed
	}
	items := []string{}
	for _, value := range typed {
		if f.Value != "TEXT" && f.Value != "GLOB" {
			items = append(items, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })...)
		} else if value != "" {
			items = append(items, value)
		}
	}
	return items
}

// Wanted names the field's type for someone who gave another.
func (f Field) Wanted() string {
	switch f.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Slice:
		return "a list"
	default:
		return "a string"
	}
}
