package cli

import (
	"fmt"
	"strings"

	"collab/claims"
	"collab/internal/leaf/text"
	"collab/internal/ops"
)

// readyShown is how many ready tasks a glance has room for.
const readyShown = 8

func runStatus(in *invocation) error {
	var request ops.StatusRequest
	if !in.json() {
		request.Limit = readyShown
	}
	return do(in, ops.Status, request, printStatus)
}

func printStatus(p *printer, r ops.StatusResult) {
	printNeeds(p, r)
	title := "Session " + short(r.Session)
	if r.Agent != "" {
		title += ", where you are " + r.Agent
	}
	switch left := r.Deadline.Sub(r.Now); {
	case r.EndedBy != "":
		title += "; ended by " + short(r.EndedBy)
	case left > 0:
		title += "; " + text.Span(left) + " to the deadline"
	}
	p.heading("%s", title)
	var rows [][]string
	for _, person := range r.Participants {
		for _, agent := range person.Agents {
			seen := "seen " + text.Span(r.Now.Sub(agent.LastSeen)) + " ago"
			rows = append(rows, []string{agent.Agent, strings.TrimSpace(agent.Role + " " + agent.Model), describeState(agent), seen, short(agent.Activity)})
		}
	}
	p.table(rows)
	printStatusFlags(p, r.Flags, r.FlagCount)
	if r.EndedBy != "" {
		r.Ready = nil
	}
	printWork(p, r.Claims, r.Ready, r.Counts)
	printOutboxSummary(p, r.Outbox)
	if r.Worker != "" {
		p.heading("%s", text.Line(r.Worker, 4*titleWidth))
	}
	if r.Rewritten {
		p.heading("The branch's history was rewritten, and this clone has adopted it. `collab recover` erases the old one here.")
	}
	p.freshness(r.Freshness)
}

func describeState(agent ops.AgentView) string {
	if agent.Detail == "" {
		return string(agent.State)
	}
	return fmt.Sprintf("%s (%s)", agent.State, agent.Detail)
}

func printNeeds(p *printer, r ops.StatusResult) {
	if len(r.WaitingOnYou) > 0 {
		p.heading("Waiting on you")
	}
	for _, waiting := range r.WaitingOnYou[:min(len(r.WaitingOnYou), 2*readyShown)] {
		if since := text.Span(r.Now.Sub(waiting.Since)); waiting.ID == "" {
			p.line("  %s has been blocked for %s: %s", short(waiting.From), since, short(waiting.Text))
		} else {
			p.line("  %s asked %s ago: %s (collab answer %s TEXT)", short(waiting.From), since, short(waiting.Text), waiting.ID)
		}
	}
	if r.Unread > 0 {
		p.heading("%s in your inbox: collab inbox", text.Count(r.Unread, "item"))
	}
}

func printWork(p *printer, held []ops.ClaimView, ready []ops.TaskView, counts ops.Counts) {
	if len(held) > 0 {
		p.heading("Claimed")
		printClaimTable(p, held)
	}
	if len(ready) > 0 {
		p.heading("Ready")
		var rows [][]string
		for _, task := range ready[:min(len(ready), readyShown)] {
			rows = append(rows, []string{task.ID, short(task.Title), taskRemarks(task)})
		}
		if p.table(rows); counts[claims.Ready] > len(rows) {
			p.line("  and %d more", counts[claims.Ready]-len(rows))
		}
	}
	switch summary := describeCounts(counts); {
	case summary == "":
		p.heading("No tasks yet. Add one with `collab task add TITLE`, or a list with `collab task import FILE`.")
	case len(ready) > 0:
		p.heading("%s. Take one with `collab next`.", summary)
	default:
		p.heading("%s.", summary)
	}
}

func describeCounts(counts ops.Counts) string {
	var parts []string
	for _, state := range []claims.State{claims.Ready, claims.Claimed, claims.Blocked, claims.Review, claims.Done, claims.Failed, claims.Cancelled} {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], strings.Replace(string(state), "review", "in review", 1)))
		}
	}
	return strings.Join(parts, ", ")
}

func printOutboxSummary(p *printer, outbox ops.OutboxResult) {
	if len(outbox.Queued) > 0 {
		p.heading("%s queued here: collab outbox", text.Count(len(outbox.Queued), "item"))
		printDeliveryTrouble(p, outbox)
	}
	if len(outbox.SetAside) > 0 {
		p.heading("%s set aside, undelivered: collab outbox", text.Count(len(outbox.SetAside), "item"))
	}
}

func printDeliveryTrouble(p *printer, outbox ops.OutboxResult) {
	if outbox.LastError == "" {
		return
	}
	if p.line("  Last error: %s", outbox.LastError); outbox.NextTry.IsZero() {
		p.line("  Next try: with your next command")
	} else {
		p.line("  Next try: %s", outbox.NextTry.Local().Format("15:04:05"))
	}
}
