package formats

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"collab/claims"
	"collab/claims/tasklist"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/markdown"
	"collab/internal/leaf/text"
)

// An export says everything outright, so none of the rules for reading other lists apply to it.
const (
	exportFormat  = "collab-tasks"
	exportHeading = "# Tasks <!-- " + exportFormat + " -->"
)

// Export is a backlog as a list that imports to the same backlog.
type Export struct {
	Format string          `json:"format"`
	Tasks  []tasklist.Item `json:"tasks"`
}

// NewExport marks items as an export.
func NewExport(items []tasklist.Item) Export { return Export{Format: exportFormat, Tasks: items} }

// Markdown is the export as a checklist. A value that a line cannot hold as it is, is written as JSON.
func (x Export) Markdown() string {
	var out strings.Builder
	out.WriteString(exportHeading + "\n\n")
	for _, item := range x.Tasks {
		box := " "
		if item.Status.Settled() {
			box = "x"
		}
		if item.Status == claims.Done {
			item.Status = ""
		}
		fmt.Fprintf(&out, "- [%s] %s: %s\n", box, item.ID, exact(item.Title))
		body := strings.Split(item.Body, "\n")
		if item.Body == "" || text.Terminal(item.Body) != item.Body || strings.ContainsRune(item.Body, '\r') || slices.ContainsFunc(body, endsInSpace) {
			body = nil
		} else {
			item.Body = ""
		}
		for _, field := range exportFields(&item) {
			if value := field.write(); value != "" {
				fmt.Fprintf(&out, "  - %s: %s\n", field.name, value)
			}
		}
		for _, line := range body {
			out.WriteString(strings.TrimRight("  > "+line, " ") + "\n")
		}
	}
	return out.String()
}

func endsInSpace(line string) bool { return strings.TrimRightFunc(line, markdown.Invisible) != line }

// An exportField is a line under a task. value points into the item.
type exportField struct {
	name  string
	value any
}

func exportFields(item *tasklist.Item) []exportField {
	return []exportField{
		{"status", (*string)(&item.Status)}, {"type", &item.Type}, {"priority", &item.Priority}, {"category", &item.Category}, {"for", &item.For},
		{"after", &item.After}, {"labels", &item.Labels}, {"paths", &item.Paths},
		{"result", &item.Result}, {"notes", &item.Notes}, {"body", &item.Body},
	}
}

func (f exportField) write() string {
	switch value := f.value.(type) {
	case *string:
		return exact(*value)
	case *[]string:
		if joined := strings.Join(*value, ", "); exact(joined) == joined && strings.Count(joined, ", ") == max(len(*value)-1, 0) && !strings.HasPrefix(joined, "[") {
			return joined
		}
	}
	if encoded := asJSON(f.value); encoded != "0" && encoded != "null" && encoded != "[]" {
		return encoded
	}
	return ""
}

// read reports whether typed is such a value as write gives.
func (f exportField) read(typed string) bool {
	switch value := f.value.(type) {
	case *string:
		if !strings.HasPrefix(typed, `"`) {
			*value = typed
			return true
		}
	case *[]string:
		if !strings.HasPrefix(typed, "[") {
			*value = strings.Split(typed, ", ")
			return true
		}
	}
	return json.Unmarshal([]byte(typed), f.value) == nil
}

func exact(s string) string {
	if strings.HasPrefix(s, `"`) || strings.ContainsAny(s, "\r\n") || strings.TrimFunc(s, markdown.Invisible) != s || text.Terminal(s) != s {
		return asJSON(s)
	}
	return s
}

func asJSON(value any) string {
	var encoded strings.Builder
	_ = text.WriteJSON(&encoded, value) // Strings, numbers and notes always encode.
	return strings.TrimSpace(encoded.String())
}

func isExport(input string) bool {
	start := strings.Join(strings.Fields(input[:min(len(input), 200)]), "")
	return strings.HasPrefix(strings.TrimSpace(input), exportHeading) || strings.HasPrefix(start, `{"format":`+strconv.Quote(exportFormat))
}

func readExport(input string) (tasklist.Result, error) {
	result := tasklist.Result{Format: "collab's export"}
	var err error
	if strings.HasPrefix(strings.TrimSpace(input), "{") {
		result.Items, err = readExportedJSON(input)
	} else {
		result.Items, err = readExportedMarkdown(input)
	}
	if err == nil && len(result.Items) == 0 {
		return new(tasklist.List).Finish()
	}
	return result, err
}

func readExportedJSON(input string) ([]tasklist.Item, error) {
	if err := text.CheckJSONValues("the list", input, 2*maxValues); err != nil {
		return nil, err
	}
	if strings.Count(input, "{") > 4*tasklist.MaxItems {
		return nil, tasklist.TooLarge("The list has too many entries to be read at once.")
	}
	var export Export
	decoder := json.NewDecoder(strings.NewReader(input))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&export)
	if err == nil && decoder.More() {
		err = errors.New("more follows its end")
	}
	if err != nil {
		return nil, fault.New(fault.Invalid, "The export is not valid: %s.", text.Line(err.Error(), 200)).WithHint("Export it again, with `collab task export --json`.")
	}
	return export.Tasks, nil
}

func readExportedMarkdown(input string) (items []tasklist.Item, err error) {
	var body []string
	endItem := func() {
		if body != nil {
			items[len(items)-1].Body, body = strings.Join(body, "\n"), nil
		}
	}
	number := 0
	for raw := range strings.Lines(input) {
		number++
		line := strings.TrimFunc(raw, markdown.Invisible)
		understood := false
		switch mark := markdown.ReadMarker(line); {
		case line == "" || line == exportHeading:
			continue
		case len(items) > tasklist.MaxItems:
			return nil, tasklist.TooLarge("The list is over the limit of %d tasks.", tasklist.MaxItems)
		case mark.Box:
			endItem()
			items = append(items, tasklist.Item{Line: number})
			understood = readExportedTitle(&items[len(items)-1], mark)
		case items != nil && line[0] == '>':
			body = append(body, strings.TrimPrefix(line[1:], " "))
			continue
		case items != nil && mark.Present:
			understood = readExportedField(&items[len(items)-1], mark.Rest)
		}
		if !understood {
			return nil, tasklist.Invalid(number, "%s is not a line of an export.", tasklist.Quote(line)).
				WithHint("Write a task as `- [ ] Title`, and its description under it after `> `.")
		}
	}
	endItem()
	return items, nil
}

func readExportedTitle(item *tasklist.Item, mark markdown.Marker) bool {
	if mark.Ticked {
		item.Status = claims.Done
	}
	if id, title, found := strings.Cut(mark.Rest, ": "); found && text.IsFileName(id) {
		item.ID, mark.Rest = id, title
	}
	return exportField{value: &item.Title}.read(mark.Rest)
}

func readExportedField(item *tasklist.Item, line string) bool {
	name, value, _ := strings.Cut(line, ": ")
	field := list.Find(exportFields(item), func(field exportField) bool { return field.name == name })
	return field.value != nil && field.read(value)
}
