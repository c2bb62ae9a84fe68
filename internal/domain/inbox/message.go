// Package inbox is messages between teammates, notices from the system, and who has dealt with
// them. Anyone who can read the repository can read all of it.
//
// Messages are numbered in the order in which the remote accepted them. No function here reads
// more of them than are new or asked for.
package inbox

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"collab/gitstate/tree"
	"collab/internal/domain/presence"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

const (
	messagesDir  = "messages"
	questionsDir = "questions"
)

// Kind says what a message is.
type Kind string

// People write the first three; the others are notices that operations post.
const (
	Note       Kind = "message"
	Question   Kind = "question"
	Answer     Kind = "answer"
	LeaseLost  Kind = "lease_lost"
	Override   Kind = "override"
	Escalation Kind = "escalation"
	Worker     Kind = "worker"
	Handoff    Kind = "handoff"
	Flag       Kind = "flag"
	Conflict   Kind = "conflict"
	Blocked    Kind = "blocked"
	Freeze     Kind = "freeze"
	Thaw       Kind = "thaw"
	Brief      Kind = "brief"
	Overdue    Kind = "overdue"
)

// Spoken reports whether a teammate wrote the message, rather than an operation.
func (k Kind) Spoken() bool { return k == Note || k == Question || k == Answer }

// Message is one record under messages/.
type Message struct {
	ID   string `yaml:"id"`
	Kind Kind   `yaml:"kind"`
	From string `yaml:"from"`
	// To lists people, each with all their agents, or "all". Agents lists single agents.
	To       []string `yaml:"to,omitempty,flow"`
	Agents   []string `yaml:"agents,omitempty,flow"`
	Mentions []string `yaml:"mentions,omitempty,flow"`
	// Room, if set, makes it a message to a group: Agents are then the room's members.
	Room string    `yaml:"room,omitempty"`
	At   time.Time `yaml:"at"`
	// Subject is the task or flag that it is about.
	Subject string `yaml:"subject,omitempty"`
	ReplyTo string `yaml:"reply_to,omitempty"`
	// Thread is the first message of the exchange.
	Thread string `yaml:"thread,omitempty"`
	// Via is "worker" or "persona" if one of those wrote it in From's name.
	Via string `yaml:"via,omitempty"`
	// ByModel says that a model's client sent it, and not a person at a shell.
	ByModel bool `yaml:"by_model,omitempty"`
	// Ref is the id under which it waited in an outbox.
	Ref     string       `yaml:"ref,omitempty"`
	Text    tree.Text    `yaml:"text"`
	Unknown tree.Unknown `yaml:",inline"`

	Number int `yaml:"-"`
}

// Validate checks a decoded message.
func (m *Message) Validate(file string) error {
	m.Number = NumberOfFile(file)
	if m.Number == 0 || m.From == "" {
		return errors.New("it has no number or no sender")
	}
	m.ID = ID(m.Number)
	if m.Kind == "" {
		m.Kind = Note
	}
	return nil
}

// Recipients are the people and agents that it is addressed to.
func (m *Message) Recipients() []string { return slices.Concat(m.To, m.Agents) }

// ThreadID is the first message of its exchange, which may be this one.
func (m *Message) ThreadID() string { return cmp.Or(m.Thread, m.ID) }

// ID is the id of the nth message.
func ID(n int) string { return "M" + strconv.Itoa(n) }

// Number reads an id in any spelling: M4, m004 or 4. It is zero for anything else.
func Number(id string) int {
	n, err := strconv.ParseUint(strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(id)), "M"), 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}

// NumberOfFile is Number for a record that is named after a message.
func NumberOfFile(file string) int { return Number(strings.TrimSuffix(path.Base(file), ".yaml")) }

func pathOf(dir string, n int) string {
	return fmt.Sprintf("%s/%02d/%02d/M%d.yaml", dir, n/10_000, n/100%100, n)
}

// Last is the number of the latest message, or zero.
func Last(v *tree.View) int {
	last := 0
	for hundred := lastHundred(v); hundred >= 0 && last == 0; hundred-- {
		dir := path.Dir(pathOf(messagesDir, hundred*100))
		for _, entry := range v.List(dir) {
			if n := NumberOfFile(entry.Name); pathOf(messagesDir, n) == dir+"/"+entry.Name {
				last = max(last, n)
			}
		}
	}
	return last
}

// lastHundred follows the top folders only while they are consecutive, so that a stray one cannot
// move the numbering far ahead.
func lastHundred(v *tree.View) int {
	top := 0
	for v.Exists(fmt.Sprintf("%s/%02d", messagesDir, top+1)) {
		top++
	}
	hundred := top*100 + 99
	for hundred > top*100 && !v.Exists(path.Dir(pathOf(messagesDir, hundred*100))) {
		hundred--
	}
	return hundred
}

// Get returns the nth message, or nil if it is missing or broken.
func Get(v *tree.View, n int) *Message {
	if n == 0 {
		return nil
	}
	return tree.Load[Message](v, pathOf(messagesDir, n)).Value
}

// Find returns a message by its id, or by the id that it had in an outbox.
func Find(v *tree.View, id string) (*Message, error) {
	const recent = 2000
	if n := Number(id); n > 0 && v.Exists(pathOf(messagesDir, n)) {
		record := tree.Load[Message](v, pathOf(messagesDir, n))
		if record.Err != nil {
			return nil, record.Broken().Fault()
		}
		return record.Value, nil
	} else if n == 0 && id != "" {
		last := Last(v)
		for n := last; n > max(0, last-recent); n-- {
			if message := Get(v, n); message != nil && strings.EqualFold(message.Ref, id) {
				return message, nil
			}
		}
	}
	return nil, fault.New(fault.NotFound, "There is no message %s.", text.Line(id, 40)).WithHint("See yours with `collab inbox`, and what is still queued with `collab outbox`.")
}

// Post numbers and stores a message. A question stays pending until Settle.
func Post(tx *tree.Tx, message Message) *Message {
	message.Number = Last(&tx.View) + 1
	message.ID = ID(message.Number)
	tree.Save(tx, pathOf(messagesDir, message.Number), &message)
	if message.Kind == Question {
		tree.Save(tx, pathOf(questionsDir, message.Number), &openQuestion{Question: message.ID})
	}
	return &message
}

// openQuestion exists under questions/ only while its question has no answer.
type openQuestion struct {
	Question string       `yaml:"question"`
	Unknown  tree.Unknown `yaml:",inline"`
}

// Pending reports whether the nth message is a question without an answer.
func Pending(v *tree.View, n int) bool { return v.Exists(pathOf(questionsDir, n)) }

// Settle marks a question as answered.
func Settle(tx *tree.Tx, n int) { tx.Delete(pathOf(questionsDir, n)) }

// OpenQuestions returns the questions without an answer, oldest first.
func OpenQuestions(v *tree.View) []*Message {
	var open []*Message
	for _, record := range tree.LoadAll[openQuestion](v, questionsDir) {
		if message := Get(v, NumberOfFile(record.Path)); message != nil {
			open = append(open, message)
		}
	}
	slices.SortFunc(open, func(a, b *Message) int { return a.Number - b.Number })
	return open
}

// Mentions returns the known names that follow an @ in a text. An e-mail address is no mention.
func Mentions(s string, known func(name string) bool) []string {
	inName := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("@._-/", r)
	}
	var names []string
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !inName(r) }) {
		name, mentioned := strings.CutPrefix(strings.ToLower(strings.Trim(word, "._-/")), "@")
		if mentioned && !slices.Contains(names, name) && (name == presence.Everyone || known(name)) {
			names = append(names, name)
		}
	}
	return names
}
