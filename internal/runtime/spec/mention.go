package spec

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"collab/internal/leaf/list"

	"github.com/mattn/go-shellwords"
)

// Mention is an operation that a hint, a warning or a notice names. Every layer writes one as its
// command, either as `collab task show T4` or after a colon at the end of a line, since that also
// reads well on the branch. Each other surface then spells it its own way. A command that
// no surface may offer to its reader, such as one for an agent's user alone, goes in plain brackets.
type Mention struct {
	// Command is the mention as it was written, without backquotes.
	Command string
	// Op has no name if the command is not among the operations.
	Op    Op
	Given []Given
	// Whole says that each word is a field of Op.
	Whole bool
}

// Given is a field that a mention sets. Its words may be placeholders, like ID.
type Given struct {
	Field
	Words []string
}

var mentions = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`collab [^`\n]+`|: collab [^\n]+")
})

// Respell replaces each mention in a text of our own with what spell makes of it.
func Respell(sentences string, among []Op, spell func(Mention) string) string {
	if !strings.Contains(sentences, "collab ") {
		return sentences
	}
	return mentions().ReplaceAllStringFunc(sentences, func(found string) string {
		if command, afterColon := strings.CutPrefix(found, ": "); afterColon {
			return ": " + spell(readMention(command, among))
		}
		return spell(readMention(strings.Trim(found, "`"), among))
	})
}

func readMention(command string, among []Op) Mention {
	mention := Mention{Command: command}
	words, err := shellwords.Parse(strings.TrimPrefix(command, "collab "))
	if err != nil {
		return mention
	}
	var rest []string
	for _, op := range among {
		name := strings.Fields(op.Name)
		if slices.Equal(list.First(words, len(name)), name) && len(op.Name) > len(mention.Op.Name) {
			mention.Op, rest = op, words[len(name):]
		}
	}
	if mention.Op.Name != "" {
		mention.Given, mention.Whole = mention.Op.bind(rest)
	}
	return mention
}

// bind gives each word to its field, and reports whether every word has one.
func (o Op) bind(words []string) (given []Given, whole bool) {
	arguments, options := o.Arguments(), o.Options()
	for len(words) > 0 {
		name, isOption := strings.CutPrefix(words[0], "--")
		option := slices.IndexFunc(options, func(f Field) bool { return f.Option == name })
		switch {
		case isOption && option < 0, !isOption && len(arguments) == 0:
			return given, false
		case isOption && (options[option].Value == "" || len(words) == 1):
			given, words = append(given, Given{Field: options[option]}), words[1:]
		case isOption:
			given, words = append(given, Given{options[option], words[1:2]}), words[2:]
		default:
			count := 1
			for arguments[0].TakesRest() && count < len(words) && !strings.HasPrefix(words[count], "--") {
				count++
			}
			given = append(given, Given{arguments[0], words[:count]})
			arguments, words = arguments[1:], words[count:]
		}
	}
	return given, true
}
