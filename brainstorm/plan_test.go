package brainstorm_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"

	"collab/brainstorm"
	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
)

// A backlog stands in for the caller, which stores the tasks.
type backlog struct{ tx *tree.Tx }

func (b *backlog) board() claims.Board { return claims.Read(&b.tx.View, lease.Now{}) }

func (b *backlog) open() *brainstorm.Ledger { return brainstorm.Open(&b.tx.View, b.board()) }

func (b *backlog) add(task claims.Task) {
	must(claims.Add(b.tx, lease.Now{}, "ana", []claims.Task{task}))
}

func (b *backlog) apply(plan *brainstorm.Plan) (*brainstorm.Round, error) {
	ledger := b.open()
	round, err := ledger.Resolve(plan)
	if err != nil || round.Empty() {
		return round, err
	}
	for _, task := range round.Tasks {
		b.add(*task.Task)
	}
	for _, credit := range round.Credits {
		claims.Update(b.tx, b.board().Find(credit.Task), func(task *claims.Task) { task.Ideas = slices.Concat(task.Ideas, credit.Ideas) })
	}
	ledger.Record(b.tx, round, true, "ana", noon)
	return round, b.tx.Err()
}

// plan reads a plan in which $0, $1 and so on stand for the ideas' ids.
func (b *backlog) plan(source string) *brainstorm.Plan {
	for i, idea := range b.open().Ideas {
		source = strings.ReplaceAll(source, fmt.Sprint("$", i), idea.ID)
	}
	return must(brainstorm.ParsePlan(strings.ReplaceAll(source, "$basis", b.open().Basis)))
}

func quarrel() *backlog {
	return &backlog{tx: committed("ana", "- Use Postgres\n- A [map](http://x.test) for @all", "ben", "- Use SQLite\n- Pizza")}
}

const goodPlan = `
basis: $basis
topics: [{name: Data, summary: Where it all goes}]
tasks:
- {key: map, title: Map, ideas: [$1], after: [DB]}
- key: db
  title: Pick the database
  category: data
  sides: [{position: Postgres, ideas: [$0]}, {position: SQLite, ideas: [$2]}]
skipped: [{idea: $3, reason: not a task}]
`

func TestAPlanBecomesTasksAndAPage(t *testing.T) {
	b := quarrel()
	round := must(b.apply(b.plan(goodPlan)))
	decision, work := round.Tasks[0], round.Tasks[1]
	if decision.Type != "decision" || !slices.Equal(decision.Contributors, []string{"ana", "ben"}) || !strings.Contains(string(decision.Body), "- Postgres (ana)\n- SQLite (ben)") {
		t.Errorf("decision: %+v", decision)
	}
	if !slices.Equal(work.After, []string{"T1"}) || !slices.Equal(work.Contributors, []string{"ana"}) || work.Type != "coding" {
		t.Errorf("work: %+v", work)
	}
	page := string(must(b.tx.Read(brainstorm.SummaryPath)))
	for _, want := range []string{"### Data\n\nWhere it all goes\n\n- **T1** Pick the database (decision)\n  - Side: Postgres\n    - ana: Use Postgres", `\[map\]`, "- ben: Pizza\n  - Why: not a task"} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in\n%s", want, page)
		}
	}
	if _, reason := b.open().Fate(b.open().Ideas[3].ID); reason != "not a task" || len(b.open().Pending) > 0 {
		t.Errorf("skipped for %q, pending %v", reason, b.open().Pending)
	}
}

func TestAFaultyPlanIsRefusedWithTheReason(t *testing.T) {
	for _, c := range []struct{ old, changed, want string }{
		{"skipped: [{idea: $3, reason: not a task}]", "", ": Pizza"},
		{"reason: not a task", "reason: ' '", "without a reason"},
		{"ideas: [$1]", "ideas: [$1, ana-nope]", `Task "map" cites ana-nope`},
		{"category: data", "after: [map]", `cycle: "map" after "db" after "map"`},
		{"after: [DB]", "after: [T9]", `comes after "T9"`},
		{"key: db", "key: MAP", "Two tasks have the key"},
		{"title: Map", "type: chore", "needs a title"},
		{"title: Map", "title: Map, type: chore", `the type "chore"`},
		{"category: data", "type: coding", "must be a decision"},
		{"skipped:", "merges: [{task: T7, ideas: [$3]}]\nskipped:", `into "T7"`},
		{"Where it all goes", "ghp_" + strings.Repeat("a", 36), "GitHub token"},
	} {
		b := quarrel()
		_, err := b.apply(b.plan(strings.Replace(goodPlan, c.old, c.changed, 1)))
		if err == nil || fault.From(err).Code.Exit() != 2 || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: %v", c.changed, err)
		}
	}
}

func TestAnOldPlanIsRefusedAndAnExtendedOneAddsOnlyWhatIsNew(t *testing.T) {
	b := quarrel()
	plan := b.plan(goodPlan)
	must(b.apply(plan))
	if round := must(b.apply(plan)); !round.Empty() {
		t.Errorf("the same plan again: %+v", round)
	}
	must(brainstorm.Add(b.tx, "cy", "cy", "- Chat\n- A globe", noon))
	if _, err := b.apply(plan); !fault.Is(err, fault.Outdated) || !strings.Contains(err.Error(), ": Chat") {
		t.Errorf("an old plan: %v", err)
	}
	extended := strings.NewReplacer("ideas: [$1]", "ideas: [$1, $5]", "skipped:", "- {title: Chat, ideas: [$4], after: [map, T1]}\nskipped:").Replace(goodPlan)
	round := must(b.apply(b.plan(extended)))
	if len(round.Tasks) != 1 || !slices.Equal(round.Tasks[0].After, []string{"T2", "T1"}) || len(round.Skipped) > 0 ||
		len(round.Credits) != 1 || round.Credits[0].Task != "T2" || !slices.Equal(round.Credits[0].Contributors, []string{"cy"}) {
		t.Errorf("got %+v", round)
	}
	if page := string(must(b.tx.Read(brainstorm.SummaryPath))); !strings.Contains(page, "## Round 1") || !strings.Contains(page, "## Round 2") {
		t.Error(page)
	}
}

func TestTheLastTaskWaitsForTheWorkThatNothingElseWaitsFor(t *testing.T) {
	b := &backlog{tx: committed("ana", "- Map")}
	for _, task := range []claims.Task{{}, {After: []string{"T1"}}, {}, {Status: claims.Done}, {Status: claims.Failed}, {Status: claims.Review}} {
		task.Title = "Earlier"
		b.add(task)
	}
	round := must(b.apply(b.plan("tasks: [{title: Try it, last: true}, {key: a, title: Tiles, after: [T3]}, {title: Map, ideas: [$0], after: [a]}]")))
	if last := round.Tasks[2]; last.ID != "T9" || !slices.Equal(last.After, []string{"T2", "T6", "T8"}) {
		t.Errorf("got %+v", last.Task)
	}
}

func TestPlansAsModelsAndPeopleWriteThem(t *testing.T) {
	const plan = `{"tasks":[{"title":"a\/b \ud83d\ude00","after":null}]}`
	for _, source := range []string{plan, "\r\n\t" + plan, "Here it is:\n```json\r\n" + plan + "\r\n```\nEnjoy.", "---\ntasks:\n  - title: a/b 😀\n"} {
		if parsed, err := brainstorm.ParsePlan(source); err != nil || parsed.Tasks[0].Title != "a/b 😀" {
			t.Errorf("%q: %+v, %v", source, parsed, err)
		}
	}
	for source, want := range map[string]string{
		`{"tasks":[{"depends_on":["a"]}]}`: `unknown field "depends_on"`,
		"tasks: [{after: a}]":              "tasks.after cannot be a string",
		"{\n\"tasks\": [],\n}":             "line 3",
		plan + plan:                        "line 1",
		"":                                 "name: value",
	} {
		if _, err := brainstorm.ParsePlan(source); !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", source, err)
		}
	}
}

func TestTheSchemaDescribesWhatIsAccepted(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(must(brainstorm.Schema()), &schema); err != nil {
		t.Fatal(err)
	}
	good := string(must(json.Marshal(quarrel().plan(goodPlan))))
	for source, valid := range map[string]bool{good: true, `{"tasks":[{"title":"a","type":"chore"}]}`: false, `{"tasks":[{}]}`: false} {
		var instance any
		if err := json.Unmarshal([]byte(source), &instance); err != nil {
			t.Fatal(err)
		}
		if err := must(schema.Resolve(nil)).Validate(instance); (err == nil) != valid {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestNearDuplicates(t *testing.T) {
	for _, c := range []struct {
		ideas string
		tasks int
	}{
		{"Dark mode|I think we should add a dark mode!|dark-mode toggle", 1},
		{"Login with GitHub OAuth|GitHub OAuth login", 1},
		{"Cache the search results|search result caching", 1},
		{"Validate the input|Input validation", 1},
		{"Export to CSV|CSV export", 1},
		{"Café finder|CAFE\u0301 FINDER", 1},
		{"Dark mode|No dark mode", 2},
		{"We should store user emails|We shouldn’t store user emails", 2},
		{"Keep all user sessions and profiles for the web backend in Postgres|Keep all user sessions and profiles for the web backend in Redis", 2},
		{"Session store|Session store in Postgres|Session store in Redis", 2},
		{"Convert CSV to JSON|Convert JSON to CSV", 2},
		{"Use Go, not Rust|Use Rust, not Go", 2},
		{"Login page|Test the login page", 2},
		{"Support Python 2|Support Python 3|Support Python", 3},
		{"C++ bindings|C# bindings", 2},
		{"Do it|Make it so", 2},
	} {
		var inputs []string
		for i, idea := range strings.Split(c.ideas, "|") {
			inputs = append(inputs, fmt.Sprint("p", i), "- "+idea)
		}
		if plan := (&backlog{tx: committed(inputs...)}).open().Automatic(); len(plan.Tasks) != c.tasks {
			t.Errorf("%s: %+v", c.ideas, plan.Tasks)
		}
	}
	if plan := (&backlog{tx: committed("ana", "## Web\n- logging\n## API\n- logging")}).open().Automatic(); len(plan.Tasks) != 2 {
		t.Errorf("one author, two headings: %+v", plan.Tasks)
	}
}

func TestTitlesDropHedges(t *testing.T) {
	var titles []string
	for _, task := range (&backlog{tx: committed("ana", "I think we should keep scores. Maybe iOS widgets. Also, let's go.")}).open().Automatic().Tasks {
		titles = append(titles, task.Title)
	}
	if !slices.Equal(titles, []string{"Keep scores", "iOS widgets", "Go"}) {
		t.Errorf("got %q", titles)
	}
}

func TestARepeatedIdeaJoinsItsTaskUnlessItsDetailsWouldBeBuried(t *testing.T) {
	b := &backlog{tx: committed("ana", "- Dark mode\n- Live map")}
	b.add(claims.Task{Title: "CSV export"})
	must(b.apply(b.open().Automatic()))
	claims.Update(b.tx, b.board().Find("T3"), func(task *claims.Task) { task.Status = claims.Done })
	must(brainstorm.Add(b.tx, "ben", "ben", "- a dark mode\n- export as CSV\n- Live map\n  - with traffic", noon))
	round := must(b.apply(b.open().Automatic()))
	if len(round.Credits) != 2 || len(round.Tasks) != 1 || !strings.Contains(string(round.Tasks[0].Body), "with traffic") {
		t.Errorf("got %+v", round)
	}
}

func TestNoIdeaIsEverDropped(t *testing.T) {
	words := rapid.SampledFrom(strings.Fields("map chat dark mode not to the 2 export"))
	rapid.Check(t, func(t *rapid.T) {
		b := &backlog{tx: tree.NewTx()}
		for range 3 {
			for range rapid.IntRange(1, 8).Draw(t, "ideas") {
				who := rapid.SampledFrom([]string{"ana", "ben", "cy"}).Draw(t, "who")
				must(brainstorm.Add(b.tx, who, who, "- "+strings.Join(rapid.SliceOfN(words, 1, 6).Draw(t, "words"), " "), noon))
			}
			plan := b.open().Automatic()
			if len(plan.Tasks) > 0 {
				holed, victim := *plan, rapid.IntRange(0, len(plan.Tasks)-1).Draw(t, "victim")
				holed.Tasks = slices.Delete(slices.Clone(plan.Tasks), victim, victim+1)
				if _, err := b.apply(&holed); err == nil || !strings.Contains(err.Error(), plan.Tasks[victim].Ideas[0]) {
					t.Fatalf("a plan with a hole: %v", err)
				}
			}
			for _, task := range must(b.apply(plan)).Tasks {
				for _, id := range task.Ideas {
					if author, _, _ := strings.Cut(id, "-"); !slices.Contains(task.Contributors, author) {
						t.Fatalf("%s is not credited in %+v", author, task)
					}
				}
			}
			ledger := b.open()
			for _, idea := range ledger.Ideas {
				if tasks, _ := ledger.Fate(idea.ID); len(tasks) != 1 {
					t.Fatalf("%+v is in %v", idea, tasks)
				}
			}
		}
	})
}

func TestTheLeaseWarnsOthersUntilItEnds(t *testing.T) {
	tx, now := tree.NewTx(), lease.Now{Time: noon, Clock: lease.HostClock}
	brainstorm.Take(tx, "ana", now)
	if err := brainstorm.CheckFree(&tx.View, "ben", now); !fault.Is(err, fault.Held) || !strings.Contains(err.Error(), "ana is consolidating") {
		t.Errorf("while held: %v", err)
	}
	later := lease.Now{Time: noon.Add(brainstorm.LeaseLength + time.Minute), Clock: lease.HostClock}
	if brainstorm.CheckFree(&tx.View, "ana", now) != nil || brainstorm.CheckFree(&tx.View, "ben", later) != nil {
		t.Error("the lease stops its holder, or outlasts its length")
	}
	if brainstorm.Release(tx, "ben") || !brainstorm.Release(tx, "ana") || brainstorm.CheckFree(&tx.View, "ben", now) != nil {
		t.Error("only its holder ends the lease")
	}
}

func TestAPlanOfTinyPartsIsRefusedUnread(t *testing.T) {
	for _, source := range []string{`{"tasks":[` + strings.Repeat("{},", 200_000) + "{}]}", "tasks: [{" + strings.Repeat("a,", 200_000) + "}]"} {
		if _, err := brainstorm.ParsePlan(source); !fault.Is(err, fault.TooLarge) {
			t.Errorf("%.20s: got %v", source, err)
		}
	}
}
