package formats_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"collab/claims"
	"collab/claims/tasklist"
	"collab/claims/tasklist/formats"
	"collab/gitstate/tree"
	"collab/internal/leaf/text"
)

// In tools.txtar each file is followed by what it gives: the format, a task a line, and what was left out.
func TestEachToolIsReadByItsOwnRules(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/tools.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(archive.Files); i += 2 {
		file, want := archive.Files[i], string(archive.Files[i+1].Data)
		result, err := formats.Parse(string(file.Data), tasklist.Options{})
		lines := []string{result.Format}
		for _, item := range result.Items {
			lines = append(lines, strings.ReplaceAll(show([]tasklist.Item{item}), "\n", `\n`))
		}
		for _, ignored := range result.Ignored {
			lines = append(lines, "without "+ignored)
		}
		if got := strings.Join(lines, "\n") + "\n"; err != nil || got != want {
			t.Errorf("%s: %v; got\n%swant\n%s", file.Name, err, got, want)
		}
	}
}

func TestOptionsSettleWhatASheetDoesNotSay(t *testing.T) {
	const sheet = "Was;Name;Rang;Stand\nBauen;Ana;1;erledigt\nTesten;Ben;3;offen\n"
	for urgent, want := range map[string]string{
		"low":  "Bauen{priority 1}{for ana}{is done} | Testen{priority -1}{for ben}",
		"high": "Bauen{priority 1}{for ana}{is done} | Testen{priority 3}{for ben}",
	} {
		options, err := tasklist.NewOptions(urgent, []string{"title=Was", "for=Name", "priority=rang", "status=Stand"}, []string{"Erledigt=done", "offen=open"})
		if err != nil {
			t.Fatal(err)
		}
		if result, err := formats.Parse(sheet, options); err != nil || show(result.Items) != want {
			t.Errorf("%s: got %q, %v", urgent, show(result.Items), err)
		}
	}
}

func TestATableWithoutAHeaderKeepsItsFirstRow(t *testing.T) {
	options, _ := tasklist.NewOptions("", []string{"title=2"}, nil)
	if result, err := formats.Parse("1\tBuild, then test\n2\tShip\n", options); err != nil || show(result.Items) != "Build, then test | Ship" {
		t.Errorf("got %q, %v", show(result.Items), err)
	}
}

func TestPhasesCannotMultiplyDependenciesWithoutBound(t *testing.T) {
	phase := func(name string) string {
		var lines strings.Builder
		lines.WriteString("## Phase " + name + "\n")
		for i := range 1000 {
			fmt.Fprintf(&lines, "- [ ] T%s%03d [P] a\n", name, i)
		}
		return lines.String()
	}
	if _, _, err := parse(phase("1") + phase("2")); err == nil || !strings.Contains(err.Error(), "500000 dependencies") {
		t.Errorf("got %v", err)
	}
}

func TestAnExportReadsBackAsItWas(t *testing.T) {
	parts := []string{"a", " ", "\n", "\r", "\t", ", ", `"`, "[", "- [ ] ", "> ", "```", "<!--", " (after T1)", "T2: ", "\x1b", "\x7f", "\u202e", "\u00a0", `\`, "é"}
	words := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 5).Draw(t, "parts"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		item := tasklist.Item{
			ID: "P-1", Title: words.Draw(t, "title"), Body: words.Draw(t, "body"), Category: words.Draw(t, "category"), Result: words.Draw(t, "result"),
			Paths: rapid.SliceOfN(words, 1, 2).Draw(t, "paths"), Labels: []string{"api"}, After: []string{"T1"}, For: "ana/api", Type: "research",
			Priority: rapid.IntRange(-2, 2).Draw(t, "priority"), Status: rapid.SampledFrom([]claims.State{"", claims.Done, claims.Cancelled, claims.Failed}).Draw(t, "status"),
			Notes: []claims.Note{{By: "ben", At: time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC), Text: tree.Text(words.Draw(t, "note"))}},
		}
		export := formats.NewExport([]tasklist.Item{{ID: "T1", Title: "First"}, item})
		encoded, _ := json.MarshalIndent(export, "", " ")
		for _, written := range []string{text.Terminal(export.Markdown()), string(encoded)} {
			items, _, err := parse(written)
			for i := range items {
				items[i].Line = 0
			}
			if err != nil || !reflect.DeepEqual(items, export.Tasks) {
				t.Fatalf("%s\ngave %+v, %v", written, items, err)
			}
		}
	})
}
