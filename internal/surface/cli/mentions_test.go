package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"

	"collab/internal/runtime/spec"
	"collab/internal/table"
)

// unknown stands for a part of a text that is filled in at run time.
const unknown = "X"

var verbs = regexp.MustCompile(`%(\[\d\])?[sdvqw]`)

// textOf joins a string literal with what is added to it.
func textOf(node ast.Node) (text string, isText bool) {
	switch node := node.(type) {
	case *ast.BasicLit:
		if unquoted, err := strconv.Unquote(node.Value); err == nil {
			return verbs.ReplaceAllString(unquoted, unknown), true
		}
	case *ast.BinaryExpr:
		left, leftIsText := textOf(node.X)
		right, rightIsText := textOf(node.Y)
		return left + right, node.Op == token.ADD && (leftIsText || rightIsText)
	}
	return unknown, false
}

// inspectSource visits the shipped code, naming each place from the project's root.
func inspectSource(t *testing.T, visit func(place string, node ast.Node) (descend bool)) {
	t.Helper()
	const root = "../../../"
	files := token.NewFileSet()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (entry.Name()[0] == '.' || entry.Name() == "testkit"):
			return filepath.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		ast.Inspect(file, func(node ast.Node) bool {
			return node != nil && visit(strings.TrimPrefix(filepath.ToSlash(files.Position(node.Pos()).String()), root), node)
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryMentionNamesARealCommand(t *testing.T) {
	root, found := commands(), 0
	inspectSource(t, func(place string, node ast.Node) bool {
		text, isText := textOf(node)
		if !isText || strings.HasPrefix(place, "internal/runtime/spec/") {
			return true
		}
		spec.Respell(text, nil, func(mention spec.Mention) string {
			found++
			if err := checkMentioned(root, mention.Command); err != nil {
				t.Errorf("%s: %s: %v", place, mention.Command, err)
			}
			return ""
		})
		return false
	})
	if found < 100 {
		t.Errorf("found only %d mentions", found)
	}
}

// checkMentioned lets a mention leave out arguments and an option's value, but add nothing.
func checkMentioned(root *command, line string) error {
	words, err := shellwords.Parse(strings.TrimPrefix(line, "collab "))
	if err != nil || words[0] == unknown {
		return err
	}
	words[0] = strings.TrimSuffix(words[0], unknown) // Options may be added there, each after a space.
	if last := words[len(words)-1]; strings.HasPrefix(last, "--") && last != "--help" && last != "--version" {
		words[len(words)-1] += "=true"
	}
	a, err := arrange(root, words)
	if err != nil || len(a.arguments) <= len(a.current.Arguments()) {
		return err
	}
	return checkArguments(a.current.Op, a.arguments)
}

// Only a failure's hint is respelled.
func TestNoFailureHasAMentionInItsMessage(t *testing.T) {
	inspectSource(t, func(place string, node ast.Node) bool {
		call, isCall := node.(*ast.CallExpr)
		if isCall && types.ExprString(call.Fun) == "fault.New" && !strings.HasPrefix(place, "internal/surface/") {
			message, _ := textOf(call.Args[1])
			if spec.Respell(message, nil, spec.ForAgent) != message {
				t.Errorf("%s: move the command to the hint: %s", place, message)
			}
		}
		return true
	})
}

// A surface can respell an option only as part of a whole command.
func TestNoHintGivesAnAgentABareOption(t *testing.T) {
	var ofTools []string
	for _, op := range table.Specs() {
		for _, option := range op.Options() {
			if op.Tool.Name != "" {
				ofTools = append(ofTools, "--"+option.Option)
			}
		}
	}
	quoted, options := regexp.MustCompile("`[^`]*`|: collab .*"), regexp.MustCompile(`--[a-z-]+`)
	// These also hold commands that have no tool, and no tool runs a provider.
	notOnlyForAgents := regexp.MustCompile(`^internal/(surface|feature|adapter/provider)/`)
	inspectSource(t, func(place string, node ast.Node) bool {
		call, isCall := node.(*ast.CallExpr)
		if !isCall || notOnlyForAgents.MatchString(place) {
			return true
		}
		if strings.HasSuffix(types.ExprString(call.Fun), ".WithHint") {
			hint, _ := textOf(call.Args[0])
			for _, option := range options.FindAllString(quoted.ReplaceAllString(hint, ""), -1) {
				if slices.Contains(ofTools, option) {
					t.Errorf("%s: name the whole command for %s in %q", place, option, hint)
				}
			}
		}
		return true
	})
}
