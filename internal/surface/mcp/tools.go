package mcp

import (
	"cmp"
	"slices"
	"strings"

	"collab/internal/leaf/list"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/table"
)

// A tool is a few related operations, since every tool on offer costs an agent context.
type tool struct {
	name, about string
	// defaultAction is for a call that names none. If it is empty, it is the tool's own name.
	defaultAction string
	destructive   bool
	// paged gives a long result in pages. Each runs the operation again, so it must change nothing.
	paged bool

	// actions come from the operations that name the tool, the default first.
	actions []action
}

// tools is everything that agents are offered. What belongs to a person is left out: starting,
// ending and leaving a session, recovery, settings and the worker.
func tools() []tool {
	all := []tool{
		{name: "status", paged: true, about: "The session in brief: who you are, who waits on you, the team, claims, open flags and ready tasks. Start here."},
		{name: "show", defaultAction: "task", paged: true, about: "Read the team's state in detail."},
		{name: "wait", about: "Hear what is new, most important first. Each item is given once."},
		{name: "join", about: "Join the team's session from this clone, or take a role in it. Gives the role's brief and the latest news."},
		{name: "add_task", about: "Add a task to the team's backlog. An open one with that title is returned instead."},
		{name: "edit_task", defaultAction: "edit", destructive: true, about: "Change the backlog."},
		{name: "claim", about: "Take a task, so that nobody else builds it. Without an id, the best ready one. Gives its details. Exactly one claimant wins; the error held names who did. The lease renews itself."},
		{name: "reserve", about: "Keep other agents off the paths that you will change, until your task ends. The error reserved names whoever has them."},
		{name: "land", about: "Push a task's commits. Commit in its worktree first. If the error is unconfirmed, ask the user to confirm the push."},
		{name: "flag", defaultAction: "add", about: "Keep moving without waiting for a person."},
		{name: "override", destructive: true, about: "Replace a flagged decision. Reopens its task and sends what was built on it back for rework. Only with the user's own decision."},
		{name: "finish", defaultAction: "done", about: "End your claim on a task without landing code. Refused with lease_lost if it is no longer yours."},
		{name: "message", defaultAction: "send", about: "Talk to teammates. Works offline: it is queued, and sent once."},
		{name: "brainstorm", defaultAction: "add", about: "Turn the team's ideas into tasks."},
	}
	operations := table.Operations()
	for i := range all {
		all[i].collect(operations)
	}
	return all
}

func (t *tool) collect(operations []ops.Operation) {
	t.actions = []action{{name: cmp.Or(t.defaultAction, t.name)}}
	for _, op := range operations {
		place := op.Spec().Tool
		if place.Name != t.name {
			continue
		}
		i := slices.IndexFunc(t.actions, func(a action) bool { return a.name == place.Action })
		if i < 0 {
			i, t.actions = len(t.actions), append(t.actions, action{name: place.Action})
		}
		t.actions[i].ops = append(t.actions[i].ops, op)
	}
}

// An action is one operation, or several that differ in their required fields.
type action struct {
	name string
	ops  []ops.Operation
}

// agentFields are those that an agent may set. Any other stays out of reach, such as one that
// would run a command, read a file or confirm a push.
func agentFields(op ops.Operation) []spec.Field {
	return list.Keep(op.Spec().Fields(), func(field spec.Field) bool { return field.ForAgents })
}

// fields are those of all the action's operations. One is required only if each requires it.
func (a action) fields() (fields []spec.Field) {
	for _, op := range a.ops {
		for _, field := range agentFields(op) {
			for _, other := range a.ops {
				field.Required = field.Required && named(agentFields(other), field.Name).Required
			}
			if named(fields, field.Name).Name == "" {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

func named(fields []spec.Field, name string) spec.Field {
	return list.Find(fields, func(field spec.Field) bool { return field.Name == name })
}

// signature is like "tasks(states?, limit=100)".
func (a action) signature() string {
	return a.name + "(" + strings.Join(list.Map(a.fields(), func(field spec.Field) string {
		switch {
		case field.Required:
			return field.Name
		case field.AgentDefault != "":
			return field.Name + "=" + field.AgentDefault
		default:
			return field.Name + "?"
		}
	}), ", ") + ")"
}
