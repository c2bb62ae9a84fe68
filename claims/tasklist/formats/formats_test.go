package formats_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"collab/claims/tasklist"
	"collab/claims/tasklist/formats"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

func parse(input string) ([]tasklist.Item, []int, error) {
	result, err := formats.Parse(input, tasklist.Options{})
	return result.Items, result.IgnoredLines, err
}

// show writes items as "id=title{details}", joined by " | ".
func show(items []tasklist.Item) string {
	var shown []string
	for _, item := range items {
		parts := []string{strings.TrimPrefix(item.ID+"="+item.Title, "=")}
		for _, detail := range []struct {
			name  string
			value any
		}{{"in", item.Category}, {"body", item.Body}, {"type", item.Type}, {"priority", item.Priority}, {"after", item.After}, {"paths", item.Paths}, {"labels", item.Labels}, {"for", item.For}, {"is", item.Status}} {
			if list, ok := detail.value.([]string); ok {
				detail.value = strings.Join(list, "+")
			}
			if !reflect.ValueOf(detail.value).IsZero() {
				parts = append(parts, fmt.Sprintf("{%s %v}", detail.name, detail.value))
			}
		}
		shown = append(shown, strings.Join(parts, ""))
	}
	return strings.Join(shown, " | ")
}

var lists = []struct{ name, input, want string }{
	{"plain lines", "Build it\nShip it\n", "Build it | Ship it"},
	{"plain with gaps", "Build it\n\nShip it\n\nSell it", "Build it | Ship it | Sell it"},
	{"plain with a title", "Hackathon tasks\n\nBuild it\nShip it", "Build it | Ship it"},
	{"plain with labels", "Backend:\nAPI\nWeb:\nPage", "API{in Backend} | Page{in Web}"},
	{"bullets", "- a\n* b\n+ c\n• d\n– e\n-f\n•\tg\n-\u00a0h\n-\n", "a | b | c | d | e | f | g | h"},
	{"numbers", "1. a\n2) b\n(3) c\n4.Do it\nb. e\n10 - f\niv. g", "a | b | c | Do it | e | f | g"},
	{"not markers", "3.5 GB upload\n--force option\n*really* fast\n-1 is returned", "3.5 GB upload | --force option | *really* fast | -1 is returned"},
	{"checkboxes", "- [ ] a\n- [x] b\n[X] c\n[] d\n☐ e\n✅ f\n- ~~g~~\n- [x](http://x.test) link", "a | b{is done} | c{is done} | d | e | f{is done} | g{is done} | [x](http://x.test) link"},
	{"Windows", "\ufeff# Plan\r\n\r\n- a\r\n  more\r\n- b\r\n", "a{body more} | b"},
	{"titles as typed", "- Fix #12: `a_b` *now* <b> & \\d (soon)\n- yes\n- Note: this", "Fix #12: `a_b` *now* <b> & \\d (soon) | yes | Note: this"},
	{"headings", "# Plan\nSome words.\n\n## Backend ##\n- a\n\nWeb\n---\n- b\n\n**Ops**\n- c\n## Done\n- d", "a{in Backend} | b{in Web} | c{in Ops} | d{is done}"},
	{"top headings", "# Backend\n- a\n# Web\n- b", "a{in Backend} | b{in Web}"},
	{"front matter and comments", "---\ntitle: Plan\ntags:\n  - x\n---\n<!--\n- hidden\n-->\n- a\n***\n- b", "a | b"},
	{"ids", "- PROJ-42: a\n- [PROJ-43] b\n- **T3**: c\n- **T4:** d\n- ab-5 - e\n- UTF-8 support\n- **T6: f**", "PROJ-42=a | PROJ-43=b | T3=c | T4=d | ab-5=e | UTF-8 support | T6=f"},
	{"dependencies", "- a (after T1, T2, and T3)\n- b (Depends on: T1 and T2).\n- c (afterwards)", "a{after T1+T2+T3} | b{after T1+T2} | c (afterwards)"},
	{"dependencies by title", "- Read, write and test (v2)\n- b (after Read, write and test (v2))\n- c (after \"x, y\", b)", "Read, write and test (v2) | b{after Read, write and test (v2)} | c{after x, y+b}"},
	{"dependencies by number", "1. a\n2. P-1: b\n3. c (after 1, #2)", "a | P-1=b | c{after a+P-1}"},
	{"nesting", "- a\n\t- b\n\t\t- c\n\t- d (after a)\n - e", "a{after b} | b{after c} | c | d{after a} | e"},
	{"an indented list", "    - a\n    - b", "a | b"},
	{"nested labels", "- Backend:\n  - a\n- b", "a{in Backend} | b"},
	{"notes under a checkbox", "- [ ] a\n  - note\n  - [ ] b", "a{body - note}{after b} | b"},
	{"code in a body", "- a\n  Run:\n\n  ```\n  - title: x\n    # no\n  ```\n- b", "a{body Run:\n\n```\n- title: x\n  # no\n```} | b"},
	{"repeated titles", "## A\n- Tests\n- tests\n## B\n- Tests", "Tests{in A} | Tests (B){in B}"},
	{"repeated subtasks", "- a\n  - Tests\n- b\n  - Tests", "a{after Tests} | Tests | b{after Tests (b)} | Tests (b)"},
	{"Markdown table", "# Plan\n\n| # | Task | Depends on | Owner |\n|--|:--|--|--|\n| 1 | a \\| b | - | x |\n| 2 | c | 1 | |", "a | b{for x} | c{after a | b}"},
	{"CSV", "Our plan;;\n\nID;Title;Priority\nP-1;\"a; b\";High\n;;\n", "P-1=a; b{priority 1}"},
	{"YAML", "# ours\nname: Sprint\ntasks:\n- id: T1\n  title: Fix bug #12\n  type: Research\n  priority: 3\n  files: src/{a,b}/**, x.go\n- title: no\n  depends_on: [T1]\n  description: |\n    - one\n  done: yes\n- Third (after T1)",
		"T1=Fix bug #12{type research}{priority 3}{paths src/{a,b}/**+x.go} | no{body - one}{after T1}{is done} | Third{after T1}"},
	{"YAML strings", "tasks:\n  - \"a: b\"\n  - c #4", "a: b | c #4"},
	{"YAML flow mappings", "- {id: T1, title: a}\n- {id: T2, title: b}", "T1=a | T2=b"},
	{"YAML flow", "tasks: [a, b]", "a | b"},
	{"YAML by id and category", "web:\n  - title: a\nT2:\n  title: b\nT3: c", "a{in web} | T2=b | T3=c"},
	{"YAML merges", "base: &b {priority: 2, category: x}\ntasks:\n- <<: *b\n  title: a\n  category: y", "a{in y}{priority 2}"},
	{"YAML documents", "---\ntitle: a\n---\ntitle: b\n", "a | b"},
	{"YAML subtasks", "- Title: a\n  Body: x\n  subtasks: [b]", "a{body x}{after b} | b"},
	{"gh", `[{"body":"x\r\ny \ud83d\ude00\/","id":"I_kw","number":12,"title":"Crash (after upgrade)","labels":[{"name":"bug"}]},{"number":13,"id":"I_x","title":"b","body":null,"state":"CLOSED"}]`,
		"GH-12=Crash (after upgrade){body x\ny 😀/}{labels bug} | GH-13=b{is done}"},
	{"pasted from a chat", "\n```json\n// ours\n[\"a\"]\n```\n", "a"},
	{"pasted from a page or terminal", "\x1b[32m- a\u00a0(after\u00a0T1)\x1b[0m\n- b", "a{after T1} | b"},
	{"wrapped titles", "- Warn the harbour master when two boats have booked the\n  same mooring.\n- Short\n  Its description", "Warn the harbour master when two boats have booked the same mooring. | Short{body Its description}"},
	{"a sentence that goes on", "- Write a nightly job that:\n  - Frees moorings", "Write a nightly job{body - Frees moorings}"},
	{"notes beside checkboxes", "## Legend\n- [x] means done\n## Work\n- [ ] a\n\n## Notes\n- Commit often\n\n| Task | Who |\n|-|-|\n| a | Ana |", "a{in Work}"},
	{"notes beside ids", "- P-1: a\n- b\n## Summary\n- Two tasks", "P-1=a | b"},
	{"children wait with their parent", "- P-1: a\n- P-2: b (after P-1)\n  - [ ] c\n    - [ ] d", "P-1=a | P-2=b{after P-1+c} | c{after P-1+d} | d{after P-1}"},
	{"cancelled", "## To do\n- a (won't do)\n  - b\n- ~~c~~ duplicate\n## Cancelled\n- [ ] d", "a{after b}{is cancelled} | b{is cancelled} | c duplicate{is cancelled} | d{is cancelled}"},
	{"headings with ids", "## P-1: a\nStatus: Done\n## P-2: b\n- **Depends on**: P-1 (its types)\n### Acceptance criteria\n- [ ] works",
		"P-1=a{body Status: Done}{is done} | P-2=b{body - **Depends on**: P-1 (its types)\n### Acceptance criteria\n- [ ] works}{after P-1}"},
	{"numbers after boxes", "- [ ] 1. a\n- [ ] 2. b (depends on 1) —\n- [ ] T9. c (depends on 2) at last", "a | b{after a} | T9=c (depends on 2) at last{after b}"},
	{"remarks under a bullet", "- Drop the old map\n  - It is slow\n  - Pick another", "Drop the old map{body - It is slow}{after Pick another} | Pick another"},
	{"ranges", "- T1: a\n- T2: b\n- T3: c\n- d (after T1-T3)", "T1=a | T2=b | T3=c | d{after T1+T2+T3}"},
	{"commas in plain lines", "Buy rope, paint\nCall Ana, then Ben", "Buy rope, paint | Call Ana, then Ben"},
	{"whole numbers with a point", `[{"id":1.0,"title":"a"},{"title":"b","after":[1.0]}]`, "1=a | b{after 1}"},
	{"JSON lines", "{\"title\":\"a\"}\n{\"title\":\"b\"}\n", "a | b"},
	{"JSON strings", `["a", "P-1: b"]`, "a | P-1=b"},
	{"JSON with a trailing comma", `{"tasks": [{"title": "a"},]}`, "a"},
}

func TestParse(t *testing.T) {
	for _, list := range lists {
		t.Run(list.name, func(t *testing.T) {
			items, _, err := parse(list.input)
			if got := show(items); err != nil || got != list.want {
				t.Errorf("got  %q, %v\nwant %q", got, err, list.want)
			}
		})
	}
}

func TestItemsKnowTheirLines(t *testing.T) {
	for _, input := range []string{"# Plan\r\n\r\n- a", "---\nx: y\n---\n- a", "[\n\n{\"title\":\"a\"}]", "tasks:\n\n- title: a", "id,title\n\n1,a"} {
		want := 1 + strings.Count(input, "\n")
		if items, _, err := parse(input); err != nil || items[0].Line != want {
			t.Errorf("%q: got %+v, %v; want line %d", input, items, err, want)
		}
	}
}

func TestLinesThatAreLeftOutAreReported(t *testing.T) {
	items, ignored, err := parse("Buy it\nMake it\n\n## Web\nThese are next.\n- a\n  more\n\nOps:\n- b\n\nSell it")
	if got := show(items); err != nil || got != "a{in Web}{body more} | b{in Ops}" || !reflect.DeepEqual(ignored, []int{1, 2, 5, 12}) {
		t.Errorf("got %q, ignoring lines %v: %v", got, ignored, err)
	}
}

func TestRefusals(t *testing.T) {
	bomb := []string{"- title: a", "  x0: &a0 [x, x, x, x, x, x, x, x, x]"}
	for i := 1; i < 30; i++ {
		bomb = append(bomb, fmt.Sprintf("  x%d: &a%d [%s]", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9)))
	}
	for _, refusal := range []struct {
		input string
		code  fault.Code
		says  string
	}{
		{"", fault.Invalid, "no tasks"},
		{"[]", fault.Invalid, "no tasks"},
		{"# Plan\n", fault.Invalid, "no tasks"},
		{"- a\nb\n- c", fault.Invalid, `Line 2: "b" has no bullet`},
		{"Buy it\nMake it\n- Book it", fault.Invalid, `Line 2: "Make it" has no bullet`},
		{"## To do\nplain\n- bullet", fault.Invalid, `Line 2: "plain" has no bullet`},
		{"Rocket\n\na\nb", fault.Invalid, "Line 1: \"Rocket\" could be the list's title"},
		{"Was;Wer\nBauen;Ana", fault.Invalid, `titles: "Was", "Wer"`},
		{"Was,Wer\nBauen,Ana\nTesten,Ben", fault.Invalid, `titles: "Was", "Wer"`},
		{"| Was | Wer |\n|-|-|\n| Bauen | Ana |", fault.Invalid, `titles: "Was", "Wer"`},
		{"Key,Kind,State\nA-1,Task,Done\nA-2,Bug,Open", fault.Invalid, `titles: "Key", "Kind"`},
		{"Task,Priority\na,1\nb,3", fault.Invalid, "whether priority 1 or 3"},
		{"Task,Status\na,erledigt", fault.Invalid, `"erledigt" is not a known state`},
		{"- T1: a (after T2)\n- T2: b (after T1)", fault.Invalid, "cycle: T1 after T2 after T1"},
		{"id,title,parent\nA-1,a,A-2\nA-2,b,A-1", fault.Invalid, "its own parent"},
		{"- T1: a\n- t1: b", fault.Invalid, "Line 2: \"t1\" is also on line 1"},
		{"1. a\n1. b\n1. c (after 1)", fault.Invalid, "Line 3:"},
		{"- a\n```\n- b\n- c", fault.Invalid, "Line 2: this code fence is never closed"},
		{"- a\n<!-- x\n- b", fault.Invalid, "Line 2: this comment is never closed"},
		{"- title: a\n- id: T2", fault.Invalid, "Line 2: this task has no title"},
		{"- title: a\n- b: c", fault.Invalid, "Line 2: this task has no title"},
		{"- title: a\n  title: b", fault.Invalid, "Line 2: this task has \"title\" twice"},
		{"- title: a\n  priority: soon", fault.Invalid, "not a priority"},
		{"- title: a\n- title: b: c", fault.Invalid, "line 2"},
		{"[{\"title\":\"a\"},\n{\"title\":\"b", fault.Invalid, "Line 2: the list is not valid JSON"},
		{"id,title\n1,a,b", fault.Invalid, "Line 2: the row has more cells"},
		{"- title: a\n  body: " + strings.Repeat("b", text.MaxText+1), fault.TooLarge, "Line 1: the description"},
		{strings.Join(bomb, "\n"), fault.Invalid, "aliases"},
		{"- &a\n  title: a\n  subtasks: [*a]", fault.Invalid, "aliases"},
		{strings.Repeat("- a\n", tasklist.MaxItems+1), fault.TooLarge, "50000 tasks"},
		{strings.Repeat("\n", 2_000_000), fault.TooLarge, "lines"},
		{strings.Repeat("a", text.MaxImport+1), fault.TooLarge, "8 MiB"},
	} {
		_, _, err := parse(refusal.input)
		if !fault.Is(err, refusal.code) || !strings.Contains(err.Error(), refusal.says) || fault.From(err).Hint == "" {
			t.Errorf("%.40q: got %v, want %s with %q and a hint", refusal.input, err, refusal.code, refusal.says)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, list := range lists {
		f.Add(list.input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		items, _, err := parse(input)
		if err != nil {
			if !fault.Is(err, fault.Invalid, fault.TooLarge) {
				t.Fatalf("unexplained error: %v", err)
			}
			return
		}
		for _, item := range items {
			if strings.TrimSpace(item.Title) == "" || item.Line < 1 {
				t.Fatalf("bad item %+v", item)
			}
		}
		if strings.Contains(input, "\r") {
			return
		}
		windows, _, err := parse(strings.ReplaceAll(input, "\n", "\r\n"))
		if err != nil || !reflect.DeepEqual(windows, items) {
			t.Fatalf("with CRLF: %+v, %v; with LF: %+v", windows, err, items)
		}
	})
}

// BenchmarkParse shows that the time for each byte is the same at both sizes.
func BenchmarkParse(b *testing.B) {
	for _, form := range []struct{ name, item string }{
		{"markdown", "- [ ] P-%[1]d: Task %[1]d (after T1)\n  Some words about it.\n"},
		{"plain", "Task %d\n"},
		{"spec-kit", "- [ ] T%05[1]d Task %[1]d in src/a.go\n"},
		{"beads", `{"id":"a-%d","title":"Task","status":"open","issue_type":"task"}`},
		{"fences", "- Task %d\n  ```\n  x\n  ```\n"},
		{"yaml", "- title: Task %d\n  after: [T1]\n"},
		{"json", `{"number":%d,"title":"Task","body":"Some words about it."}`},
	} {
		for _, count := range []int{5_000, tasklist.MaxItems} {
			var input strings.Builder
			for i := range count {
				fmt.Fprintf(&input, form.item, i)
			}
			b.Run(fmt.Sprintf("%s/%d", form.name, count), func(b *testing.B) {
				b.SetBytes(int64(input.Len()))
				for b.Loop() {
					if items, _, err := parse(input.String()); len(items) != count {
						b.Fatal(len(items), err)
					}
				}
			})
		}
	}
}
