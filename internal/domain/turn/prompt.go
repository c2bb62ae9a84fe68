package turn

import (
	_ "embed"
	"encoding/json"
	"fmt"

	"collab/internal/leaf/list"
)

var (
	//go:embed conversation.md
	conversationPrompt string
	//go:embed persona.md
	personaPrompt string
)

const schema = `{"type":"object","additionalProperties":false,"required":["summary"],"properties":{
"summary":{"type":"string","maxLength":%[1]d},
"replies":{"type":"array","maxItems":%[2]d,"items":{"type":"object","additionalProperties":false,"required":["to","text"],"properties":{
	"to":{"type":"string"},"text":{"type":"string","maxLength":%[4]d},"in_reply_to":{"type":"string"}%[5]s}}},
"escalations":{"type":"array","maxItems":%[3]d,"items":{"type":"object","additionalProperties":false,"required":["reason","question"],"properties":{
	"reason":{"type":"string","enum":["blocker","decision","conflict","scope"]},
	"question":{"type":"string","maxLength":%[4]d},"in_reply_to":{"type":"string"},
	"irreversible":{"type":"boolean"},"same_as":{"type":"string"}}}}}}`

// Prompt is what a model is given for one turn.
type Prompt struct {
	Instructions string
	Input        Input
	Schema       json.RawMessage
}

// Prompt completes an input. Only a persona's carries the soul.
func (in Input) Prompt() Prompt {
	prompt, personaFields := personaPrompt, fmt.Sprintf(`,"why":{"type":"string","maxLength":%d},"soul_silent":{"type":"boolean"},"irreversible":{"type":"boolean"}`, MaxText)
	if in.Mode != Persona {
		prompt, personaFields, in.Soul = conversationPrompt, "", ""
	}
	// An agent must not be able to tell the persona what its owner wants.
	in.OwnerSaid = list.Keep(in.OwnerSaid, func(said Statement) bool { return !said.ByAgent || in.Mode != Persona })
	// Adapters get no null where they expect a list.
	in.Facts, in.Pending, in.Roster = list.OrEmpty(in.Facts), list.OrEmpty(in.Pending), list.OrEmpty(in.Roster)
	in.Board.Tasks, in.Board.Decisions = list.OrEmpty(in.Board.Tasks), list.OrEmpty(in.Board.Decisions)
	return Prompt{
		Instructions: prompt, Input: in,
		Schema: json.RawMessage(fmt.Sprintf(schema, MaxSummary, MaxReplies, MaxEscalations, MaxText, personaFields)),
	}
}
