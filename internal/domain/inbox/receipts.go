package inbox

import (
	"fmt"
	"maps"
	"slices"

	"collab/gitstate/tree"
)

const (
	receiptsDir = "receipts"
	perReceipt  = 1000
)

// receipt is the record receipts/<handle>/<thousand>.yaml: what one person has acknowledged.
type receipt struct {
	// Person holds for all of their agents, and Agents for one each.
	Person  Ranges            `yaml:"person,omitempty"`
	Agents  map[string]Ranges `yaml:"agents,omitempty"`
	Unknown tree.Unknown      `yaml:",inline"`
}

func receiptPath(handle string, n int) string {
	return fmt.Sprintf("%s/%s/%03d.yaml", receiptsDir, handle, n/perReceipt)
}

// loadReceipt takes a broken record for an empty one, which only shows messages again.
func loadReceipt(v *tree.View, handle string, n int) receipt {
	if record := tree.Load[receipt](v, receiptPath(handle, n)); record.Value != nil {
		return *record.Value
	}
	return receipt{}
}

// Acked reports whether the nth message has been dealt with, as far as a reader is concerned.
func Acked(v *tree.View, r Recipient, n int) bool {
	stored := loadReceipt(v, r.handle(), n)
	return stored.Person.Has(n) || stored.Agents[r.Agent].Has(n)
}

// Ack marks messages as dealt with. Doing so again changes nothing.
func Ack(tx *tree.Tx, r Recipient, messages ...*Message) {
	type batch struct{ personal, own []int }
	batches := map[int]batch{}
	for _, message := range messages {
		b := batches[message.Number/perReceipt]
		if message.personal(r) {
			b.personal = append(b.personal, message.Number)
		} else {
			b.own = append(b.own, message.Number)
		}
		batches[message.Number/perReceipt] = b
	}
	for thousand, b := range batches {
		stored := loadReceipt(&tx.View, r.handle(), thousand*perReceipt)
		stored.Person = stored.Person.With(b.personal...)
		if len(b.own) > 0 {
			agents := map[string]Ranges{}
			maps.Copy(agents, stored.Agents)
			agents[r.Agent], stored.Agents = agents[r.Agent].With(b.own...), agents
		}
		tree.Save(tx, receiptPath(r.handle(), thousand*perReceipt), &stored)
	}
}

// AckedBy lists the people and agents that have acknowledged the nth message.
func AckedBy(v *tree.View, n int) []string {
	names := []string{}
	for _, person := range v.List(receiptsDir) {
		stored := loadReceipt(v, person.Name, n)
		if stored.Person.Has(n) {
			names = append(names, person.Name)
		}
		for agent, acked := range stored.Agents {
			if acked.Has(n) {
				names = append(names, agent)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
