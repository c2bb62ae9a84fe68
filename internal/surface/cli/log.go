package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/internal/leaf/text"
	"collab/internal/ops"
)

// digestRows is how much of each part of a digest is printed, unless --limit says otherwise.
const digestRows = 20

func logCommands() []command {
	return []command{{
		name: "log", args: "[ID]", summary: "what the team has done; with --since, what happened while you slept",
		details: "ID keeps to one task or flag.",
		options: []cli.Flag{
			value("since", "sum up what landed, was decided, was overridden and is stuck since `WHEN`: 8h, 2d, 23:00 or a date"),
			toggle("all", "with --since, list every event instead"),
			value("by", "only what this `NAME`, a person or an agent, did"),
			number("limit", "at most the latest `N` events"),
		},
		run: func(in *invocation) error {
			request := ops.LogRequest{Since: in.options.String("since"), About: in.arg(0), By: in.options.String("by"), Limit: in.options.Int("limit")}
			return do(in, ops.Log, request, func(p *printer, r ops.LogResult) {
				if r.Digest == nil || in.options.Bool("all") || request.About != "" {
					printEvents(p, r)
				} else {
					printDigest(p, r, cmp.Or(request.Limit, digestRows))
				}
				p.freshness(ops.Freshness{Stale: r.Stale, StaleReason: r.StaleReason, SyncedAt: r.SyncedAt})
			})
		},
	}}
}

const logTime = "Jan 2 15:04"

func eventLine(update ops.Update) string {
	return update.At.Local().Format(logTime) + "  " + text.Line(update.By+" "+update.Text, 4*titleWidth)
}

func printEvents(p *printer, r ops.LogResult) {
	if len(r.Events) == 0 {
		p.line("No events.")
	} else if r.Earlier {
		p.line("(Earlier events are left out: raise --limit, or use --since.)")
	}
	for _, update := range r.Events {
		p.line("%s", eventLine(update))
	}
}

func printDigest(p *printer, r ops.LogResult, rows int) {
	d := r.Digest
	p.line("Since %s: %d landed, %d decided, %d overridden, %d stuck.", r.Since.Local().Format(logTime), len(d.Landed), len(d.Decided), len(d.Overridden), len(d.Stuck))
	printDigestPart(p, "Landed", d.Landed, rows, eventLine)
	printDigestPart(p, "Decided", d.Decided, rows, func(decided ops.Decided) string {
		if decided.Outcome == "" {
			return eventLine(decided.Update)
		}
		return eventLine(decided.Update) + " [" + short(decided.Outcome) + "]"
	})
	printDigestPart(p, "Overrides", d.Overridden, rows, eventLine)
	printDigestPart(p, "Said in your name", d.Said, rows, func(said ops.Update) string {
		return said.At.Local().Format(logTime) + "  " + text.Line(said.Subject+" "+said.Text, text.MaxText)
	})
	printDigestPart(p, "Stuck now", d.Stuck, rows, func(stuck ops.Stuck) string { return text.Line(stuck.Text, 4*titleWidth) })
	var other []string
	for _, kind := range slices.Sorted(maps.Keys(d.Other)) {
		other = append(other, fmt.Sprintf("%s %d", short(kind), d.Other[kind]))
	}
	if len(other) > 0 {
		p.line("\nOther events: %s. Add --all to list them.", strings.Join(other, ", "))
	}
}

func printDigestPart[T any](p *printer, title string, items []T, rows int, line func(T) string) {
	if len(items) == 0 {
		return
	}
	p.heading("%s", title)
	for _, item := range items[:min(len(items), rows)] {
		p.line("  %s", line(item))
	}
	if len(items) > rows {
		p.line("  and %d more: raise --limit", len(items)-rows)
	}
}
