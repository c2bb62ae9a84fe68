package hooks

import (
	"context"
	"io"
	"strings"
	"time"

	"collab/internal/feature/assistant"
	"collab/internal/feature/messages"
	"collab/internal/feature/views"
	"collab/internal/runtime/ops"
)

// Connect opens a client for a folder; an empty one is the working directory.
type Connect func(ctx context.Context, dir string) (*ops.Client, error)

// patience is for a daemon that is stuck. It is inside the ten seconds that the plugin allows.
const patience = 5 * time.Second

// Serve answers one hook event. It has no way to fail: whatever goes wrong, it prints nothing.
func Serve(ctx context.Context, in io.Reader, out io.Writer, connect Connect) {
	exchange(in, out, func(event Event) *Answer {
		dir, answer := event.Dir, handlerOf(event)
		if answer == nil {
			return nil
		}
		if file := event.editedFile(); file != "" {
			dir, _ = resolve(event.Dir, file)
		}
		client, err := connect(ctx, dir)
		if err != nil || !client.Service.Joined() && !concernsOutsider(client, event) {
			return nil
		}
		return answer(ctx, client.Cached(), event)
	})
}

type handler func(context.Context, *ops.Client, Event) *Answer

func handlerOf(event Event) handler {
	switch {
	case event.Name == preToolUse && event.editedFile() != "":
		return beforeEdit
	case event.Name == preToolUse && event.Tool == "AskUserQuestion":
		return beforeQuestion
	case event.Name == postToolUse && event.Tool == "AskUserQuestion":
		return afterQuestion
	case event.Subagent != "":
		return nil // What a subagent is told, the agent itself would never hear.
	}
	switch event.Name {
	case sessionStart:
		return atStart
	case promptSubmit:
		return onPrompt
	case promptExpansion:
		if isCollaborate(event.Command) {
			return onSlash
		}
	case postToolUse, postToolBatch:
		return betweenTools
	case stop:
		return atStop
	case stopFailure, notification:
		return onIdle
	}
	return nil
}

// concernsOutsider admits what is needed to type /collaborate join, or to take that back.
func concernsOutsider(c *ops.Client, event Event) bool {
	return event.Name == promptExpansion || event.Name == promptSubmit && recall(c).Typed != nil
}

// ask calls an operation. A failure gives the zero result, for which every hook says nothing.
func ask[Q, R any](ctx context.Context, c *ops.Client, op *ops.Op[Q, R], request Q) (result R) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if answered, err := ops.Do(ctx, c, op, request); err == nil {
		result = answered
	}
	return result
}

func atStart(ctx context.Context, c *ops.Client, event Event) *Answer {
	brief := ask(ctx, c, views.Briefing, ops.None{})
	if brief.Agent == "" {
		return nil
	}
	if event.Source != "compact" {
		_ = remember(c, func(talk *conversation) {
			*talk = conversation{Client: talk.Client, Wakes: talk.Wakes, Idle: true, Heard: brief.LastMessage}
		})
	}
	return event.addContext(briefing(brief, recall(c).Working))
}

func onPrompt(ctx context.Context, c *ops.Client, event Event) *Answer {
	typed := !strings.HasPrefix(event.Prompt, "<task-notification>")
	first, _ := firstWord(event.Prompt)
	urgent := ask(ctx, c, messages.TakeUrgent, messages.UrgentRequest{OnDuty: !typed && recall(c).Working})
	_ = remember(c, func(talk *conversation) {
		talk.Idle = false
		if typed {
			talk.Typed, talk.Heard, talk.Pushes = nil, urgent.LastMessage, 0
			talk.Working = talk.Working && strings.HasPrefix(first, "/") && isCollaborate(first[1:])
		}
	})
	noteActive(c)
	if !typed {
		return event.addContext(delivery(urgent) + offered(urgent.Offer))
	}
	decided := ask(ctx, c, assistant.Back, assistant.BackRequest{}).Decisions
	return event.addContext(delivery(urgent) + decidedMeanwhile(decided))
}

func betweenTools(ctx context.Context, c *ops.Client, event Event) *Answer {
	if recall(c).Idle { // Another plugin's Stop hook has kept the turn going.
		_ = remember(c, func(talk *conversation) { talk.Idle = false })
		noteActive(c)
	}
	return event.addContext(delivery(ask(ctx, c, messages.TakeUrgent, messages.UrgentRequest{})))
}

func atStop(ctx context.Context, c *ops.Client, event Event) *Answer {
	if !event.Continued {
		if news := delivery(ask(ctx, c, messages.TakeUrgent, messages.UrgentRequest{})); news != "" {
			return keepGoing(news)
		}
	}
	if reason := pushBack(ctx, c); reason != "" {
		return keepGoing(reason)
	}
	return onIdle(ctx, c, event)
}
