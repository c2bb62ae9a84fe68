package hooks

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"collab/internal/domain/risk"
	"collab/internal/domain/turn"
	"collab/internal/feature/assistant"
	"collab/internal/feature/views"
	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
)

const turnBack = "collab: the user asked you to work without stopping. If this is about something destructive or irreversible, it is not yours to decide: " +
	`ask again with the header "Irreversible", in English whatever the question's language, and it will reach them. Otherwise: ` +
	"Choose the best option yourself, flag it with `collab flag add` (what you chose, why, and the alternatives), and go on."

// beforeQuestion lets the persona answer for an absent owner, or else turns the question back
// during work. What the persona does not decide, or may be irreversible, always reaches the person.
func beforeQuestion(ctx context.Context, c *ops.Client, event Event) *Answer {
	var questions []question
	if json.Unmarshal(event.Input.Questions, &questions) != nil || len(questions) == 0 {
		return nil
	}
	talk := recall(c)
	var request assistant.PersonaAskRequest
	var texts []string
	irreversible := false
	for _, q := range questions {
		asked := turn.ScreenQuestion{Text: q.Text, Multiple: q.Multiple}
		for _, option := range q.Options {
			asked.Options = append(asked.Options, option.Label+": "+option.Description)
		}
		// Asking again must not get a different ruling on what was left to the person.
		asked.Irreversible = slices.Contains(talk.Escalated, q.Text) || risk.Irreversible(q.Header+"\n"+q.Text+"\n"+strings.Join(asked.Options, "\n"))
		irreversible = irreversible || asked.Irreversible
		request.Questions, texts = append(request.Questions, asked), append(texts, q.Text)
	}
	persona, err := ops.Do(ctx, c, assistant.PersonaAsk, request)
	switch {
	case persona.Escalated || err != nil:
		// Without the note, an answer on the screen only leaves the escalation for the owner to dismiss.
		_ = remember(c, func(talk *conversation) { talk.Escalated = append(list.Without(talk.Escalated, texts...), texts...) })
	case persona.Answers != nil:
		return event.answerQuestions(persona.Answers, persona.Note)
	// Without a task there is nothing to flag the choice on.
	case !irreversible && talk.Working && len(ask(ctx, c, views.Briefing, ops.None{}).Claims) > 0:
		return event.deny(spell(turnBack))
	}
	return nil
}

// afterQuestion closes the escalations of the questions that the person has answered on the screen.
func afterQuestion(ctx context.Context, c *ops.Client, event Event) *Answer {
	var response struct {
		Answers map[string]string `json:"answers"`
	}
	if json.Unmarshal(event.Response, &response) != nil {
		return nil
	}
	answered := slices.DeleteFunc(recall(c).Escalated, func(question string) bool { return response.Answers[question] == "" })
	if len(answered) > 0 {
		ask(ctx, c, assistant.AnsweredOnScreen, answered)
		_ = remember(c, func(talk *conversation) { talk.Escalated = list.Without(talk.Escalated, answered...) }) // At worst it is asked once more.
	}
	return nil
}
