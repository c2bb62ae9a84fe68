package spec

import (
	"fmt"
	"reflect"
	"testing"

	"collab/internal/leaf/fault"
)

type sample struct {
	ID     string    `json:"id"               cli:"ID"`
	Reason string    `json:"reason,omitempty" cli:"[REASON...]"`
	Steal  bool      `json:"steal,omitempty"  cli:"--steal" mcp:"-"`
	Limit  *int      `json:"limit,omitempty"  cli:"--limit N" mcp:"20"`
	After  []string  `json:"after,omitempty"  cli:"--after ID"`
	Paths  *[]string `json:"paths,omitempty"  cli:"--path GLOB"`
	Verify string    `json:"-"                cli:"--verify COMMAND"`
}

func sampleOps() []Op {
	return []Op{{Name: "task try", Request: reflect.TypeFor[sample]()}, {Name: "task try --all", Request: reflect.TypeFor[struct{}]()}}
}

func TestOnlyFieldsInJSONAndNotWithheldAreForAgents(t *testing.T) {
	var offered []string
	for _, field := range sampleOps()[0].Fields() {
		if field.ForAgents {
			offered = append(offered, fmt.Sprint(field.Name, field.AgentDefault, " ", field.Required))
		}
	}
	if got, want := fmt.Sprint(offered), "[id true reason false limit20 false after false paths false]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSet(t *testing.T) {
	op := sampleOps()[0]
	for _, test := range []struct {
		field int
		typed []string
		want  *sample
	}{
		{1, []string{"too", "hard"}, &sample{Reason: "too hard"}},
		{2, []string{"true"}, &sample{Steal: true}},
		{2, []string{"maybe"}, nil},
		{3, []string{"0"}, &sample{Limit: new(0)}},
		{3, []string{"many"}, nil},
		{4, []string{"T1, T2", "T3"}, &sample{After: []string{"T1", "T2", "T3"}}},
		{5, []string{"*.{ts,css}", "my docs"}, &sample{Paths: &[]string{"*.{ts,css}", "my docs"}}},
		{5, []string{""}, &sample{Paths: &[]string{}}},
	} {
		request := op.NewRequest()
		err := op.Fields()[test.field].Set(request, test.typed...)
		if test.want == nil && !fault.Is(err, fault.Invalid) || test.want != nil && (err != nil || !reflect.DeepEqual(request, test.want)) {
			t.Errorf("%q gives %+v, %v; want %+v", test.typed, request, err, test.want)
		}
	}
}

func TestRespell(t *testing.T) {
	spell := func(m Mention) string {
		spelled := fmt.Appendf(nil, "<%s %v", m.Op.Name, m.Whole)
		for _, given := range m.Given {
			spelled = fmt.Appendf(spelled, " %s%q", given.Name, given.Words)
		}
		return string(spelled) + ">"
	}
	for hint, want := range map[string]string{
		"Ask a collab user.":                                     "Ask a collab user.",
		"Run `collab task try T1`, then wait.":                   `Run <task try true id["T1"]>, then wait.`,
		"Or: collab task try T1 \"can I?\" now --steal\nSoon":    `Or: <task try true id["T1"] reason["can I?" "now"] steal[]>` + "\nSoon",
		"`collab task try --limit 3` or `collab task try --all`": `<task try true limit["3"]> or <task try --all true>`,
		"`collab task try --force`":                              "<task try false>",
		"`collab daemon stop`":                                   "< false>",
	} {
		if got := Respell(hint, sampleOps(), spell); got != want {
			t.Errorf("%s\n got %s\nwant %s", hint, got, want)
		}
	}
}
