package formats_test

import (
	"strings"
	"testing"

	"collab/claims/tasklist"
	"collab/claims/tasklist/formats"
)

func TestTypedListsSayWhatTheyCannotRead(t *testing.T) {
	for _, list := range []struct {
		name, input string
		states      []string
		want, says  string
	}{
		{
			name: "priority headings", input: "## High Priority 🔴\n### Web\n- [ ] a\n- [ ] b\n  Priority: critical\n## Priority: low\n- [ ] c\n## High priority queue\n- [ ] d",
			want: "a{in Web}{priority 1} | b{in Web}{body Priority: critical}{priority 2} | c{in Priority: low}{priority -1} | d{in High priority queue}",
		},
		{
			name: "a blocker that is no task", input: "- [ ] a\n  - Blocked by: the lawyers\n- [ ] b\n  - Depends on: None\n- [ ] c\n  - Depends on: a",
			want: "a{body - Blocked by: the lawyers} | b{body - Depends on: None} | c{body - Depends on: a}{after a}",
			says: `line 1's dependency "the lawyers", which is not in the list`,
		},
		{
			name: "short titles that break off", input: "- Fix the\n  map\n- Log in with\n  Google\n- Bills,\n  fees\n- Ship\n  (after Fix the map)\n- Sell (to the\n  Navy)",
			want: "Fix the map | Log in with Google | Bills, fees | Ship{after Fix the map} | Sell (to the Navy)",
		},
		{
			name: "a label under a title that seems to break off", input: "- a\n- Say who it is from\n  Depends on: a\n- Add support for\n  two cases: b",
			want: "a | Say who it is from{body Depends on: a}{after a} | Add support for two cases: b",
		},
		{
			name: "the rest of a title, or a description", input: "- Fix login\n  page\n- Try\n  Google Maps\n- Who to talk to\n  Ana knows.\n- Bills\n  due by: May\n- Fees\n\n  by night",
			want: "Fix login{body page} | Try{body Google Maps} | Who to talk to{body Ana knows.} | Bills{body due by: May} | Fees{body by night}",
			says: "These lines are read as descriptions: 2, 4, 8. If one is the rest of a title, put that title on one line.",
		},
		{name: "a box with two meanings", input: "- [-] a\n- [/] b", want: "a | b", says: "Tasks marked [-] are read as open. If they are cancelled, give --state '[-]=cancelled'."},
		{name: "its meaning given", input: "- [-] a\n- [ ] b", states: []string{"[-]=cancelled"}, want: "a{is cancelled} | b"},
	} {
		t.Run(list.name, func(t *testing.T) {
			options, err := tasklist.NewOptions("", nil, list.states)
			if err != nil {
				t.Fatal(err)
			}
			result, err := formats.Parse(list.input, options)
			if got := show(result.Items); err != nil || got != list.want {
				t.Errorf("got  %q, %v\nwant %q", got, err, list.want)
			}
			if says := strings.Join(append(result.Ignored, result.Remarks...), "\n"); says != list.says {
				t.Errorf("it says %q, want %q", says, list.says)
			}
		})
	}
}
