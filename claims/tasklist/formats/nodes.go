package formats

import (
	"iter"
	"strings"

	"gopkg.in/yaml.v3"

	"collab/claims/tasklist"
)

// recordOf makes cells of a mapping. An object within it, such as a label or a user, stands for its name.
func recordOf(node *yaml.Node) tasklist.Record {
	var record tasklist.Record
	seen := map[string]bool{}
	for key, value := range pairs(node) {
		if seen[key] {
			continue
		}
		seen[key] = true
		values := elements(value)
		for _, element := range values {
			record = append(record, tasklist.Cell{Name: key, Value: nameOf(element), Listed: true})
		}
		if len(values) == 0 {
			record = append(record, tasklist.Cell{Name: key, Value: nameOf(value)})
		}
	}
	return record
}

// unnamed stands for an object that has no name.
const unnamed = "{…}"

func nameOf(node *yaml.Node) string {
	node = resolve(node)
	if node.Kind == yaml.ScalarNode {
		return scalar(node)
	}
	for _, key := range []string{"login", "username", "identifier", "name", "displayName", "title", "text", "description", "key", "id"} {
		if name := textAt(node, key); name != "" {
			return name
		}
	}
	if len(node.Content) == 0 || child(node, "nodes") != nil {
		return ""
	}
	return unnamed
}

// child follows keys down from a mapping, and returns nil if one is missing.
func child(node *yaml.Node, keys ...string) *yaml.Node {
	if node == nil || len(keys) == 0 {
		return node
	}
	if resolve(node).Kind == yaml.MappingNode {
		for key, value := range pairs(node) {
			if key == keys[0] {
				return child(value, keys[1:]...)
			}
		}
	}
	return nil
}

func textAt(node *yaml.Node, keys ...string) string {
	return strings.TrimSpace(scalar(child(node, keys...)))
}

// elements are those of a sequence, which GraphQL puts under "nodes".
func elements(node *yaml.Node) []*yaml.Node {
	if nodes := child(node, "nodes"); nodes != nil {
		node = nodes
	}
	if node == nil || resolve(node).Kind != yaml.SequenceNode {
		return nil
	}
	return resolve(node).Content
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// scalar is a value as typed, or empty if the node is none.
// YAML takes the end of "Fix bug #12" for a comment; people do not.
func scalar(node *yaml.Node) string {
	if node == nil || node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return ""
	}
	if comment := node.LineComment; node.Style == 0 && node.Tag == "!!str" && len(comment) > 1 && comment[1] >= '0' && comment[1] <= '9' {
		return node.Value + " " + comment
	}
	return node.Value
}

// pairs yields a mapping's own keys, and then those that it merges in with <<.
func pairs(node *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for queue := []*yaml.Node{node}; len(queue) > 0; queue = queue[1:] {
			next := resolve(queue[0])
			if next.Kind == yaml.SequenceNode {
				queue = append(queue, next.Content...)
				continue
			}
			for i := 0; i+1 < len(next.Content); i += 2 {
				if key, value := next.Content[i], resolve(next.Content[i+1]); key.Tag == "!!merge" {
					queue = append(queue, value)
				} else if !yield(key.Value, value) {
					return
				}
			}
		}
	}
}
