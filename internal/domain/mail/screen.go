package mail

import (
	"slices"
	"time"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/domain/turn"
)

// EscalateFromScreen tells an absent owner, wherever they look, of a question that waits on their agent's screen.
func EscalateFromScreen(tx *tree.Tx, now time.Time, agent, question string) {
	owner := presence.Handle(agent)
	if len(onScreen(&tx.View, agent, question)) > 0 {
		return
	}
	asked := inbox.Post(tx, inbox.Message{Kind: inbox.Question, From: agent, To: []string{owner}, ByModel: true, At: now, Text: tree.Text(question)})
	// The notice stands in for it, and the worker must not put it to the persona again.
	inbox.Ack(tx, inbox.Recipient{Agent: agent}, asked)
	event := turn.Event{ID: asked.ID, From: agent, Text: question}
	escalate(tx, now, owner, asked, turn.Pass(event, turn.NeedsDecision, "Your persona did not decide this, so your agent has stopped, and asks on its screen."))
}

// SettleFromScreen closes such a question, which the owner has answered there. Their words stay off the branch.
func SettleFromScreen(tx *tree.Tx, agent, question string) {
	for _, p := range onScreen(&tx.View, agent, question) {
		inbox.Settle(tx, inbox.Number(p.InReplyTo))
		Close(tx, presence.Handle(agent), p)
		tx.Record(tree.Event{Kind: "settled", By: presence.Handle(agent), Subject: p.ID, Text: "answered " + p.InReplyTo + " on their agent's screen"})
	}
}

func onScreen(v *tree.View, agent, question string) []Pending {
	return slices.DeleteFunc(Waiting(v, presence.Handle(agent)), func(p Pending) bool { return p.From != agent || !p.asks(v, question) })
}
