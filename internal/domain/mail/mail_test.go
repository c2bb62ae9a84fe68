package mail_test

import (
	"slices"
	"testing"
	"time"

	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/mail"
	"collab/internal/domain/turn"
	"collab/internal/leaf/fault"
)

var (
	ana      = inbox.Speaker{Agent: "ana"}
	anaAgent = inbox.Speaker{Agent: "ana/api", ByModel: true}
)

func ask(tx *tree.Tx, from, to, words string) *inbox.Message {
	return inbox.Post(tx, inbox.Message{Kind: inbox.Question, From: from, To: []string{to}, Text: tree.Text(words)})
}

// post takes a step of ana's worker, which tells the asker to wait.
func post(t *testing.T, tx *tree.Tx, question *inbox.Message, escalations ...turn.Escalation) {
	t.Helper()
	for i := range escalations {
		escalations[i].InReplyTo = question.ID
	}
	batch := mail.Batch{Cursor: question.Number, Replies: []turn.Reply{{To: question.From, InReplyTo: question.ID, Text: "It waits."}}, Escalations: escalations}
	if err := mail.Post(tx, time.Time{}, "ana", batch, nil); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyItsOwnerEndsAnEscalation(t *testing.T) {
	for name, c := range map[string]struct {
		to            string
		by            inbox.Speaker
		open, waiting bool
	}{
		"the asker":          {"ana", inbox.Speaker{Agent: "ben"}, true, true},
		"a bystander":        {"ana", inbox.Speaker{Agent: "cy"}, true, true},
		"another of all":     {"all", inbox.Speaker{Agent: "cy"}, false, true},
		"the owner":          {"ana", ana, false, false},
		"a mentioned owner":  {"cy", ana, true, false},
		"the owner's agents": {"ana", anaAgent, false, false},
	} {
		tx := tree.NewTx()
		question := ask(tx, "ben", c.to, "Which port, @ana?")
		post(t, tx, question, turn.Escalation{Reason: turn.Blocker})
		_, err := mail.Reply(tx, c.by, question)
		if open, waiting := inbox.Pending(&tx.View, question.Number), len(mail.Waiting(&tx.View, "ana")) == 1; err != nil || open != c.open || waiting != c.waiting {
			t.Errorf("%s: the question is open: %v; the escalation waits: %v; %v", name, open, waiting, err)
		}
	}
}

func TestWhatNoAgentMaySettle(t *testing.T) {
	for name, c := range map[string]struct {
		from, words string
		escalation  turn.Escalation
		refused     bool
	}{
		"a missing fact":          {"ben", "Which port?", turn.Escalation{Reason: turn.Blocker}, false},
		"the model's judgement":   {"ben", "Darf die alte Kundentabelle weg?", turn.Escalation{Reason: turn.OutOfScope, Irreversible: true}, true},
		"the owner's decision":    {"ben", "¿Vacío el bucket?", turn.Escalation{Reason: turn.NeedsDecision}, true},
		"the wording":             {"ben", "Drop the users table?", turn.Escalation{Reason: turn.Blocker}, true},
		"an own agent's question": {"ana/ui", "Which port?", turn.Escalation{Reason: turn.Blocker}, true},
	} {
		tx := tree.NewTx()
		question := ask(tx, c.from, "ana", c.words)
		post(t, tx, question, c.escalation)
		notice := inbox.Get(&tx.View, inbox.Last(&tx.View))
		_, answering := mail.Reply(tx.Fork(), anaAgent, question)
		_, dismissing := mail.Dismiss(tx.Fork(), anaAgent, notice.ID)
		for _, err := range []error{answering, dismissing, mail.RefuseModel(&tx.View, anaAgent, notice)} {
			if fault.Is(err, fault.Blocked) != c.refused {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if _, err := mail.Reply(tx, ana, question); err != nil {
			t.Errorf("%s: the owner got %v", name, err)
		}
	}
}

func TestEveryAskerGetsTheAnswer(t *testing.T) {
	tx := tree.NewTx()
	first := ask(tx, "ben", "ana", "When does v1 go?")
	post(t, tx, first, turn.Escalation{Reason: turn.Blocker})
	linked := ask(tx, "cy", "ana", "How long will v1 last?")
	post(t, tx, linked, turn.Escalation{Reason: turn.Blocker, SameAs: first.ID})
	post(t, tx, ask(tx, "dee", "ana", "when does  v1 go?"))
	post(t, tx, ask(tx, "eve", "ana", "Which port?"), turn.Escalation{Reason: turn.Blocker})

	replies, err := mail.Reply(tx, ana, linked)
	var told []string
	for _, reply := range replies {
		told = append(told, reply.Agents...)
	}
	if err != nil || !slices.Equal(told, []string{"cy", "ben", "dee"}) {
		t.Errorf("told %v, %v", told, err)
	}
	if waiting, open := mail.Waiting(&tx.View, "ana"), inbox.OpenQuestions(&tx.View); len(waiting) != 1 || len(open) != 1 || open[0].From != "eve" {
		t.Errorf("%+v wait, and %+v are open", waiting, open)
	}
}

func TestAgentsCannotCrowdOutWhatTheOwnerSaid(t *testing.T) {
	tx := tree.NewTx()
	inbox.Post(tx, inbox.Message{Kind: inbox.Answer, From: "ana", ReplyTo: ask(tx, "ben", "ana", "Port?").ID, Text: "9090"})
	for range 50 {
		inbox.Post(tx, inbox.Message{Kind: inbox.Answer, From: "ana/api", ByModel: true, Text: "Done"})
		inbox.Post(tx, inbox.Message{Kind: inbox.Answer, From: "ana", Via: mail.ViaWorker, Text: "8080"})
		inbox.Post(tx, inbox.Message{Kind: inbox.Answer, From: "ben", Text: "80"})
	}
	if said := mail.OwnerSaid(&tx.View, "ana"); len(said) != 6 || said[0].Asked != "Port?" || said[0].Text != "9090" || !said[5].ByAgent {
		t.Errorf("got %+v", said)
	}
}
