package mcp

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/table"
)

// A new field is for agents unless its tag says otherwise. Before you add one here, make sure that
// it cannot run a command, read a file, steal a claim or confirm a push.
const agentsMaySet = `
status: status(limit=20)
show: task(id) brief() tasks(labels?, for?, search?, states?, limit=100) report() inbox(limit?, skip?) thread(id) ideas(pending?) flags(open?, task?) conflicts() reservations()
wait: wait(timeout=50s, limit?) sync(limit?)
join: join(as?, role?, model?)
add_task: add_task(title, id?, body?, after?, type?, priority?, category?, paths?, labels?, for?)
edit_task: edit(id, title?, body?, after?, type?, priority?, category?, paths?, labels?, for?) depend(id, after, remove?) label(id, labels, remove?) split(id, titles, in_order?) cancel(ids, note?) reopen(id)
claim: claim(id?, labels?, for?, search?) work(id?, labels?, for?, search?)
reserve: reserve(globs, task?) release(globs?, all?)
land: land(message?, review?, id?, from?) checkpoint(note?, id?, from?)
flag: add(task, decision, why?, alternatives?) ack(ids)
override: override(id, decision, why?, replace?)
finish: done(id, note?, result?) release(id, note?) fail(id, note) handoff(id, note?, to)
message: send(to, text, room?) note(id, text) ask(to, text, room?) answer(id, text, withdraw?) ack(ids) activity(note, state?, eta?, blocked_on?)
brainstorm: add(text) consolidate(plan?, dry_run?) begin() cancel()
`

func TestExactlyWhatAgentsCanSet(t *testing.T) {
	var lines []string
	for _, offered := range tools() {
		lines = append(lines, offered.name+": "+strings.Join(list.Map(offered.actions, action.signature), " "))
	}
	if got := strings.Join(lines, "\n"); got != strings.TrimSpace(agentsMaySet) {
		t.Errorf("agents can set:\n%s", got)
	}
}

func TestEveryOperationThatNamesAToolIsOffered(t *testing.T) {
	for _, op := range table.Specs() {
		if op.Tool.Name != "" && !slices.ContainsFunc(tools(), func(offered tool) bool { return offered.name == op.Tool.Name }) {
			t.Errorf("%s names the unknown tool %s", op.Name, op.Tool.Name)
		}
	}
	for _, offered := range tools() {
		properties := map[string]string{"action": "the tool's own", "page": "the tool's own"}
		for i, a := range offered.actions {
			// A hint leaves out an action that has its tool's name.
			if len(a.ops) == 0 || i > 0 && a.name == offered.name {
				t.Errorf("%s has the wrong default action", offered.name)
			}
			for _, field := range a.fields() {
				if known := properties[field.Name]; known != "" && known != field.Wanted() {
					t.Errorf("%s takes %s as %s and as %s", offered.name, field.Name, known, field.Wanted())
				}
				properties[field.Name] = field.Wanted()
			}
		}
	}
}

func TestTheManualListsTheTools(t *testing.T) {
	var rows strings.Builder
	for _, offered := range tools() {
		actions, readOnly := "", ""
		if len(offered.actions) > 1 {
			actions = strings.Join(list.Map(offered.actions, func(a action) string { return "`" + a.name + "`" }), ", ") + " "
		}
		if offered.describe().Annotations.ReadOnlyHint {
			readOnly = "yes "
		}
		fmt.Fprintf(&rows, "| `%s` | %s| %s|\n", offered.name, actions, readOnly)
	}
	want := "| Tool | Actions | Read-only |\n|---|---|---|\n" + rows.String()
	manual, err := os.ReadFile("../../../docs/mcp.md")
	if !strings.Contains(strings.ReplaceAll(string(manual), "\r\n", "\n"), want+"\n") {
		t.Errorf("docs/mcp.md (%v) lacks this table:\n%s", err, want)
	}
}

func TestArgumentsChooseAnOperationAndFillItsRequest(t *testing.T) {
	for _, test := range []struct{ tool, arguments, want string }{
		{"claim", `null`, `next {}`},
		{"claim", `{"id":"","action":null}`, `next {}`},
		{"claim", `{"id":4}`, `claim {"id":"4"}`},
		{"claim", `{"id":"T4","steal":true}`, `This action takes no "steal".`},
		{"claim", `{"ID":"T4"}`, `This action takes no "ID".`},
		{"claim", `{"page":2}`, `This action takes no "page".`},
		{"show", `{"action":"Tasks"}`, `task list {"limit":100}`},
		{"show", `{"action":"tasks","limit":3,"page":2}`, `task list {"limit":3}`},
		{"show", `{"action":"tasks","page":-1}`, `"page" is not a page's number.`},
		{"show", `{}`, `This action needs "id".`},
		{"add_task", `{"title":"x","after":[1,"T2"]}`, `task add {"title":"x","after":["1","T2"]}`},
		{"add_task", `{"title":"x","after":"T2"}`, `"after" has a value of the wrong type.`},
		{"message", `{"action":"activity","note":"x","eta":5}`, `"eta" needs a unit.`},
		{"status", `[]`, `The arguments are not an object.`},
	} {
		asked, err := list.Find(tools(), func(offered tool) bool { return offered.name == test.tool }).read(json.RawMessage(test.arguments))
		got := fmt.Sprint(err)
		if !fault.Is(err, fault.Invalid) {
			request, _ := json.Marshal(asked.request)
			got = asked.op.Spec().Name + " " + string(request)
		}
		if got != test.want {
			t.Errorf("%s %s: got %s, want %s", test.tool, test.arguments, got, test.want)
		}
	}
}
