package mcp

import (
	"cmp"
	"context"
	"encoding/json"

	"collab/internal/runtime/ops"
)

// tools is everything that agents are offered. What belongs to a person is left out: starting,
// ending and leaving a session, recovery, settings and the worker.
func tools() []tool {
	return []tool{
		{
			name: "status", about: "The session at a glance: who you are, who waits on you, the team, claims, open flags and ready tasks. Start here.",
			actions: []action{{name: "status", op: ops.Status, takes: "limit?", defaults: map[string]string{"limit": "20"}}},
			explain: map[string]string{"limit": "list at most this many ready tasks; 20 by default"},
		},
		{
			name: "show", about: "Read the team's state in detail.", paged: true,
			actions: []action{
				{name: "task", op: ops.TaskShow, takes: "id", about: "description, notes, results it builds on, and decisions in force; read it before you build"},
				{name: "tasks", op: ops.TaskList, takes: "states? limit?", about: "the backlog", defaults: map[string]string{"limit": "100"}},
				{name: "flags", op: ops.FlagList, takes: "task? open?", about: "decisions that agents took, open ones first"},
				{name: "inbox", op: ops.Inbox, takes: "limit? skip?", about: "your messages, until you ack them"},
				{name: "thread", op: ops.Thread, takes: "id", about: "a message in full, with its exchange"},
				{name: "ideas", op: ops.BrainstormShow, takes: "pending?", about: "everyone's brainstorm"},
				{name: "reservations", op: ops.Reservations, about: "who has reserved which paths"},
				{name: "conflicts", op: ops.Conflicts, about: "which tasks in flight will collide, and in which files"},
			},
			explain: map[string]string{"id": "a task like T4, or a message like M4", "limit": "at most this many; 100 tasks or 50 messages by default"},
		},
		{
			name: "wait", about: "Hear what is new, most important first. Each item is given once.",
			actions: []action{
				// Clients commonly give up on a call after a minute.
				{name: "wait", op: ops.Wait, takes: "timeout? limit?", about: "park until something needs you; the error timeout means that nothing did", defaults: map[string]string{"timeout": `"50s"`}, then: markSeen},
				{name: "sync", op: ops.Sync, takes: "limit?", about: "return at once, with routine news too", then: markSeen},
			},
			explain: map[string]string{"timeout": "like 90s; 50s by default, at most 15m"},
		},
		{
			name: "join", about: "Join the team's session from this clone, or take a role in it. Gives the role's brief and the latest news.",
			actions: []action{{name: "join", op: ops.Join, takes: "as? role? model?"}},
		},
		{
			name: "add_task", about: "Add a task to the team's backlog.",
			actions: []action{{name: "add_task", op: ops.TaskAdd, takes: "title body? id? after? type? priority? category? paths?"}},
		},
		{
			name: "claim", about: "Take a task, so that nobody else builds it. Without an id, the best ready one. Exactly one claimant wins; the error held names who did. The lease renews itself.",
			actions: []action{
				{name: "claim", op: ops.Claim, without: ops.Next, takes: "id?", about: "only claim it"},
				{name: "work", op: ops.Work, takes: "id?", about: "claim it, and get a git worktree to build it in"},
			},
		},
		{
			name: "reserve", about: "Keep other agents off the paths that you will change, until your task ends. The error reserved names whoever has them.",
			actions: []action{
				{name: "reserve", op: ops.Reserve, takes: "globs task?", about: "take all of them, or none"},
				{name: "release", op: ops.Unreserve, takes: "globs? all?", about: "give them back early"},
			},
			explain: map[string]string{"globs": "files, folders or globs from the repository's root, like src/api/**"},
		},
		{
			// Without "yes": where pushes need confirming, an agent must not confirm its own.
			name: "land", about: "Push a task's commits. Commit in its worktree first. If the error is unconfirmed, ask the user to confirm the push.",
			actions: []action{
				{name: "land", op: ops.Land, takes: "id? message? from? review?", about: "squash-merge onto the default branch, verify, push, and finish the task; a conflict changes nothing"},
				{name: "checkpoint", op: ops.Checkpoint, takes: "id? note? from?", about: "push only the task's branch, so that someone could take over"},
			},
		},
		{
			name: "flag", about: "Keep moving without waiting for a person.",
			actions: []action{
				{name: "add", op: ops.FlagAdd, takes: "task decision why? alternatives?", about: "record a choice that you made, then go on; people may override it later"},
				{name: "ack", op: ops.FlagAck, takes: "ids", about: "confirm that you have taken in an override; only people accept decisions"},
			},
		},
		{
			name: "override", about: "Replace a flagged decision. Reopens its task and sends what was built on it back for rework. Only with the user's own decision.",
			actions: []action{{name: "override", op: ops.Override, takes: "id decision why? replace?"}}, destructive: true,
		},
		{
			name: "finish", about: "End your claim on a task without landing code. Refused with lease_lost if it is no longer yours.",
			actions: []action{
				{name: "done", op: ops.Done, takes: "id note? result?", about: "it is finished; unblocks what waits for it"},
				{name: "release", op: ops.Release, takes: "id note?", about: "give it back"},
				{name: "fail", op: ops.Fail, takes: "id note", about: "it cannot be done; say why"},
				{name: "handoff", op: ops.Handoff, takes: "id to note?", about: "pass it to another agent"},
			},
		},
		{
			name: "message", about: "Talk to teammates. Works offline: it is queued, and sent once.",
			actions: []action{
				{name: "send", op: ops.Send, takes: "to text room?", about: "tell someone"},
				{name: "ask", op: ops.Ask, takes: "to text room?", about: "put a question, which stays pending until answered"},
				{name: "answer", op: ops.Answer, takes: "id text withdraw?", about: "reply, which also acks"},
				{name: "ack", op: ops.Ack, takes: "ids", about: "take messages that you have dealt with out of your inbox"},
				{name: "activity", op: ops.Activity, takes: "note state? eta? blocked_on?", about: "show the team what you are doing, without notifying them"},
			},
		},
		{
			name: "brainstorm", about: "Turn the team's ideas into tasks.",
			actions: []action{
				{name: "add", op: ops.BrainstormAdd, takes: "text", about: "share the user's ideas, only once they have accepted the wording"},
				{name: "begin", op: ops.ConsolidateBegin, about: "tell the team that you are consolidating, and get the ideas and the rules for a plan"},
				{name: "consolidate", op: ops.Consolidate, takes: "plan? dry_run?", about: "check a plan and add its tasks; `collab brainstorm consolidate --schema` prints its schema"},
				{name: "cancel", op: ops.ConsolidateCancel, about: "say that you have stopped consolidating"},
			},
		},
	}
}

// markSeen keeps delivered items from being given again. A cancelled call has delivered none.
func markSeen(ctx context.Context, c *ops.Client, result json.RawMessage) error {
	var delivered ops.ItemsResult
	if err := json.Unmarshal(result, &delivered); err != nil || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	_, _ = ops.Do(ctx, c.Cached(), ops.MarkSeen, ops.SeenRequest{IDs: delivered.IDs()}) // At worst they are given twice.
	return nil
}
