package hooks

import (
	"context"
	"fmt"
	"io"
	"time"

	"collab/internal/feature/messages"
	"collab/internal/leaf/proc"
	"collab/internal/runtime/ops"
)

// wakeLine holds none of a teammate's words. The turn that it starts fires the prompt hook, which delivers them.
const wakeLine = "collab has urgent news from your team."

// A Monitor wakes an idle agent: the client starts a turn for each line that it prints.
type Monitor struct {
	Connect Connect
	Out     io.Writer
	// Client is the id of the client's process, and Budget the most wakes in an hour.
	Client, Budget int
}

// Run returns only once the client has gone, because the client also starts a turn when a monitor
// ends. So it outlasts errors, and waits outside a session for the user to join one.
func (m Monitor) Run(ctx context.Context) {
	client, _ := proc.Find(m.Client)
	var c *ops.Client
	for ctx.Err() == nil && client.Alive() {
		if c == nil {
			connected, err := m.Connect(ctx, "")
			if err != nil {
				proc.Sleep(ctx, 15*time.Second) // The folder may yet become a repository.
				continue
			}
			c = connected.Cached()
			c.Caller.Background, c.Caller.PID = true, m.Client
		}
		if tip := m.look(ctx, c, proc.Uptime()); tip == "" || !awaitChange(ctx, c, tip) {
			proc.Sleep(ctx, time.Second)
		}
	}
}

// look wakes the agent if that is due. If only news is lacking, it returns the commit that it read.
func (m Monitor) look(ctx context.Context, c *ops.Client, now time.Duration) (tip string) {
	talk := recall(c)
	_, allowed := talk.Wakes.Add(now, m.Budget)
	if !talk.Idle || !allowed || !c.Service.Joined() {
		return ""
	}
	news := ask(ctx, c, messages.ShouldWake, messages.ShouldWakeRequest{After: talk.Heard, OnDuty: talk.Working})
	if !news.Wake {
		return news.Tip
	}
	woken := false
	err := remember(c, func(talk *conversation) {
		if talk.Idle { // The user may have typed meanwhile.
			talk.Wakes, woken = talk.Wakes.Add(now, m.Budget)
			talk.Idle = !woken
		}
	})
	if err == nil && woken {
		_, _ = fmt.Fprintln(m.Out, wakeLine)
	}
	return ""
}

func awaitChange(ctx context.Context, c *ops.Client, tip string) bool {
	_, err := ops.Do(ctx, c, ops.Await, ops.AwaitRequest{Tip: tip, Timeout: 10 * time.Second})
	return err == nil
}
