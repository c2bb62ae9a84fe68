package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/brainstorm"
	"collab/internal/domain/presence"
	"collab/internal/leaf/text"
	"collab/internal/ops"
)

func brainstormCommands() []command {
	return []command{
		{name: "brainstorm", summary: "collect everyone's ideas, and turn them into tasks", sub: []command{
			{
				name: "add", args: "[FILE]", summary: "add your ideas, as bullets or prose", run: runBrainstormAdd,
				details: "Without FILE it reads what is piped in or, at a terminal, opens $VISUAL or $EDITOR.",
				options: []cli.Flag{toggle("edit", "open the editor, also without a terminal")},
			},
			{
				name: "show", summary: "list every idea, and what became of it", options: []cli.Flag{toggle("pending", "only ideas that are not consolidated yet")},
				run: func(in *invocation) error {
					return do(in, ops.BrainstormShow, ops.BrainstormShowRequest{Pending: in.options.Bool("pending")}, printIdeas)
				},
			},
			consolidateCommand(),
		}},
		{name: "route", args: "TEXT...", summary: "name the person whose ideas fit a text best", run: func(in *invocation) error {
			subject, err := in.text(0)
			if err != nil {
				return err
			}
			return do(in, ops.Route, ops.RouteRequest{Text: subject}, printRoute)
		}},
	}
}

func runBrainstormAdd(in *invocation) error {
	add := func(ideas string) error {
		return do(in, ops.BrainstormAdd, ops.BrainstormAddRequest{Text: ideas}, printInput)
	}
	if in.arg(0) == "" && (in.options.Bool("edit") || isTerminal(in.env.Stdin)) {
		return addFromEditor(in, add)
	}
	ideas, err := in.file(cmp.Or(in.arg(0), "-"), brainstorm.MaxInput)
	if err != nil {
		return err
	}
	return add(ideas)
}

func printInput(p *printer, r ops.BrainstormAddResult) {
	const most = 20
	switch count := text.Count(len(r.Ideas), "idea"); {
	case len(r.Ideas) == 0:
		p.line("All of that is already in %s; nothing changed.", r.Path)
	case r.Queued:
		p.line("Queued %s for %s, to be pushed once the remote can be reached.", count, r.Path)
	default:
		p.line("Added %s to %s, and pushed it.", count, r.Path)
	}
	var rows [][]string
	for _, idea := range r.Ideas[:min(len(r.Ideas), most)] {
		rows = append(rows, []string{idea.ID, short(idea.Text)})
	}
	if p.table(rows); len(r.Ideas) > most {
		p.line("  and %d more: collab brainstorm show", len(r.Ideas)-most)
	}
}

func printIdeas(p *printer, r ops.BrainstormShowResult) {
	under := ""
	for _, idea := range r.Ideas {
		if heading := strings.TrimSuffix(idea.Author+": "+idea.Topic, ": "); heading != under {
			p.heading("%s", short(heading))
			under = heading
		}
		fate := text.List(idea.Tasks, 5)
		if idea.Skipped != "" {
			fate = "skipped: " + short(idea.Skipped)
		}
		if fate != "" {
			fate = "  [" + fate + "]"
		}
		lead, details, _ := strings.Cut(idea.Text, "\n")
		p.line("  %s  %s%s", idea.ID, lead, fate)
		p.quote(details)
	}
	switch {
	case r.Consolidating != "":
		p.heading("%s pending (basis %s); %s is consolidating.", text.Count(r.Pending, "idea"), r.Basis, short(r.Consolidating))
	case r.Pending > 0:
		p.heading("%s pending (basis %s). Next: collab brainstorm consolidate --dry-run", text.Count(r.Pending, "idea"), r.Basis)
	default:
		p.heading("No ideas are pending. Add some with `collab brainstorm add`.")
	}
	p.freshness(r.Freshness)
}

func printRoute(p *printer, r ops.RouteResult) {
	switch {
	case r.To != presence.Everyone:
		p.line("%s", r.To)
	case len(r.Scores) > 0 && r.Scores[0].Score > 0:
		p.line("all (a near tie)")
	default:
		p.line("all (nobody's ideas fit)")
	}
	rows := make([][]string, len(r.Scores))
	for i, score := range r.Scores {
		rows[i] = []string{score.Handle, fmt.Sprintf("%.2f", score.Score), fmt.Sprintf("similarity %.2f, %s", score.Similarity, text.Count(score.Claims, "claim"))}
	}
	p.table(rows)
	p.freshness(r.Freshness)
}
