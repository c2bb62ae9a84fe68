package spec

import "testing"

func TestAnAgentGetsToolCallsOrAsksTheUser(t *testing.T) {
	among := sampleOps()
	among[0].Tool = Tool{Name: "tasks", Action: "try"}
	among = append(among, Op{Name: "status", Tool: Tool{Name: "status", Action: "status"}})
	for hint, want := range map[string]string{
		"See `collab status`.":                        "See status().",
		`Or: collab task try T4 'say "hi"' now`:       `Or: tasks(action="try", id="T4", reason="say \"hi\" now")`,
		"`collab task try --limit 3 --after T1,T2`":   `tasks(action="try", limit=3, after=["T1", "T2"])`,
		"Or: collab task try T4 --steal":              "Or: `collab task try T4 --steal` (ask the user to run it)",
		"`collab task try T4 --verify make`":          "`collab task try T4 --verify make` (ask the user to run it)",
		"`collab task try --all`":                     "`collab task try --all` (ask the user to run it)",
		"`collab status --remote up`":                 "`collab status --remote up` (ask the user to run it)",
		"Or: collab task try T4 'use `ls`'":           "Or: tasks(action=\"try\", id=\"T4\", reason=\"use `ls`\")",
		"`collab daemon stop`":                        "`collab daemon stop` (ask the user to run it)",
		"Only a person may (collab task try T4) now.": "Only a person may (collab task try T4) now.",
	} {
		if got := Respell(hint, among, ForAgent); got != want {
			t.Errorf("%s\n got %s\nwant %s", hint, got, want)
		}
	}
}
