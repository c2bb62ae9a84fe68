package brainstorm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"collab/brainstorm"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

var noon = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// committed is a state with these inputs, given as handle and content in turn.
func committed(inputs ...string) *tree.Tx {
	tx := tree.NewTx()
	for input := range slices.Chunk(inputs, 2) {
		tx.Put(brainstorm.InputPath(input[0]), []byte(input[1]))
	}
	return tx
}

// ideasIn reads notes that are on the branch without a mark, as the first release stored them.
func ideasIn(notes string) []brainstorm.Idea {
	return brainstorm.Load(&committed("ana", notes).View).Ideas
}

func ideasAdded(notes string) []brainstorm.Idea {
	ideas, _ := brainstorm.Preview("ana", notes) // It fails if there are none.
	return ideas
}

func outline(ideas []brainstorm.Idea) string {
	var shown []string
	for _, idea := range ideas {
		shown = append(shown, strings.TrimPrefix(idea.Topic+">"+idea.Text, ">"))
	}
	return strings.Join(shown, "|")
}

func TestAnIdeaALineAndStoredIdeasKeepTheirIDs(t *testing.T) {
	const (
		first  = "A kiosk that prints the day's tide table for whoever walks past the harbour"
		second = "A shared log of moorings that have come free. Kept by the owners themselves"
		notes  = "# Ideas\n" + first + "\n" + second + "\n    o With photos?\n"
	)
	if got, want := outline(ideasAdded(notes)), first+"|"+second+"\n- With photos?"; got != want {
		t.Errorf("added: got %q, want %q", got, want)
	}
	tx := committed("ana", "<!-- added 2026-05-01T12:00:00Z by ana -->\n\n"+notes)
	before := brainstorm.Load(&tx.View).Ideas
	if !strings.HasPrefix(before[0].Text, first+" A shared log") {
		t.Errorf("stored notes are read anew: %q", outline(before))
	}
	must(brainstorm.Add(tx, "ana", "ana", "- Chat", noon))
	if after := brainstorm.Load(&tx.View).Ideas; !slices.Equal(after[:len(after)-1], before) {
		t.Errorf("an addition changed %+v to %+v", before, after)
	}
}

func TestIdeasCopiedFromATerminalLoseTheirColours(t *testing.T) {
	if got := outline(ideasAdded("\x1b[32m- Map\x1b[0m\n- Chat")); got != "Map|Chat" {
		t.Errorf("got %q", got)
	}
}

func TestTheSameNotesHoweverTheyAreSaved(t *testing.T) {
	const clean = "- Dark mode\n- GitHub login\n"
	want := ideasIn(clean)
	if len(want) != 2 || want[1].Text != "GitHub login" || want[1].Author != "ana" {
		t.Fatalf("got %+v", want)
	}
	for name, notes := range map[string]string{
		"Notepad":             "\ufeff- Dark mode\r\n- GitHub login",
		"PowerShell":          must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("- Dark mode\r\n- GitHub login\r\n")),
		"old Mac":             "- Dark mode\r- GitHub login\r",
		"Word":                "•\tDark mode\n\uf0b7\u00a0GitHub\u00a0login\n",
		"numbers":             "1) Dark mode\n7. GitHub login\n",
		"letters":             "a) Dark mode\n(b) GitHub login\n",
		"dashes":              "– Dark mode\n-GitHub login\n-\n",
		"boxes":               "* [ ] Dark mode\n\n\n[x] GitHub login\n",
		"bare lines":          "Dark mode\nGitHub login\n",
		"bullet, then a line": "- Dark mode\nGitHub login\n",
		"indented":            "\t- Dark mode\n\t- GitHub login\n",
		"quoted":              "> - Dark mode\n> - GitHub login\n",
		"pasted from a chat":  "```markdown\n" + clean + "```\n",
		"headings only":       "## Dark mode\n## GitHub login\n",
		"title":               "# Team Rocket\n\n" + clean,
		"plain title":         "Ana's ideas\n" + clean,
		"underlined title":    "Brain dump, 3 May\n=====\n" + clean,
		"loose title":         "Weekend app ideas\n\n" + clean,
		"label":               "My ideas:\n" + clean,
		"front matter":        "\n---\nauthor: Ana Lima\ntags:\n- x\n---\n" + clean,
		"between rules":       "---\n" + clean + "---\n",
		"comment":             "<!-- One idea\na line -->\n" + clean,
		"repeated":            clean + "- dark  mode.\n",
	} {
		if got := ideasIn(notes); !slices.Equal(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
		if got := ideasAdded(must(text.Read(strings.NewReader(notes), name, brainstorm.MaxInput))); !slices.Equal(got, want) {
			t.Errorf("%s, added: got %+v", name, got)
		}
	}
}

func TestWhereOneIdeaEndsAndTheNextBegins(t *testing.T) {
	for notes, want := range map[string]string{
		"We need a map, e.g. Leaflet. It must zoom. It would be nice to export v1.2 data! Why not SMS?": "We need a map, e.g. Leaflet. It must zoom.|It would be nice to export v1.2 data!|Why not SMS?",
		"I keep coming back to the thought that we should store it all in\nPostgres. Also chat.":        "I keep coming back to the thought that we should store it all in Postgres.|Also chat.",
		"a leaderboard that shows the ten best teams of the day or week\nexport everything as CSV":      "a leaderboard that shows the ten best teams of the day or week|export everything as CSV",
		"- Login\n  - GitHub\n    - orgs too\n- Run `a. b` nightly":                                     "Login\n- GitHub\n  - orgs too|Run `a. b` nightly",
		"# Plan\n## Web\n- tests\n## API\n- tests\n## Stickers":                                         "Web>tests|API>tests|Stickers",
		"- Backend:\n  - queue\n  - cache\n- logo":                                                      "Backend>queue|Backend>cache|logo",
		"**Web**\n- map\n\nCall it like this:\n```sh\n- x\n```":                                         "Web>map|Call it like this:\n- x",
		"| Idea | Size |\n|--|--|\n| map | S |\n| chat | L |":                                           "map | S|chat | L",
		"---\nAuth: use OAuth\n---\n- map":                                                              "Auth: use OAuth>map",
		"Ideas: a map\nchat":                                                                            "Ideas: a map|chat",
		"Vote on ideas\nchat":                                                                           "Vote on ideas|chat",
		"# Dark mode\nIt follows the system.":                                                           "Dark mode>Dark mode: It follows the system.",
		"Show the ten best teams of the day and of the whole week\nExport it all as CSV.":               "Show the ten best teams of the day and of the whole week|Export it all as CSV.",
		"- Show the ten best teams of the day and of the whole\nweek\n\nTODO\n- logo":                   "Show the ten best teams of the day and of the whole week|logo",
		"Input validation\nNotes can be shared":                                                         "Input validation|Notes can be shared",
		"ダークモードが欲しい。地図も必要。":                                                                             "ダークモードが欲しい。|地図も必要。",
	} {
		if stored, added := outline(ideasIn(notes)), outline(ideasAdded(notes)); stored != want || added != want {
			t.Errorf("%q\nstored %q\n added %q\n  want %q", notes, stored, added, want)
		}
	}
}

func TestFilesAreRecognisedOrNamed(t *testing.T) {
	tx := tree.NewTx()
	for name, content := range map[string]string{"Inputs-Ben.MD": "- map", "input_cy.md.txt": "- chat", "dee.md": "- lost?", "inputs-eve.md": "caf\xe9"} {
		tx.Put("brainstorm/"+name, []byte(content))
	}
	pool := brainstorm.Load(&tx.View)
	if len(pool.Ideas) != 2 || pool.Ideas[0].Author != "ben" || pool.Ideas[1].Author != "cy" {
		t.Errorf("ideas: %+v", pool.Ideas)
	}
	if got := fmt.Sprint(pool.Broken); got != "[{brainstorm/dee.md an input is named inputs-<handle>.md} {brainstorm/inputs-eve.md it is not UTF-8 text}]" {
		t.Errorf("set aside: %s", got)
	}
	if _, err := brainstorm.Add(tx, "eve", "eve", "- more", noon); !fault.Is(err, fault.BrokenRecord) {
		t.Errorf("adding to an unreadable file: %v", err)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	var many strings.Builder
	for i := range brainstorm.MaxIdeas + 1 {
		fmt.Fprintf(&many, "- %d\n", i)
	}
	for content, code := range map[string]fault.Code{
		"# My ideas\n\n- \n":                       fault.Invalid,
		"- a\x00b":                                 fault.Invalid,
		"- use ghp_" + strings.Repeat("a", 36):     fault.Secret,
		strings.Repeat("a", brainstorm.MaxInput+1): fault.TooLarge,
		many.String():                              fault.TooLarge,
	} {
		if _, err := brainstorm.Add(tree.NewTx(), "ana", "ana", content, noon); !fault.Is(err, code) {
			t.Errorf("%.30q: want %s, got %v", content, code, err)
		}
	}
}

// messyNotes draws lines of every kind that notes have. Each line with words has a unique mark.
func messyNotes(t *rapid.T, prefix string) (notes string, marks []string) {
	shapes := []string{"- %s", "  - %s", "\t\t* %s", "• %s", "3. %s", "%s", "%s.", "It is %s. And so on.", "> %s", "    %s", "## %s", "# %s", "%s:", "- %s:", "**%s**", "| %s |", "- [ ] %s", "", "", "---", "===", "```", "-"}
	for i, shape := range rapid.SliceOfN(rapid.SampledFrom(shapes), 0, 12).Draw(t, "lines") {
		if strings.Contains(shape, "%s") {
			marks = append(marks, fmt.Sprintf("%sx%dx", prefix, i))
			shape = fmt.Sprintf(shape, marks[len(marks)-1])
		}
		notes += shape + rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
	}
	return notes, marks
}

func TestNoLineIsLostButHeadings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		notes, marks := messyNotes(t, "m")
		stored, added := fmt.Sprint(ideasIn(notes)), fmt.Sprint(ideasAdded(notes))
		lines := strings.Split(strings.ReplaceAll(notes, "\r", ""), "\n")
		for _, mark := range marks {
			at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, mark) })
			heading := strings.HasPrefix(lines[at], "#") || strings.HasSuffix(lines[at], ":") || strings.HasPrefix(lines[at], "**") || lines[at+1] == "---" || lines[at+1] == "==="
			if !heading && !(strings.Contains(stored, mark) && strings.Contains(added, mark)) {
				t.Fatalf("%s is lost from %q: %s, or %s", mark, notes, stored, added)
			}
		}
	})
}

func TestAddingKeepsEarlierIdeasAndTheirIDs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tx := tree.NewTx()
		var want []brainstorm.Idea
		for round := range 3 {
			notes, _ := messyNotes(t, fmt.Sprint("r", round))
			added, err := brainstorm.Add(tx, "ana", "ana/api", notes, noon)
			if err != nil && len(ideasAdded(notes)) > 0 {
				t.Fatal(err)
			}
			if want = append(want, added...); !slices.Equal(brainstorm.Load(&tx.View).Ideas, want) {
				t.Fatalf("got %v, want %v", brainstorm.Load(&tx.View).Ideas, want)
			}
			for _, idea := range ideasAdded(notes) {
				if !slices.ContainsFunc(want, func(stored brainstorm.Idea) bool { return stored.ID == idea.ID }) {
					t.Fatalf("%v was not stored", idea)
				}
			}
			if again, _ := brainstorm.Add(tx, "ana", "ana", notes, noon); len(again) > 0 {
				t.Fatalf("added twice: %v", again)
			}
		}
	})
}
