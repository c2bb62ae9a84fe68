package inbox_test

import (
	"testing"

	"collab/internal/domain/inbox"
)

func TestWhoClosesAQuestion(t *testing.T) {
	toAna := inbox.Message{From: "ben/ui", To: []string{"ana"}, Mentions: []string{"cy"}}
	toAgent := inbox.Message{From: "ben/ui", Agents: []string{"ana/api"}}
	toAll := inbox.Message{From: "ben/ui", To: []string{"all"}}
	toRoom := inbox.Message{From: "ben/ui", Room: "ui", Agents: []string{"ana", "ben/ui"}}
	toOwner := inbox.Message{From: "ana", ByModel: true, To: []string{"ana"}}
	worker := inbox.Speaker{Agent: "ana", ByModel: true, Via: "worker"}
	for name, c := range map[string]struct {
		question inbox.Message
		by       inbox.Speaker
		closes   bool
	}{
		"the person asked":                 {toAna, inbox.Speaker{Agent: "ana"}, true},
		"their agent":                      {toAna, inbox.Speaker{Agent: "ana/api", ByModel: true}, true},
		"their worker":                     {toAna, worker, true},
		"the person whose agent was asked": {toAgent, inbox.Speaker{Agent: "ana"}, true},
		"the asker":                        {toAna, inbox.Speaker{Agent: "ben/ui"}, false},
		"the asker's person":               {toAna, inbox.Speaker{Agent: "ben"}, false},
		"a bystander":                      {toAna, inbox.Speaker{Agent: "dee"}, false},
		"someone mentioned":                {toAna, inbox.Speaker{Agent: "cy"}, false},
		"anyone, of all":                   {toAll, inbox.Speaker{Agent: "dee"}, true},
		"the asker, of all":                {toAll, inbox.Speaker{Agent: "ben/ui"}, false},
		"a worker, of all":                 {toAll, worker, false},
		"a member of the room":             {toRoom, inbox.Speaker{Agent: "ana"}, true},
		"someone outside the room":         {toRoom, inbox.Speaker{Agent: "dee"}, false},
		"a worker, in a room":              {toRoom, worker, false},
		"an agent that asked its owner":    {toOwner, inbox.Speaker{Agent: "ana", ByModel: true}, false},
		"its owner, of the same name":      {toOwner, inbox.Speaker{Agent: "ana"}, true},
		"its owner's persona":              {toOwner, inbox.Speaker{Agent: "ana", ByModel: true, Via: "persona"}, true},
	} {
		c.question.Kind = inbox.Question
		if closes, kind := c.by.Closes(&c.question), c.by.Reply(&c.question).Kind; closes != c.closes || (kind == inbox.Answer) != c.closes {
			t.Errorf("%s: closes is %v, with a reply of kind %s", name, closes, kind)
		}
	}
}

func TestAnAgentHearsTheOwnerWhoseNameItShares(t *testing.T) {
	answer := inbox.Speaker{Agent: "ana"}.Reply(&inbox.Message{Kind: inbox.Question, From: "ana", ByModel: true, To: []string{"ana"}})
	answer.From = "ana"
	if rank, concerns := answer.RankFor(inbox.Recipient{Agent: "ana"}); !concerns || !rank.Urgent() {
		t.Errorf("%+v does not reach the agent that asked", answer)
	}
}
