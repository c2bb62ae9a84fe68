package queuing

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/local"
	"collab/internal/state/team"
)

// A verify that hangs cannot be told from one that is slow, so it only ceases to keep others
// waiting, for its place in the queue and for its slot on this machine. Stopping it is left to a
// person, if there is one.

const leastPatience = 15 * time.Minute

// Patience is the setting for that.
var Patience = local.Setting{
	Key: "verify_patience", Default: text.Span(leastPatience), About: "the least time for which a verify may keep other landings waiting",
	Check: func(value string) error {
		_, err := text.ParseDuration("verify_patience", value)
		return err
	},
}

func patienceSetting(clone local.Clone) time.Duration {
	least, _ := text.ParseDuration("", clone.Settings()[Patience.Key]) // It was checked when it was set.
	return cmp.Or(least, leastPatience)
}

func (v *Verifier) patience() time.Duration {
	return v.runs().Patience(v.digest(), patienceSetting(v.Clone))
}

// FirstLimit is when a command whose usual time is unknown is stopped, if nobody is there to do it.
func FirstLimit(clone local.Clone) time.Duration { return 4 * patienceSetting(clone) }

// limit is when a run is stopped, or zero for never. It is longer until a pass has shown what is usual.
func (v *Verifier) limit() time.Duration {
	if v.Code.Limit == 0 || v.runs().Usual(v.digest()) == 0 {
		return v.Code.Limit
	}
	return 2 * v.patience()
}

// stepAside gives up the place of an overdue run at the head, if anyone is behind it. Further back
// it delays nobody yet, and may only have caught the hang of a change ahead.
func (p *Place) stepAside(ctx context.Context, seen sight, c candidate) {
	took := time.Since(p.running.since)
	if p.aside != nil || len(seen.ahead) > 0 || seen.length < 2 || took < p.patience() {
		return
	}
	notice, err := ops.Do(ctx, p.Client, giveWay, overdue{ID: p.entry.ID, Task: p.Task, Took: took})
	if err != nil {
		return // The next look tries again.
	}
	p.aside = &c
	p.Say("%s", notice)
	p.Warn("Verify took over %s, so others were let past.", text.Span(took))
}

// awaitAside sees that run to its end, whatever lands meanwhile, and after a pass takes a new place.
func (p *Place) awaitAside(ctx context.Context, seen sight) error {
	if !p.passed(*p.aside) {
		return p.verify(ctx, seen, *p.aside)
	}
	p.stopRun()
	p.aside = nil
	p.Say("Verify has passed, and %s goes to the back of the queue.", p.Task)
	return p.enter(ctx)
}

type overdue struct {
	ID   string        `json:"id"`
	Task string        `json:"task"`
	Took time.Duration `json:"took"`
}

// giveWay tells the lander's person too, since an agent that waits for land hears nothing.
var giveWay = ops.Write(spec.Op{Name: "queue give-way"}, func(w *team.Writer, request overdue) (string, error) {
	notice := fmt.Sprintf("The verify of %s has run for %s and may be hung, so it has lost its place in the landing queue. It goes on, and queues again if it passes. "+
		"If it is hung, stop that `collab land`, mend the cause and land again.", request.Task, text.Span(request.Took))
	w.Post(inbox.Message{Kind: inbox.Overdue, To: []string{w.Me.Handle}, Subject: request.Task, Text: tree.Text(notice)})
	_, err := takeOut(w, departure{request.ID})
	return notice, err
}, nil)
