// Package brainstorm turns what people jot down into a backlog, and tells whose ideas a text is
// closest to.
//
// The rules are here: every idea is accounted for, and contributors follow from ideas. A model
// only ever proposes a Plan. Without one, matching is by words, with English stems and stop words.
// The caller stores a round's tasks, in the same transaction.
package brainstorm

import (
	"bytes"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Limits on one person's input.
const (
	MaxInput = 1 << 20
	MaxIdeas = 10_000
)

const (
	dir = "brainstorm"
	// additionMark starts each addition, so that markup left open in one cannot reach the next.
	additionMark = "<!-- added "
	// readingMark ends the mark of an addition that has the second reading.
	readingMark = " (reading 2) -->"
	idLength    = 6
)

// Idea is one thought in someone's input.
type Idea struct {
	// ID follows from the author and the words, so it survives changes elsewhere in the input.
	ID     string `json:"id"`
	Author string `json:"author"`
	// Topic is the heading that the idea stands under.
	Topic string `json:"topic,omitempty"`
	Text  string `json:"text"`

	// lead is the start of Text that states the idea, without the details.
	lead string
}

// An input is one person's file, or the reason why it cannot be read.
type input struct {
	content string
	ideas   []Idea
	err     error
}

// Pool is everyone's input in one state. It is shared between readers and must not be changed.
type Pool struct {
	// Ideas is ordered by author, and then as written.
	Ideas  []Idea
	Broken []tree.Broken

	place map[string]int
}

// Load reads every input, once for each state of the folder.
func Load(v *tree.View) *Pool {
	return tree.Derive(v, dir, func() *Pool {
		pool := &Pool{Ideas: []Idea{}, place: map[string]int{}}
		for _, entry := range v.List(dir) {
			file := dir + "/" + entry.Name
			if entry.IsDir || file == SummaryPath || file == leasePath || entry.Name[0] == '.' || strings.EqualFold(entry.Name, "README.md") || entry.Name == "vercel.json" {
				continue
			}
			input := loadInput(v, file)
			if input.err != nil {
				pool.Broken = append(pool.Broken, input.broken(file))
				continue
			}
			for _, idea := range input.ideas {
				if _, repeated := pool.place[idea.ID]; !repeated {
					pool.place[idea.ID] = len(pool.Ideas)
					pool.Ideas = append(pool.Ideas, idea)
				}
			}
		}
		return pool
	})
}

// authorOf reads the handle from a file's name, as people type it in a host's web editor.
func authorOf(name string) (string, bool) {
	name = strings.ToLower(name)
	for slices.Contains([]string{".md", ".markdown", ".txt"}, path.Ext(name)) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	name, named := strings.CutPrefix(name, "input")
	author := strings.Join(strings.Fields(strings.TrimLeft(strings.TrimPrefix(name, "s"), "-_ @")), "-")
	return author, named && author != "" && text.Line(author, 64) == author
}

func loadInput(v *tree.View, file string) input {
	return tree.Derive(v, file, func() input {
		author, named := authorOf(path.Base(file))
		if !named {
			return input{err: errors.New("an input is named inputs-<handle>.md")}
		}
		data, err := v.Read(file)
		if err != nil {
			return input{err: err}
		}
		content, err := text.Read(bytes.NewReader(data), "it", MaxInput)
		if err != nil {
			return input{err: err}
		}
		ideas, err := parseInput(author, content)
		return input{content, ideas, err}
	})
}

func (in input) broken(file string) tree.Broken {
	return tree.Broken{Path: text.Line(file, 200), Reason: strings.TrimSuffix(text.Line(in.err.Error(), 200), ".")}
}

// parseInput finds the ideas in a whole file. An idea that is repeated counts once, unless one
// addition has it under two headings.
func parseInput(author, content string) ([]Idea, error) {
	var ideas []Idea
	owners := map[string]string{}
	for i, addition := range strings.Split("\n"+text.Newlines(content), "\n"+additionMark) {
		if i > 0 {
			addition = additionMark + addition
		}
		firstTopic := map[string]string{}
		mark, notes, _ := strings.Cut(addition, "\n")
		stored := i == 0 || !strings.HasSuffix(strings.TrimSpace(mark), readingMark)
		if stored {
			notes = addition
		}
		found := extractor{stored: stored}
		found.read(notes)
		for _, idea := range found.ideas {
			key := wording(idea.Text)
			if topic, repeated := firstTopic[key]; !repeated {
				firstTopic[key] = idea.Topic
			} else if topic != idea.Topic {
				key = wording(idea.Topic) + "\n" + key
			}
			hash := digest(key)
			id := hash[:idLength]
			if owner, taken := owners[id]; taken && owner != key {
				id = hash[:2*idLength]
			}
			if _, repeated := owners[id]; !repeated {
				owners[id] = key
				idea.ID, idea.Author = author+"-"+id, author
				ideas = append(ideas, idea)
			}
		}
	}
	if len(ideas) > MaxIdeas {
		return nil, fmt.Errorf("it has %d ideas, over the limit of %d", len(ideas), MaxIdeas)
	}
	return ideas, nil
}

// wording is a text without the differences that retyping it would make.
func wording(s string) string {
	return strings.TrimRight(text.SingleSpaced(fold(s)), ".!;,")
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return strings.ToLower(base32.HexEncoding.EncodeToString(sum[:10]))
}

// InputPath is where a person's input is kept.
func InputPath(handle string) string { return dir + "/inputs-" + handle + ".md" }

// Preview checks text that is about to be added, and returns the ideas in it.
func Preview(handle, content string) ([]Idea, error) {
	return check(handle, additionMark+readingMark+"\n", content)
}

func check(handle, mark, content string) ([]Idea, error) {
	if len(content) > MaxInput {
		return nil, tooMuch(fmt.Errorf("it is over the limit of %s", text.Size(MaxInput)))
	}
	if _, err := text.Read(strings.NewReader(content), "the input", MaxInput); err != nil {
		return nil, err
	}
	if err := text.CheckSecrets("the input", content); err != nil {
		return nil, err
	}
	ideas, err := parseInput(handle, mark+content)
	if err != nil {
		return nil, tooMuch(err)
	}
	if len(ideas) == 0 {
		return nil, fault.New(fault.Invalid, "There are no ideas in that text. Nothing was stored.").WithHint("Write them as bullets, one to a line, or as prose.")
	}
	return ideas, nil
}

func tooMuch(cause error) error {
	return fault.New(fault.TooLarge, "That is too much for one person's input: %w.", cause).WithHint("Shorten it. A finished list of tasks belongs in `collab task import`.")
}

// Add appends to a person's input, and returns the ideas that are new. If none is, it writes nothing.
func Add(tx *tree.Tx, handle, agent, content string, now time.Time) ([]Idea, error) {
	if _, err := Preview(handle, content); err != nil {
		return nil, err
	}
	file, stamp := InputPath(handle), now.UTC().Format(time.RFC3339)
	before := input{content: fmt.Sprintf("---\nauthor: %s\ncreated_at: %s\n---\n", handle, stamp)}
	if tx.Exists(file) {
		before = loadInput(&tx.View, file)
	}
	if before.err != nil {
		return nil, before.broken(file).Fault()
	}
	stored := fmt.Sprintf("%s\n\n%s%s by %s%s\n\n%s\n", strings.TrimRight(before.content, "\r\n"), additionMark, stamp, agent, readingMark, strings.Trim(text.Newlines(content), "\n"))
	ideas, err := check(handle, "", stored)
	if err != nil {
		return nil, err
	}
	added := ideas[min(len(before.ideas), len(ideas)):]
	if len(added) > 0 {
		tx.Put(file, []byte(stored))
		tx.Record(tree.Event{Kind: "brainstormed", By: agent, Text: "added " + text.Count(len(added), "idea")})
	}
	return added, nil
}
