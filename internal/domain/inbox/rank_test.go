package inbox

import (
	"slices"
	"testing"

	"collab/gitstate/tree"
)

func TestHowMuchAMessageConcernsAReader(t *testing.T) {
	const none Rank = -1
	ana, all := []string{"ana"}, []string{"all"}
	for name, c := range map[string]struct {
		message Message
		want    Rank
	}{
		"to her":                 {Message{To: ana}, RankDirect},
		"to her other agent":     {Message{Agents: []string{"ana/ui"}}, none},
		"a model to all":         {Message{Kind: Note, To: all, Number: 5, ByModel: true}, RankGroup},
		"a person to all":        {Message{Kind: Note, To: all, Number: 5}, RankMention},
		"to all, before joining": {Message{To: all, Number: 4}, none},
		"a question to all":      {Message{Kind: Question, To: all, Number: 5}, RankDirect},
		"in her room":            {Message{Room: "ui", Agents: []string{"ana/api"}}, RankGroup},
		"a mention":              {Message{To: []string{"cy"}, Mentions: ana}, RankMention},
		"@all to someone else":   {Message{To: []string{"cy"}, Mentions: all}, none},
		"her own":                {Message{Kind: Note, From: "ana/api", To: ana}, none},
		"from her worker":        {Message{Kind: Note, From: "ana/api", To: ana, Via: "worker"}, RankDirect},
		"a lost lease":           {Message{Kind: LeaseLost, From: "ana/api", To: ana}, RankAlarm},
		"an escalation":          {Message{Kind: Escalation, To: ana}, RankEscalation},
	} {
		got, concerns := c.message.RankFor(Recipient{Agent: "ana/api", FirstGroup: 5})
		if concerns != (c.want != none) || concerns && got != c.want {
			t.Errorf("%s: got %d, %v", name, got, concerns)
		}
	}
}

func TestAnAcknowledgementCountsForAPersonOrForOneAgent(t *testing.T) {
	tx := tree.NewTx()
	group := Post(tx, Message{Kind: Note, From: "ben", To: []string{"all"}})
	personal := Post(tx, Message{Kind: Note, From: "ben", To: []string{"ana"}})
	indexes := map[string]*Index{"ana/api": {}, "ana/ui": {}}
	expect := func(agent string, want ...string) {
		t.Helper()
		indexes[agent].CatchUp(&tx.View, Recipient{Agent: agent, FirstPersonal: 1, FirstGroup: 1})
		entries, total := indexes[agent].List(&tx.View, false, 10)
		if total != len(want) || !slices.EqualFunc(entries, want, func(e Entry, id string) bool { return e.ID == id }) {
			t.Errorf("%s has %d open messages, want %v", agent, total, want)
		}
	}
	expect("ana/api", "M2", "M1")
	expect("ana/ui", "M2", "M1")
	Ack(tx, Recipient{Agent: "ana/api"}, group, personal)
	expect("ana/api")
	expect("ana/ui", "M1")
}
