package tasklist

import (
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Direction says which numeric priorities are the urgent ones.
type Direction string

// The directions.
const (
	LowFirst  Direction = "low"
	HighFirst Direction = "high"
)

// Options settle what a list does not say.
type Options struct {
	urgent  Direction
	columns map[string]Field
	states  map[string]meaning
}

// NewOptions reads what someone typed: "low" or "high", FIELD=COLUMN, and WORD=STATE.
func NewOptions(urgent string, columns, states []string) (Options, error) {
	o := Options{urgent: Direction(text.Fold(urgent)), columns: map[string]Field{}, states: map[string]meaning{}}
	if o.urgent != "" && o.urgent != LowFirst && o.urgent != HighFirst {
		return o, fault.New(fault.Invalid, "--urgent cannot be %s.", Quote(urgent)).WithHint("Give low or high.")
	}
	for _, typed := range columns {
		field, name, _ := strings.Cut(typed, "=")
		if Plain(name) == "" || FieldNamed(field) == Other && field != "none" {
			return o, fault.New(fault.Invalid, "--column cannot be %s.", Quote(typed)).
				WithHint("Give FIELD=NAME, where FIELD is title, id, body, status, priority, after, parent, for, labels, paths, category, type or none.")
		}
		o.columns[Plain(name)] = FieldNamed(field)
	}
	for _, typed := range states {
		word, state, _ := strings.Cut(typed, "=")
		if meaningOf(state) == unknown {
			return o, fault.New(fault.Invalid, "--state cannot be %s.", Quote(typed)).WithHint("Give WORD=open, WORD=done or WORD=cancelled.")
		}
		o.states[stateWord(word)] = meaningOf(state)
	}
	return o, nil
}

// CountsColumns reports whether the title's column was given by its number, as for a table without a header.
func (o Options) CountsColumns() bool {
	for name, field := range o.columns {
		if field == Title && strings.Trim(name, "0123456789") == "" {
			return true
		}
	}
	return false
}
