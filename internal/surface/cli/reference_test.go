package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"collab/internal/runtime/spec"
)

//go:generate go test -run TestTheReferenceIsCurrent -write-reference

var writeReference = flag.Bool("write-reference", false, "rewrite docs/commands.md")

func TestTheReferenceIsCurrent(t *testing.T) {
	const path = "../../../docs/commands.md"
	want := reference()
	if *writeReference {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/commands.md is out of date (%v): run `go generate ./internal/surface/cli`", err)
	}
}

const referenceIntroduction = `<!-- Generated from the commands by ´go generate ./internal/surface/cli´. -->

# Commands

Bare ´collab´ is ´collab status´. ´collab COMMAND --help´ prints a command's part of this page, and
´collab --version´ names the build.

Options may stand before or after arguments, and ´--´ ends them. ´-´ in place of a text or a file reads
standard input. Ids and handles match in any letter case: ´T4´, ´t004´ and ´4´ are one task.

| Exit status | Meaning |
|---|---|
| 0 | Done, or durably queued |
| 1 | Anything not listed here |
| 2 | Bad usage or input |
| 3 | The team's state says no |
| 4 | No such thing |
| 5 | The remote is unreachable, refuses or is throttling, or the outcome is unknown |
| 6 | Nothing yet: no task is ready, or the wait timed out |

With ´--json´, a failure prints ´{"error":{"code","message","hint"}}´ on standard output.

Every command takes these options:
`

func reference() string {
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(referenceIntroduction, "´", "`"))
	documentOptions(&page, globalOptions())
	group := ""
	for _, c := range commands().visible() {
		if _, title, _ := strings.Cut(c.group, ". "); title != group {
			fmt.Fprintf(&page, "\n## %s\n", title)
			group = title
		}
		document(&page, c)
	}
	return page.String()
}

func document(page *strings.Builder, c *command) {
	if c.run != nil {
		fmt.Fprintf(page, "\n### `collab %s`\n\n%s\n", c.Usage(), sentence(c.Summary))
		if c.Details != "" {
			fmt.Fprintf(page, "\n%s\n", literal(c.Details))
		}
		documentOptions(page, c.options())
	}
	for _, sub := range c.visible() {
		document(page, sub)
	}
}

func documentOptions(page *strings.Builder, options []spec.Field) {
	if len(options) > 0 {
		page.WriteString("\n| Option | Meaning |\n|---|---|\n")
	}
	for _, option := range options {
		fmt.Fprintf(page, "| `%s` | %s |\n", option.Synopsis, strings.ReplaceAll(sentence(optionHelp(option)), "|", `\|`))
	}
}

func sentence(help string) string {
	return literal(strings.ToUpper(help[:1]) + strings.TrimSuffix(help[1:], ".") + ".")
}

// literal keeps Markdown from eating the stars and angle brackets of help, outside its code spans.
func literal(help string) string {
	parts := strings.Split(help, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer("*", `\*`, "<", `\<`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}
