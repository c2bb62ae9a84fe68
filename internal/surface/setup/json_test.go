package setup

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func addRule(d *document) { d.add("permissions.allow", "new") }
func removeRule(d *document) {
	d.remove("permissions.allow", func(e entry) bool { return e.value.Str == "new" })
}

func TestMergingKeepsTheLayoutAndUndoRestoresIt(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"no file": {"", "{\n  \"permissions\": {\n    \"allow\": [\n      \"new\"\n    ]\n  }\n}\n"},
		"tabs and CRLF": {
			"{\r\n\t\"a\": 1\r\n}\r\n",
			"{\r\n\t\"a\": 1,\r\n\t\"permissions\": {\r\n\t\t\"allow\": [\r\n\t\t\t\"new\"\r\n\t\t]\r\n\t}\r\n}\r\n",
		},
		"one line":       {`{"permissions":{"allow":["a"]},"n":1e3}`, `{"permissions":{"allow":["a", "new"]},"n":1e3}`},
		"leading blanks": {"\n\n {\"permissions\":{\"allow\":[\"a\"]}}", "\n\n {\"permissions\":{\"allow\":[\"a\", \"new\"]}}"},
		"trailing comma": {"{\"permissions\": {\"allow\": [\n  \"a\",\n]}}", "{\"permissions\": {\"allow\": [\n  \"a\",\n  \"new\",\n]}}"},
		"comments": {
			"// mine\n{\"permissions\": {\"allow\": [\n  \"a\" // why, ]\n]}}",
			"// mine\n{\"permissions\": {\"allow\": [\n  \"new\",\n  \"a\" // why, ]\n]}}",
		},
		"a repeated key": {
			`{"permissions":{"allow":["a"]},"permissions":{"allow":["b"]}}`,
			`{"permissions":{"allow":["a"]},"permissions":{"allow":["b", "new"]}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, step := range []struct {
				change   func(*document)
				from, to string
			}{{addRule, c.before, c.after}, {addRule, c.after, c.after}, {removeRule, c.after, c.before}, {removeRule, c.before, c.before}} {
				if got, err := editJSON(step.change)(step.from); got != step.to || err != nil {
					t.Fatalf("%q became %q, %v; want %q", step.from, got, err, step.to)
				}
			}
		})
	}
}

func TestWhatCannotBeMergedIsNamed(t *testing.T) {
	for settings, want := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":        "line 3",
		`[]`:                            "JSON object",
		`null`:                          "JSON object",
		`{"permissions":"all"}`:         `"permissions" should be written in {}`,
		`{"permissions":{"allow":"a"}}`: `"permissions.allow" should be written in []`,
	} {
		if _, err := editJSON(addRule)(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}

func TestAnyLayoutKeepsItsEntriesAndComments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		gap := func() string {
			return rapid.SampledFrom([]string{"", " ", "\n  ", "\r\n\t", " /* kept, } */ ", " // kept, ]\n"}).Draw(t, "gap")
		}
		items := rapid.SliceOfN(rapid.SampledFrom([]string{`"a"`, `"new"`, `"//,"`}), 0, 4).Draw(t, "items")
		settings, others := "{"+gap()+`"permissions":`+gap()+`{"deny":[],"allow":[`+gap(), 0
		for i, item := range items {
			settings += item + gap()
			if i < len(items)-1 || rapid.Bool().Draw(t, "trailing comma") {
				settings += "," + gap()
			}
			if item != `"new"` {
				others++
			}
		}
		settings += "]" + gap() + "}" + gap() + "}"

		added, err := editJSON(addRule)(settings)
		if err != nil || !strings.Contains(parseDocument(added).get("permissions.allow").Raw, `"new"`) {
			t.Fatalf("adding to %q gave %q, %v", settings, added, err)
		}
		removed, err := editJSON(removeRule)(added)
		left := parseDocument(removed).get("permissions.allow").Array()
		if err != nil || len(left) != others || strings.Count(removed, "kept") != strings.Count(settings, "kept") {
			t.Fatalf("removing from %q gave %q, %v", added, removed, err)
		}
	})
}
