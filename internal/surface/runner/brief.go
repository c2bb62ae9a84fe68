package runner

import (
	"context"
	"slices"
	"strings"
	"time"

	"collab/claims"
	"collab/internal/domain/attempts"
	"collab/internal/feature/messages"
	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
	"collab/internal/state/view"
)

// Brief is all that an agent is told for one attempt. A program gets it as JSON, and a model in words.
type Brief struct {
	Agent string `json:"agent"`
	// TeamBrief is the team's goal and conventions, and Role the brief of the agent's role.
	TeamBrief string    `json:"brief"`
	Role      string    `json:"role,omitempty"`
	Deadline  time.Time `json:"deadline,omitzero"`
	// Task has its description, notes, inputs and the decisions in force.
	Task view.Task `json:"task"`
	// Around are the tasks directly before and after it, and those that others are building.
	Around   []Neighbour     `json:"around"`
	Messages []messages.Item `json:"messages"`

	Worktree string `json:"worktree"`
	Branch   string `json:"branch"`
	// Base is the name to merge, like origin/main. HasCommits says that the branch has earlier work.
	Base       string   `json:"base"`
	HasCommits bool     `json:"has_commits"`
	Warnings   []string `json:"warnings,omitempty"`
	Verify     string   `json:"verify"`
	Allowed    []string `json:"allowed"`

	Attempt     int       `json:"attempt"`
	Now         time.Time `json:"now"`
	SecondsLeft int       `json:"seconds_left"`
	// Cause is why the task came back.
	Cause *attempts.Setback `json:"cause,omitempty"`
}

// Neighbour is another task that bears on the agent's.
type Neighbour struct {
	// Relation is "before", "after" or "alongside".
	Relation string `json:"relation"`
	claims.Summary
	Paths []string `json:"paths,omitempty"`
}

func (t *task) brief(ctx context.Context, record attempts.Record) (Brief, error) {
	brief, err := look(ctx, t.agent.Cached(), t.teamsPart)
	if err != nil {
		return brief, err
	}
	inbox, err := ops.Do(ctx, t.agent.Cached(), messages.Inbox, messages.InboxRequest{})
	if err != nil {
		return brief, err
	}
	// Notices of the job's earlier tasks would only mislead.
	brief.Messages = list.Keep(inbox.Items, func(item messages.Item) bool { return item.Subject == "" || item.Subject == t.id })
	head, err := t.head(ctx)
	brief.Worktree, brief.Branch, brief.Base = t.place.Path, t.place.Branch, t.code(ctx).Remote+"/"+t.place.Base
	brief.HasCommits, brief.Warnings = t.hasCommits(head), t.place.Warnings
	brief.Attempt, brief.Cause, brief.SecondsLeft = record.Attempts+1, record.Setback, int((t.caps.TaskTime - record.Time).Seconds())
	return brief, err
}

func (t *task) teamsPart(r *ops.Reading) (Brief, error) {
	inForce, err := commandsInForce(r)
	if err != nil {
		return Brief{}, err
	}
	task, err := r.Board().Task(t.id)
	if err != nil {
		return Brief{}, err
	}
	whole := view.NewTask(r.Reader, task)
	return Brief{
		Agent: r.Me.Agent, TeamBrief: string(r.Session.Brief), Role: r.Role().Brief, Deadline: r.Session.Deadline, Now: r.Now.Second(),
		Task: whole, Around: neighbours(r.Board(), whole), Verify: inForce.verify,
		Allowed: slices.Concat(gitCommands(), allowable(slices.Concat([]string{inForce.verify, inForce.setup}, t.request.Allow))),
	}, nil
}

// allowable splits commands at && too, because clients check each part of a list by itself.
func allowable(commands []string) (allowed []string) {
	for _, command := range commands {
		if strings.ContainsAny(command, `'"`) { // The && may be inside the quotes.
			allowed = append(allowed, strings.TrimSpace(command))
			continue
		}
		allowed = append(allowed, list.Map(strings.Split(command, "&&"), strings.TrimSpace)...)
	}
	return list.Distinct(list.Without(allowed, ""))
}

func neighbours(board claims.Board, own view.Task) []Neighbour {
	const mostOfEach = 15
	around := []Neighbour{}
	add := func(relation string, ids []string) {
		for _, other := range list.First(list.Without(ids, own.ID), mostOfEach) {
			if task := board.Find(other); task != nil {
				around = append(around, Neighbour{relation, board.Summarize(task), task.Paths})
			}
		}
	}
	add("before", own.After)
	add("after", own.Dependents)
	add("alongside", list.Map(board.Claims(), func(claim *claims.Claim) string { return claim.Task }))
	return around
}
