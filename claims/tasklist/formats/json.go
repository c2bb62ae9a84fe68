package formats

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"collab/claims/tasklist"
	"collab/internal/leaf/text"
)

const maxNesting = 100

// looksLikeJSON tells `[{"title"` and `["a"` from "[ ] a" and "[PROJ-1] a".
func looksLikeJSON(input string) bool {
	input = strings.TrimSpace(input)
	inner, isArray := strings.CutPrefix(input, "[")
	inner = strings.TrimSpace(inner)
	return strings.HasPrefix(inner, "{") || isArray && (inner == "]" || strings.HasPrefix(inner, `"`) || strings.HasPrefix(inner, "[{"))
}

// readJSON reads one JSON value or several in a row. They become YAML nodes, which know their
// lines; YAML's own parser refuses some of JSON's escapes.
func (r *reader) readJSON(input string) error {
	if err := text.CheckJSONValues("the list", input, maxValues); err != nil {
		return err
	}
	decoder := jsonReader{Decoder: json.NewDecoder(strings.NewReader(input)), input: input, line: 1}
	decoder.UseNumber()
	var values []*yaml.Node
	for end := len(strings.TrimRightFunc(input, unicode.IsSpace)); int(decoder.InputOffset()) < end; {
		value, err := decoder.value(0)
		if err != nil {
			// Trailing commas, single quotes and bare keys are good YAML.
			if len(values) == 0 && isYAML(input) {
				return r.readYAML(input)
			}
			return decoder.explain(err)
		}
		values = append(values, value)
	}
	for _, value := range values {
		r.readDocument(value)
	}
	return nil
}

func isYAML(input string) bool {
	return !strings.Contains(input, "// ") && text.CheckYAMLValues("", input, maxValues) == nil && yaml.Unmarshal([]byte(input), new(yaml.Node)) == nil
}

type jsonReader struct {
	*json.Decoder
	input         string
	counted, line int
}

func (r *jsonReader) countLines() {
	offset := int(r.InputOffset())
	r.line += strings.Count(r.input[r.counted:offset], "\n")
	r.counted = offset
}

func (r *jsonReader) explain(err error) error {
	r.countLines()
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return tasklist.Invalid(r.line, "the list is not valid JSON: %v.", err).WithHint("Fix that line, or export the list again.")
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	if depth > maxNesting {
		return nil, errors.New("it is nested too deeply")
	}
	r.countLines()
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Line: r.line}
	switch token {
	case nil:
		node.Tag = "!!null"
		return node, nil
	case json.Delim('['):
		node.Kind = yaml.SequenceNode
	case json.Delim('{'):
		node.Kind = yaml.MappingNode
	default:
		node.Value = fmt.Sprint(token)
		if number, isNumber := token.(json.Number); isNumber {
			node.Value = strings.TrimSuffix(number.String(), ".0")
		}
		return node, nil
	}
	for r.More() {
		child, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = r.Token()
	return node, err
}
