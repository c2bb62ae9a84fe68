package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

// A document is a JSON settings file that is changed by splicing, so that the user's order,
// layout, comments and line endings stay. Paths are keys joined by dots.
type document struct {
	raw string
	// plain is raw with comments and trailing commas blanked out, so offsets hold for both.
	plain string
	err   error
}

const space = " \t\r\n"

// editJSON adapts change for plan.edit.
func editJSON(change func(*document)) func(string) (string, error) {
	return func(before string) (string, error) {
		d := parseDocument(before)
		if d.err != nil {
			return "", d.err
		}
		unchanged := d.raw
		change(d)
		switch {
		case d.err != nil:
			return "", d.err
		case d.raw == unchanged:
			return before, nil
		case strings.TrimSpace(d.raw) == "{}":
			return "", nil
		}
		return d.raw, parseDocument(d.raw).err
	}
}

func parseDocument(raw string) *document {
	d := new(document)
	d.set(raw)
	if strings.TrimSpace(d.plain) == "" {
		d.set(strings.TrimLeft(raw+"\n{}\n", space))
	}
	var object map[string]json.RawMessage
	err := json.Unmarshal([]byte(d.plain), &object)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		d.err = fmt.Errorf("line %d is not valid JSON (%w)", 1+strings.Count(d.plain[:max(syntax.Offset-1, 0)], "\n"), err)
	} else if object == nil {
		d.err = errors.New("it does not hold a JSON object")
	}
	return d
}

func (d *document) set(raw string) { d.raw, d.plain = raw, string(pretty.Spec([]byte(raw))) }

func (d *document) splice(from, to int, insert string) { d.set(d.raw[:from] + insert + d.raw[to:]) }

// An entry is a member of an object or an element of an array, and where it stands.
type entry struct {
	key        string
	value      gjson.Result
	start, end int
}

func entriesOf(container gjson.Result) (entries []entry) {
	container.ForEach(func(key, value gjson.Result) bool {
		e := entry{key: key.Str, value: value, start: value.Index, end: value.Index + len(value.Raw)}
		if container.IsObject() {
			e.start = key.Index
		}
		entries = append(entries, e)
		return true
	})
	return entries
}

func split(path string) (parent, key string) {
	dot := strings.LastIndexByte(path, '.')
	return path[:max(dot, 0)], path[dot+1:]
}

// get finds a value. Of two equal keys the last counts, as it does for the clients.
func (d *document) get(path string) (found gjson.Result) {
	if path == "" {
		return gjson.Parse(strings.TrimRight(d.plain, space))
	}
	parent, key := split(path)
	if container := d.get(parent); container.IsObject() {
		for _, e := range entriesOf(container) {
			if e.key == key {
				found = e.value
			}
		}
	}
	return found
}

// holds reports whether the value at path means the same as the JSON in value.
func (d *document) holds(path, value string) bool {
	return reflect.DeepEqual(d.get(path).Value(), gjson.Parse(value).Value())
}

// put sets the value at path to the JSON in value.
func (d *document) put(path, value string) {
	parent, key := split(path)
	if old := d.get(path); !old.Exists() {
		d.insert(parent, "{}", quote(key)+": ", value)
	} else if !d.holds(path, value) {
		d.splice(old.Index, old.Index+len(old.Raw), value)
	}
}

// add puts a string into the array at path, unless it is there.
func (d *document) add(path, item string) (added bool) {
	if array := d.get(path); array.IsArray() && slices.ContainsFunc(array.Array(), func(e gjson.Result) bool { return e.Str == item }) {
		return false
	}
	d.insert(path, "[]", "", quote(item))
	return true
}

// insert adds an entry to the container at path, which is made as empty if it is missing.
func (d *document) insert(path, empty, label, value string) {
	if d.get(path).Type == gjson.Null {
		d.put(path, empty)
	}
	container := d.get(path)
	if d.err == nil && !strings.HasPrefix(container.Raw, empty[:1]) {
		d.err = fmt.Errorf("%q should be written in %s", path, empty)
	}
	if d.err != nil {
		return
	}
	open, closing := container.Index+1, container.Index+len(container.Raw)-1
	outer := d.lineBreak(container.Index)
	entries := entriesOf(container)
	if len(entries) == 0 {
		inner := outer + d.indent()
		d.splice(open, closing, strings.TrimRight(d.raw[open:closing], space)+inner+label+d.layOut(value, inner)+outer)
		return
	}
	last, separator := entries[len(entries)-1], " "
	if strings.Contains(d.raw[open:last.start], "\n") {
		separator = d.lineBreak(last.start)
		value = d.layOut(value, separator)
	}
	if strings.Trim(d.raw[last.end:closing], space+",") == "" {
		d.splice(last.end, last.end, ","+separator+label+value)
	} else { // A comment follows the last entry, and stays with it.
		d.splice(open, open, separator+label+value+",")
	}
}

// lineBreak starts a new line that is indented like the one at offset.
func (d *document) lineBreak(offset int) string {
	line := d.raw[strings.LastIndexByte(d.raw[:offset], '\n')+1:]
	return lineEnd(d.raw) + line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func lineEnd(content string) string {
	if strings.Contains(content, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (d *document) indent() string {
	var used string
	if entries := entriesOf(d.get("")); len(entries) > 0 {
		used = strings.TrimLeft(d.lineBreak(entries[0].start), "\r\n")
	}
	return cmp.Or(used, "  ")
}

func (d *document) layOut(value, lineBreak string) string {
	laidOut := pretty.PrettyOptions([]byte(value), &pretty.Options{Width: 80, Indent: d.indent()})
	return strings.ReplaceAll(string(bytes.TrimSpace(laidOut)), "\n", lineBreak)
}

// unset removes the value at path.
func (d *document) unset(path string) {
	parent, key := split(path)
	d.remove(parent, func(e entry) bool { return e.key == key })
}

// remove takes the matching entries out of the container at path, and then the container itself
// if that empties it.
func (d *document) remove(path string, matches func(entry) bool) {
	container := d.get(path)
	if !container.IsObject() && !container.IsArray() {
		return
	}
	entries := entriesOf(container)
	for i, e := range entries {
		if !matches(e) {
			continue
		}
		start := len(strings.TrimRight(d.raw[:e.start], space))
		if d.raw[start-1] != d.plain[start-1] {
			start = e.start // The line break before it ends a comment.
		}
		d.cutWithComma(start, e.end, i > 0, i < len(entries)-1)
		if len(entries) > 1 {
			d.remove(path, matches)
		} else {
			d.removeIfBlank(path)
		}
		return
	}
}

func (d *document) cutWithComma(start, end int, hasPrevious, hasNext bool) {
	comma := -1
	if rest := strings.TrimLeft(d.raw[end:], space); strings.HasPrefix(rest, ",") {
		comma = len(d.raw) - len(rest)
	} else if hasNext {
		comma = end + strings.IndexByte(d.plain[end:], ',')
	} else if hasPrevious {
		comma = strings.LastIndexByte(d.plain[:start], ',')
	}
	switch {
	case comma >= end:
		d.splice(start, comma+1, d.raw[end:comma])
	case comma >= 0:
		d.splice(comma, end, d.raw[comma+1:start])
	default:
		d.splice(start, end, "")
	}
}

func (d *document) removeIfBlank(path string) {
	container := d.get(path)
	open, closing := container.Index+1, container.Index+len(container.Raw)-1
	switch {
	case strings.TrimSpace(d.raw[open:closing]) != "":
	case path == "":
		d.splice(open, closing, "")
	default:
		d.unset(path)
	}
}

func quote(s string) string { return string(gjson.AppendJSONString(nil, s)) }
