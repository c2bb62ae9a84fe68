package inbox

import (
	"collab/gitstate/tree"
)

// Index is one agent's local list of the messages that it has not acknowledged. It spares reading
// old messages again. If it is lost, they are only shown as unseen once more.
type Index struct {
	Agent string `json:"agent"`
	// Scanned is the latest message looked at, and Version its content, to notice a rewritten history.
	Scanned int    `json:"scanned"`
	Version string `json:"version"`
	// Receipts is the version of the person's receipts that Open reflects.
	Receipts string            `json:"receipts"`
	Open     [rankCount]Ranges `json:"open"`
	Seen     Ranges            `json:"seen"`
}

// Entry is a message with its importance to one reader.
type Entry struct {
	*Message
	Rank Rank
	Seen bool
}

// CatchUp takes in new messages and acknowledgements.
func (x *Index) CatchUp(v *tree.View, r Recipient) {
	last := Last(v)
	if x.Agent != r.Agent || x.Version != v.Version(pathOf(messagesDir, x.Scanned)) {
		*x = Index{Agent: r.Agent}
	}
	var added [rankCount][]int
	for n := max(x.Scanned+1, min(r.FirstPersonal, r.FirstGroup)); n <= last; n++ {
		if Acked(v, r, n) {
			continue
		}
		if message := Get(v, n); message != nil {
			if rank, concerns := message.RankFor(r); concerns {
				added[rank] = append(added[rank], n)
			}
		}
	}
	for rank := range x.Open {
		x.Open[rank] = x.Open[rank].With(added[rank]...)
	}
	x.Scanned, x.Version = last, v.Version(pathOf(messagesDir, last))
	if version := v.Version(receiptsDir + "/" + r.handle()); version != x.Receipts {
		x.Receipts = version
		x.dropAcked(v, r)
	}
}

func (x *Index) dropAcked(v *tree.View, r Recipient) {
	thousands := map[int]bool{}
	for _, open := range x.Open {
		for _, s := range open {
			for thousand := s.first / perReceipt; thousand <= s.last/perReceipt; thousand++ {
				thousands[thousand] = true
			}
		}
	}
	var spans Ranges
	for thousand := range thousands {
		stored := loadReceipt(v, r.handle(), thousand*perReceipt)
		spans = append(append(spans, stored.Person...), stored.Agents[r.Agent]...)
	}
	acked := Ranges(nil).union(spans)
	for rank := range x.Open {
		x.Open[rank] = x.Open[rank].without(acked)
	}
	x.Seen = x.Seen.without(acked)
}

// Numbers returns the open messages of one rank, or only the unseen ones.
func (x Index) Numbers(rank Rank, unseen bool) Ranges {
	if unseen {
		return x.Open[rank].without(x.Seen)
	}
	return x.Open[rank]
}

// List returns up to limit open messages, most important and then oldest first, and how many there are.
func (x Index) List(v *tree.View, unseen bool, limit int) (entries []Entry, total int) {
	for rank := range rankCount {
		numbers := x.Numbers(rank, unseen)
		total += numbers.Len()
		for n := range numbers.All() {
			if len(entries) >= limit {
				break
			}
			if message := Get(v, n); message != nil {
				entries = append(entries, Entry{Message: message, Rank: rank, Seen: x.Seen.Has(n)})
			} else {
				total--
			}
		}
	}
	return entries, total
}
