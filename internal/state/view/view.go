// Package view has the parts of results that several features return, and the words for them.
package view

import (
	"cmp"
	"time"

	"collab/gitstate"
	"collab/gitstate/tree"
	"collab/internal/leaf/list"
	"collab/internal/leaf/words"
)

// Delivery is embedded in the result of a queued write.
type Delivery struct {
	// Queued says that the remote does not have it yet.
	Queued bool `json:"queued"`
}

// MarkQueued is for the runtime.
func (d *Delivery) MarkQueued(string) { d.Queued = true }

// Receipt is Delivery for a write that makes something with an id.
type Receipt struct {
	// ID is provisional while Queued, and stays valid afterwards.
	ID string `json:"id"`
	Delivery
}

// MarkQueued is for the runtime.
func (r *Receipt) MarkQueued(ref string) { r.ID, r.Queued = ref, true }

// Warned is embedded in a result that has warnings. They are our own words, and may name commands.
type Warned struct {
	Warnings []string `json:"warnings"`
}

// Respell has a surface spell those commands.
func (w *Warned) Respell(respell func(string) string) { w.Warnings = list.Map(w.Warnings, respell) }

// Age says how recent a read is. A result embeds it or Freshness, and the runtime fills it in.
type Age struct {
	// Stale says that the remote has not confirmed this state lately, and StaleReason why.
	Stale       bool               `json:"stale"`
	StaleReason gitstate.Staleness `json:"stale_reason,omitempty"`
	SyncedAt    time.Time          `json:"synced_at"`
}

// Freshness is Age with the records that were set aside. Finding those means reading every task.
type Freshness struct {
	Age
	Broken []tree.Broken `json:"broken"`
}

func (a *Age) fill(age Age, _ func() []tree.Broken) { *a = age }

func (f *Freshness) fill(age Age, broken func() []tree.Broken) {
	f.Age, f.Broken = age, list.OrEmpty(append(broken(), f.Broken...))
}

// Fill completes the Age or Freshness, if any, in a pointer to a result.
func Fill(result any, age Age, broken func() []tree.Broken) {
	if embeds, ok := result.(interface {
		fill(Age, func() []tree.Broken)
	}); ok {
		embeds.fill(age, broken)
	}
}

// Warn says so if the read is old.
func (a Age) Warn(p *words.Printer) {
	if a.Stale {
		p.Heading("%s: this is the state as of %s. `collab doctor` says why.", cmp.Or(a.StaleReason.Label(), "Stale"), a.SyncedAt.Local().Format("Jan 2 15:04:05"))
	}
}

// Warn says what makes the read less than the whole truth.
func (f Freshness) Warn(p *words.Printer) {
	f.Age.Warn(p)
	SayBroken(p, f.Broken)
}

// SayBroken names the first records that were set aside.
func SayBroken(p *words.Printer, broken []tree.Broken) {
	const mostNamed = 5
	if len(broken) > 0 {
		p.Heading("Set aside, because they cannot be read (%d)", len(broken))
	}
	for _, record := range list.First(broken, mostNamed) {
		p.Line("  %s: %s", words.Short(record.Path), record.Reason)
	}
}
