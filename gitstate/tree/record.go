package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// MaxRecord is the largest YAML record. It leaves room for several texts of the largest size.
const MaxRecord = 1 << 20

// maxDepth bounds how far below a folder its records are looked for.
const maxDepth = 4

// Unknown keeps the fields that a record's type does not name, so that they survive a rewrite.
// Every record has one: Unknown tree.Unknown `yaml:",inline" json:"-"`.
type Unknown map[string]yaml.Node

// Text is a string field that may span lines, and comes back byte for byte.
type Text string

// MarshalYAML quotes whatever a YAML block would not give back exactly.
func (t Text) MarshalYAML() (any, error) {
	s := string(t)
	if !strings.Contains(s, "\n") {
		return s, nil
	}
	style := yaml.LiteralStyle
	odd := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	if strings.TrimLeft(s, " \n") != s || strings.HasSuffix(s, "\n\n") || strings.ContainsFunc(s, odd) {
		style = yaml.DoubleQuotedStyle
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: style, Value: s}, nil
}

// Validator is a record that checks itself, and may fill in defaults, once it is decoded.
type Validator interface {
	Validate(path string) error
}

// Record is a YAML file, decoded or with the reason why it could not be. Value is shared with
// other readers: copy it, and any slice in it, before changing it.
type Record[T any] struct {
	Path  string
	Value *T
	Err   error
}

// Broken names a file that was set aside.
type Broken struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Broken describes a record whose Err is set.
func (r Record[T]) Broken() Broken {
	return Broken{Path: r.Path, Reason: text.Line(r.Err.Error(), 200)}
}

// Fault is the error for an operation that cannot do without the file.
func (b Broken) Fault() *fault.Error {
	return fault.New(fault.BrokenRecord, "%s on the state branch cannot be read: %s.", b.Path, b.Reason).
		WithHint("Fix or delete that file with plain git or the host's web editor.")
}

// Load decodes one record. If the file is missing, Value is nil and Err is fs.ErrNotExist.
func Load[T any](v *View, path string) Record[T] {
	file := v.find(path)
	if file == nil {
		return Record[T]{Path: path, Err: fs.ErrNotExist}
	}
	return decodeFile[T](v, file, path)
}

// LoadAll decodes every YAML file in dir and its subfolders, in path order.
func LoadAll[T any](v *View, dir string) []Record[T] {
	folder := v.find(dir)
	if folder == nil {
		return nil
	}
	if !folder.isDir() {
		return []Record[T]{{Path: dir, Err: errors.New("it should be a folder")}}
	}
	// Listing is cheap, so a folder that names too many files is refused before any is decoded.
	listFolders(v, folder, maxDepth)
	return decodeFolder[T](v, folder, dir, maxDepth)
}

// Stem is the name of a record's file, without its folder and its extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// Sound returns the records in dir that can be read. They are shared, and must not be changed.
func Sound[T any](v *View, dir string) (values []*T) {
	for _, record := range LoadAll[T](v, dir) {
		if record.Err == nil {
			values = append(values, record.Value)
		}
	}
	return values
}

// Copies is Sound with a shallow copy of each record.
func Copies[T any](v *View, dir string) []T {
	return list.Map(Sound[T](v, dir), func(value *T) T { return *value })
}

// SetAside names the records in dir that cannot be read.
func SetAside[T any](v *View, dir string) (broken []Broken) {
	for _, record := range LoadAll[T](v, dir) {
		if record.Err != nil {
			broken = append(broken, record.Broken())
		}
	}
	return broken
}

func listFolders(v *View, folder *node, depth int) {
	type listed struct{}
	remember(v, folder, func() listed {
		for _, child := range folder.entries(v) {
			if child.isDir() && depth > 0 && v.Err() == nil {
				listFolders(v, child, depth-1)
			}
		}
		return listed{}
	})
}

func decodeFolder[T any](v *View, folder *node, dir string, depth int) []Record[T] {
	return remember(v, folder, func() []Record[T] {
		var records []Record[T]
		for _, child := range folder.entries(v) {
			switch extension := strings.ToLower(path.Ext(child.name)); {
			case v.Err() != nil:
				return nil
			case extension == ".yaml" || extension == ".yml":
				records = append(records, decodeFile[T](v, child, dir+"/"+child.name))
			case child.isDir() && depth > 0:
				records = append(records, decodeFolder[T](v, child, dir+"/"+child.name, depth-1)...)
			}
		}
		return slices.Clip(records)
	})
}

func decodeFile[T any](v *View, file *node, path string) Record[T] {
	return remember(v, file, func() Record[T] {
		record := Record[T]{Path: path}
		var data []byte
		if data, record.Err = v.contents(file); record.Err == nil {
			record.Value, record.Err = Decode[T](path, data)
		}
		return record
	})
}

// Decode parses and validates one record.
func Decode[T any](path string, data []byte) (*T, error) {
	if len(data) > MaxRecord {
		return nil, fmt.Errorf("it is over the limit of %s", text.Size(MaxRecord))
	}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("it is not a set of `name: value` lines")
	}
	if err := checkShape(&document); err != nil {
		return nil, err
	}
	value := new(T)
	if err := document.Decode(value); err != nil {
		return nil, err
	}
	if validator, ok := any(value).(Validator); ok {
		if err := validator.Validate(path); err != nil {
			return nil, err
		}
	}
	return value, nil
}

// checkShape refuses what would take far longer to decode than its size suggests.
func checkShape(n *yaml.Node) error {
	const maxFields = 1000
	if n.Kind == yaml.AliasNode {
		return errors.New("it uses YAML aliases")
	}
	if n.Kind == yaml.MappingNode && len(n.Content) > 2*maxFields {
		return fmt.Errorf("it has over %d fields", maxFields)
	}
	for _, child := range n.Content {
		if err := checkShape(child); err != nil {
			return err
		}
	}
	return nil
}

// Save writes a record, and fails the transaction if it could not be read back.
func Save[T any](tx *Tx, path string, value *T) {
	var data bytes.Buffer
	encoder := yaml.NewEncoder(&data)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(value), encoder.Close())
	if err == nil && data.Len() > MaxRecord {
		tx.err = fault.New(fault.TooLarge, "%s would be over the limit of %s for one record.", path, text.Size(MaxRecord)).WithHint("Shorten or split the text.")
		return
	}
	if err == nil {
		tx.Put(path, data.Bytes())
		err = Load[T](&tx.View, path).Err
	}
	if err != nil && tx.Err() == nil {
		tx.err = fault.New(fault.Invalid, "%s cannot be stored: %w.", path, err).WithHint("Change the text and try again.")
	}
}
