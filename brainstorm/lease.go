package brainstorm

import (
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/text"
)

const leasePath = dir + "/lease.yaml"

// LeaseLength is how long others are told that someone is writing a plan. The lease only saves
// wasted effort: that two plans make one set of tasks follows from the basis.
const LeaseLength = 6 * time.Minute

// Hold is the consolidation lease.
type Hold struct {
	Holder      string `yaml:"holder"`
	lease.Lease `yaml:",inline"`

	Unknown tree.Unknown `yaml:",inline"`
}

// Holding returns the consolidation lease, unless there is none or it has expired.
func Holding(v *tree.View, now lease.Now) *Hold {
	hold := tree.Load[Hold](v, leasePath).Value
	if hold == nil || hold.Holder == "" || hold.Standing(now) == lease.Expired {
		return nil
	}
	return hold
}

// CheckFree refuses while another agent is consolidating.
func CheckFree(v *tree.View, agent string, now lease.Now) error {
	hold := Holding(v, now)
	if hold == nil || hold.Holder == agent {
		return nil
	}
	standing := text.Span(min(hold.ExpiresAt().Sub(now.Time), hold.Length())) + " left"
	if hold.Standing(now) == lease.PossiblyExpired {
		standing = "possibly expired"
	}
	return fault.New(fault.Held, "%s is consolidating the brainstorm (%s).", text.Line(hold.Holder, 80), standing).
		WithHint("Wait for their tasks to appear in `collab task list`, or take over with `collab brainstorm consolidate --begin --steal`.")
}

// Take starts or renews the lease, whoever has it.
func Take(tx *tree.Tx, agent string, now lease.Now) *Hold {
	if before := Holding(&tx.View, now); before == nil || before.Holder != agent {
		tx.Record(tree.Event{Kind: "consolidating", By: agent, Text: "began to consolidate the brainstorm"})
	}
	hold := &Hold{Holder: agent, Lease: now.Stamp(LeaseLength)}
	tree.Save(tx, leasePath, hold)
	return hold
}

// Release gives the lease up, and reports whether the agent had it.
func Release(tx *tree.Tx, agent string) bool {
	hold := tree.Load[Hold](&tx.View, leasePath).Value
	if hold == nil || hold.Holder != agent {
		return false
	}
	tx.Delete(leasePath)
	tx.Record(tree.Event{Kind: "consolidating", By: agent, Text: "stopped consolidating the brainstorm"})
	return true
}
