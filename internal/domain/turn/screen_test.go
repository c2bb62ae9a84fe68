package turn_test

import (
	"slices"
	"strings"
	"testing"

	"collab/internal/domain/turn"
	"collab/internal/leaf/fault"
)

func TestWhichQuestionsOnTheScreenReachAPerson(t *testing.T) {
	type asked = []turn.ScreenQuestion
	plain := turn.ScreenQuestion{Text: "Tabs or spaces?", Options: []string{"Tabs: as gofmt does", "Spaces"}}
	for name, c := range map[string]struct {
		questions asked
		// why is empty if the persona may answer.
		why fault.Code
	}{
		"a matter of taste":          {asked{plain}, ""},
		"as many as a turn answers":  {slices.Repeat(asked{plain}, turn.MaxEvents), ""},
		"one more than that":         {slices.Repeat(asked{plain}, turn.MaxEvents+1), fault.TooLarge},
		"too long":                   {asked{{Text: strings.Repeat("why ", turn.MaxEventText)}}, fault.TooLarge},
		"destructive":                {asked{{Text: "Drop the production database?"}}, fault.Blocked},
		"a destructive option":       {asked{{Text: "What next?", Options: []string{"Wait", "Push: force-push to main"}}}, fault.Blocked},
		"left to the person before":  {asked{{Text: plain.Text, Irreversible: true}}, fault.Blocked},
		"together with one that has": {asked{plain, {Text: "Drop the production database?"}}, fault.Blocked},
		"holding a secret":           {asked{{Text: "Use ghp_" + strings.Repeat("a", 36) + "?"}}, fault.Secret},
		"empty":                      {asked{{Text: " "}}, fault.Invalid},
	} {
		events, err := turn.ForPersona(c.questions)
		if c.why == "" && (err != nil || len(events) != len(c.questions)) || c.why != "" && (!fault.Is(err, c.why) || len(events) > 0) {
			t.Errorf("%s: got %d events and %v, want %q", name, len(events), err, c.why)
		}
	}
}
