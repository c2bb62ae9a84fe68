package live

import (
	"reflect"
	"strings"
	"testing"

	"collab/claims"
	"collab/internal/feature/tasks"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/words"
)

func TestAFormFillsItsOperationsRequest(t *testing.T) {
	_, got, err := Request{Op: "task add", Values: map[string]string{"title": "Log in", "after": "T4, T7", "priority": "2"}}.build()
	want := &tasks.AddRequest{Title: "Log in", Fields: tasks.Fields{After: &[]string{"T4", "T7"}, Priority: new(2)}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("request = %+v, %v", got, err)
	}
}

func TestAViewReachesOnlyActionsAndTheirInputs(t *testing.T) {
	for says, request := range map[string]Request{
		`"end" is not something`:      {Op: "end"},
		`"" is not something`:         {},
		`Claim has no field "steal"`:  {Op: "claim", ID: "T1", Values: map[string]string{"steal": "true"}},
		`Claim has no field "id"`:     {Op: "claim", ID: "T1", Values: map[string]string{"id": "T2"}},
		`Priority cannot be "urgent"`: {Op: "task add", Values: map[string]string{"title": "x", "priority": "urgent"}},
	} {
		if _, _, err := request.build(); !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), says) {
			t.Errorf("%+v: %v, want %s", request, err, says)
		}
	}
}

func TestATitleThatNamesACommandStaysAsTyped(t *testing.T) {
	const title = "Mend `collab claim T4`"
	p := &words.Printer{Spell: respell}
	tasks.Note.Say(p, claims.Summary{ID: "T1", Title: title})
	p.Line("Then use `collab claim %s`.", "T1")
	if got := p.String(); !strings.Contains(got, title) || !strings.Contains(got, "“Claim” on T1") {
		t.Error(got)
	}
}

func TestAHintNamesTheActionWhereThereIsOne(t *testing.T) {
	for hint, want := range map[string]string{
		"Use `collab claim T4`.":           "Use “Claim” on T4.",
		"Use `collab task note ID TEXT`.":  "Use “Note”.",
		"Add one: collab task add TITLE":   "Add one: “Add a task”",
		"Use `collab claim T4 --steal`.":   "Use collab claim T4 --steal.",
		"Run `collab doctor` to find out.": "Run collab doctor to find out.",
	} {
		if got := respell(hint); got != want {
			t.Errorf("%q became %q, want %q", hint, got, want)
		}
	}
}
