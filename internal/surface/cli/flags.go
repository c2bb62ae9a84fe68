package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/flags"
	"collab/internal/leaf/text"
	"collab/internal/ops"
)

func flagCommands() []command {
	why := value("why", "the reason, as `TEXT`")
	return []command{
		{name: "flag", summary: "record a decision and go on; accept or look at one", sub: []command{
			{
				name: "add", args: "TASK DECISION...", summary: "record what you chose while working on a task that you hold", run: runFlagAdd,
				options: []cli.Flag{why, repeated("alternative", "`TEXT` naming something else that you considered")},
			},
			{name: "ack", args: "FLAG...", summary: "accept a decision in person, or confirm that you have taken in its override", run: func(in *invocation) error {
				return do(in, ops.FlagAck, ops.FlagAckRequest{IDs: in.args}, printFlagAck)
			}},
			{name: "show", args: "FLAG", summary: "everything about one flag", run: func(in *invocation) error {
				return do(in, ops.FlagShow, ops.FlagRequest{ID: in.arg(0)}, printFlag)
			}},
		}},
		{
			name: "flags", summary: "list decisions: open ones first, by how much work rests on them",
			options: []cli.Flag{toggle("open", "only those that nobody has reviewed"), value("task", "only those on the task `ID`")},
			run: func(in *invocation) error {
				return do(in, ops.FlagList, ops.FlagListRequest{Open: in.options.Bool("open"), Task: in.options.String("task")}, printFlagList)
			},
		},
		{
			name: "override", args: "FLAG DECISION...", summary: "replace a decision, and send what rests on it back for rework", run: runOverride,
			options: []cli.Flag{why, number("replace", "replace someone's override on purpose; `N` is the number that the refusal gave")},
		},
	}
}

func runFlagAdd(in *invocation) (err error) {
	request := ops.FlagAddRequest{Task: in.arg(0), Alternatives: in.options.StringSlice("alternative")}
	if request.Decision, err = in.text(1); err != nil {
		return err
	}
	if request.Why, err = in.textOption("why"); err != nil {
		return err
	}
	return do(in, ops.FlagAdd, request, func(p *printer, r ops.FlagAddResult) {
		if r.Queued {
			p.line("Queued flag %s on %s; it goes out once the remote can be reached. Carry on.", r.ID, r.Task)
		} else {
			p.line("Flagged %s on %s, for %s to review. Carry on.", r.ID, r.Task, short(text.List(r.Notified, 5)))
		}
	})
}

func runOverride(in *invocation) (err error) {
	request := ops.OverrideRequest{ID: in.arg(0), Replace: in.options.Int("replace")}
	if request.Decision, err = in.text(1); err != nil {
		return err
	}
	if request.Why, err = in.textOption("why"); err != nil {
		return err
	}
	return do(in, ops.Override, request, func(p *printer, r ops.OverrideResult) {
		if r.Already {
			p.line("That override of %s is already in force; nothing changed.", r.ID)
			return
		}
		p.line("Overrode %s: %s", r.ID, short(r.Decision))
		printFacts(p, [][]string{{"Was", short(r.Previous)}, {"Rework", text.List(r.Rework, 20)}, {"Reopened", text.List(r.Reopened, 20)}, {"Told", text.List(r.Notified, 20)}})
	})
}

// printFacts prints the rows of a name and a value that have a value.
func printFacts(p *printer, rows [][]string) {
	p.table(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
}

func printFlagAck(p *printer, r ops.FlagAckResult) {
	for _, flag := range r.Flags {
		if flag.Status != flags.Overridden {
			p.line("%s is accepted: %s", short(flag.Label()), short(string(flag.Decision)))
			continue
		}
		p.line("%s overrode %s. In force now:", short(flag.DecidedBy()), short(flag.Label()))
		p.quote(string(flag.Decision))
	}
	if len(r.Cleared) > 0 {
		p.line("Acknowledged. Finish %s once the work follows it.", text.List(r.Cleared, 10))
	}
}

func flagRow(flag ops.FlagView) []string {
	author := flag.Author
	if flag.Persona {
		author += " (persona)"
	}
	return []string{flag.ID, flag.Task, text.Line(string(flag.Decision), 60), author, flag.Standing}
}

func printFlagList(p *printer, r ops.FlagListResult) {
	rows := make([][]string, len(r.Flags))
	for i, flag := range r.Flags {
		resting := ""
		if flag.Dependents > 0 {
			resting = fmt.Sprintf("%s, %d started", text.Count(flag.Dependents, "dependent"), flag.Started)
		}
		rows[i] = append(flagRow(flag.Flag), resting)
	}
	if p.table(rows); len(rows) == 0 {
		p.line("There are no flags to show.")
	} else if first := r.Flags[0]; first.Status == flags.Open {
		printReviewHint(p, first.ID)
	}
	p.freshness(r.Freshness)
}

func printReviewHint(p *printer, id string) {
	p.line("A person can accept it with `collab flag ack %s`, or change it with `collab override %[1]s DECISION`.", id)
}

func printFlag(p *printer, flag ops.FlagDetail) {
	p.heading("%s", strings.TrimSuffix(short(flag.Label()+": "+flag.Title), ":"))
	row := flagRow(flag.FlagView)
	printFacts(p, [][]string{
		{"Author", row[3]}, {"Status", row[4]}, {"Reviewers", text.List(flag.Reviewers, 20)},
		{"Not yet acknowledged for", text.List(flag.Awaiting, 20)}, {"An override reworks", text.List(flag.WouldRework, 20)},
	})
	section := func(body, format string, args ...any) {
		if body != "" {
			p.heading(format, args...)
			p.quote(body)
		}
	}
	section(string(flag.Question), "Question")
	section(string(flag.Decision), "Decision")
	section(string(flag.Why), "Why")
	section(flag.PrivateWhy, "Why (on this machine only)")
	for _, alternative := range flag.Alternatives {
		section(string(alternative), "Alternative")
	}
	for _, change := range slices.Backward(flag.History) {
		section(strings.TrimSpace(string(change.Previous+"\n"+change.PreviousWhy)), "Before %s overrode it, %s", short(change.By), change.At.Local().Format("Jan 2 15:04"))
	}
	p.freshness(flag.Freshness)
}

// printStatusFlags is the section of `status`.
func printStatusFlags(p *printer, waiting []ops.FlagView, total int) {
	const most = 5
	if len(waiting) == 0 {
		return
	}
	p.heading("Flags (%d)", total)
	var rows [][]string
	for _, flag := range waiting[:min(len(waiting), most)] {
		row := flagRow(flag)
		if len(flag.Awaiting) > 0 {
			row[4] += "; not yet acknowledged for " + text.List(flag.Awaiting, 3)
		}
		rows = append(rows, row)
	}
	if p.table(rows); total > most {
		p.line("  and %d more: collab flags", total-most)
	}
}

// printDecisions is the section of `task show`.
func printDecisions(p *printer, decisions []ops.FlagView) {
	// Past this many, only overrides are spelled out.
	const most = 20
	left := 0
	for i, flag := range decisions {
		if i >= most && flag.Status != flags.ByOverride {
			left++
			continue
		}
		p.heading("Decision in force: %s (%s)", short(flag.Label()), short(flag.Standing))
		if p.quote(string(flag.Decision)); flag.Why != "" {
			p.quote("Why: " + string(flag.Why))
		}
		if n := len(flag.History); n > 0 {
			p.quote("No longer: " + short(string(flag.History[n-1].Previous)))
		}
	}
	if left > 0 {
		p.heading("%s on earlier tasks: add --json to see all", text.Count(left, "more decision"))
	}
}
