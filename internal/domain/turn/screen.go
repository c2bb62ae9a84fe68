package turn

import (
	"fmt"
	"strings"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// ScreenQuestion is something that an agent would ask on its owner's screen.
type ScreenQuestion struct {
	Text string `json:"text"`
	// Options are written "label: description".
	Options  []string `json:"options,omitempty"`
	Multiple bool     `json:"multiple,omitempty"`
	// Irreversible says that the question is already known to need a person.
	Irreversible bool `json:"irreversible,omitempty"`
}

// ForPersona turns questions that are asked together into a persona's events. If any of them must
// reach a person they all do, and the error says why.
func ForPersona(questions []ScreenQuestion) (events []Event, err error) {
	for i, question := range questions {
		event := Event{ID: fmt.Sprint("Q", i+1), Kind: Question, Text: question.Text, Options: question.Options, Multiple: question.Multiple}
		whole := strings.Join(append([]string{event.Text}, event.Options...), "\n")
		if err := text.Require("the question", whole); err != nil {
			return nil, err
		}
		if len(whole) > MaxEventText || i >= MaxEvents {
			return nil, fault.New(fault.TooLarge, "That is more than the persona takes at once.")
		}
		if question.Irreversible || needsPerson(event) {
			return nil, fault.New(fault.Blocked, "This may be destructive or irreversible, so it waits for a person.")
		}
		events = append(events, event)
	}
	return events, nil
}
