package decisions

import (
	"fmt"
	"slices"
	"strings"

	"collab/claims"
	"collab/flags"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
	"collab/internal/state/worker"
)

// List lists flags.
var List = ops.Read(spec.Op{
	Name: "flags", Summary: "list decisions: open ones first, by how much work rests on them",
	Tool: spec.Tool{Name: "show", Action: "flags", About: "decisions that agents took, open ones first"},
}, func(r *team.Reader, request ListRequest) (ListResult, error) {
	if request.Task != "" {
		if _, err := r.Board().Task(request.Task); err != nil {
			return ListResult{}, err
		}
	}
	return ListResult{Flags: r.RankedFlags(func(flag *flags.Flag) bool {
		return (!request.Open || flag.Status == flags.Open) && (request.Task == "" || claims.Key(flag.Task) == claims.Key(request.Task))
	})}, nil
}, sayList)

// ListRequest narrows the list.
type ListRequest struct {
	Open bool   `json:"open,omitempty" cli:"--open"    help:"only those that nobody has reviewed"`
	Task string `json:"task,omitempty" cli:"--task ID" help:"only the flags on this task"`
}

// ListResult is flags, open ones first and then by how much work rests on them.
type ListResult struct {
	Flags []flags.Ranked `json:"flags"`
	view.Freshness
}

func sayList(p *words.Printer, result ListResult) {
	p.Table(list.Map(result.Flags, func(flag flags.Ranked) []string {
		if flag.Dependents == 0 {
			return row(flag.Flag, flag.Review)
		}
		return row(flag.Flag, flag.Review, fmt.Sprintf("%s, %d started", text.Count(flag.Dependents, "dependent"), flag.Started))
	}))
	if len(result.Flags) == 0 {
		p.Line("There are no flags to show.")
	} else if first := result.Flags[0]; first.Status == flags.Open {
		p.Advise("A person can accept it with `collab flag ack %s`, or change it with `collab override %[1]s DECISION`.", first.ID)
	}
}

func row(flag flags.Flag, more ...string) []string {
	return append([]string{flag.ID, flag.Task, text.Line(string(flag.Decision), 60), author(flag)}, more...)
}

func author(flag flags.Flag) string {
	if flag.Persona {
		return flag.Author + " (persona)"
	}
	return flag.Author
}

// Waiting are the flags that still wait for someone: a reviewer, or a holder.
func Waiting(r *team.Reader) []flags.Flag {
	board := r.Board()
	held := func(task string) bool { return board.Claim(task) != nil }
	waiting := r.RankedFlags(func(flag *flags.Flag) bool {
		return flag.Status == flags.Open || slices.ContainsFunc(flag.Awaiting, held)
	})
	return list.Map(waiting, func(ranked flags.Ranked) flags.Flag { return ranked.Flag })
}

// SayWaiting is the section of `status` for the first of total flags.
func SayWaiting(p *words.Printer, waiting []flags.Flag, total int) {
	const most = 5
	p.Part(fmt.Sprintf("Flags (%d)", total), list.Map(list.First(waiting, most), func(flag flags.Flag) []string {
		return row(flag, flag.Review+text.Optional("; not yet acknowledged for %s", text.List(flag.Awaiting, 3)))
	}))
	p.More(total-most, "collab flags")
}

// Show describes one flag.
var Show = ops.LocalRead(spec.Op{
	Name: "flag show", Summary: "everything about one flag",
}, func(r *ops.Reading, request ShowRequest) (Detail, error) {
	flag, err := r.Flags().Find(request.ID)
	if err != nil {
		return Detail{}, err
	}
	detail := Detail{Flag: *flag, Title: r.Board().Title(flag.Task), WouldRework: claims.IDs(r.RestingOn(flag))}
	if flag.Persona {
		detail.PrivateWhy = worker.Open(r.Call.Service.Local).Reason(string(flag.Decision))
	}
	return detail, nil
}, sayDetail)

// ShowRequest names a flag.
type ShowRequest struct {
	ID string `json:"id" cli:"FLAG" help:"a flag's id, like F1"`
}

// Detail is a flag, with what an override would send back for rework now.
type Detail struct {
	flags.Flag
	Title       string   `json:"title"`
	WouldRework []string `json:"would_rework"`
	// PrivateWhy is the persona's reason, which only its owner's clone has.
	PrivateWhy string `json:"private_why,omitempty"`
	view.Freshness
}

func sayDetail(p *words.Printer, flag Detail) {
	p.Heading("%s", strings.TrimSuffix(words.Short(flag.Label()+": "+flag.Title), ":"))
	p.Facts([][]string{
		{"Author", author(flag.Flag)}, {"Status", flag.Review}, {"Reviewers", text.List(flag.Reviewers, 20)},
		{"Not yet acknowledged for", text.List(flag.Awaiting, 20)}, {"An override reworks", text.List(flag.WouldRework, 20)},
	})
	p.Section(string(flag.Question), "Question")
	p.Section(string(flag.Decision), "Decision")
	p.Section(string(flag.Why), "Why")
	p.Section(flag.PrivateWhy, "Why (on this machine only)")
	for _, alternative := range flag.Alternatives {
		p.Section(string(alternative), "Alternative")
	}
	for _, change := range slices.Backward(flag.History) {
		p.Section(strings.TrimSpace(string(change.Previous+"\n"+change.PreviousWhy)), "Before %s overrode it, %s", words.Short(change.By), words.Day(change.At))
	}
}
