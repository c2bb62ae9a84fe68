package inbox

import (
	"collab/gitstate/tree"
)

// longestExchange is how many messages in a row may pass between models and still wake one.
const longestExchange = 5

// Wakes reports whether an idle agent should be woken: for an unseen urgent message, numbered above
// after, that is neither a remark to everyone nor just prolongs an exchange between models.
func (x Index) Wakes(v *tree.View, r Recipient, after int) bool {
	for rank := RankAlarm; rank.Urgent(); rank++ {
		for n := range x.Numbers(rank, true).All() {
			if n <= after {
				continue
			}
			if message := Get(v, n); message != nil && message.Calls(r) && (!message.Kind.Spoken() || !prolongsExchange(v, r, n, after)) {
				return true
			}
		}
	}
	return false
}

// prolongsExchange counts, back from the nth message, those that models wrote to or as the recipient.
func prolongsExchange(v *tree.View, r Recipient, n, after int) bool {
	const farthest = 500
	run := 0
	for i := n; i > max(after, n-farthest) && run <= longestExchange; i-- {
		message := Get(v, i)
		if message == nil || !message.Kind.Spoken() {
			continue
		}
		if message.From != r.Agent && !message.Calls(r) {
			continue
		}
		if !message.ByModel && message.Via == "" {
			break
		}
		run++
	}
	return run > longestExchange
}
