package inbox

import (
	"slices"
	"testing"

	"collab/gitstate/tree"
)

func TestWakes(t *testing.T) {
	person := Message{Kind: Note, From: "ben", To: []string{"ana"}}
	model := Message{Kind: Note, From: "ben", To: []string{"ana"}, ByModel: true}
	worker := Message{Kind: Note, From: "ben", To: []string{"ana"}, Via: "worker"}
	own := Message{Kind: Note, From: "ana", To: []string{"ben"}, ByModel: true}
	others := Message{Kind: Note, From: "ben", To: []string{"cai"}}
	group := Message{Kind: Note, From: "ben", To: []string{"all"}}
	notice := Message{Kind: Override, From: "ben", Agents: []string{"ana"}, ByModel: true}
	exchange := []Message{model, own, model, own, model}
	then := func(more ...Message) []Message { return slices.Concat(exchange, more) }
	for _, test := range []struct {
		name     string
		messages []Message
		// The first seen messages have been seen, and the user was there after message after.
		seen, after int
		want        bool
	}{
		{name: "a direct message", messages: []Message{person}, want: true},
		{name: "one that was seen", messages: []Message{person}, seen: 1},
		{name: "one from when the user was there", messages: []Message{person}, after: 1},
		{name: "a message to everyone", messages: []Message{group}},
		{name: "the fifth between models", messages: exchange, seen: 4, want: true},
		{name: "the sixth", messages: then(model), seen: 5},
		{name: "the sixth, from a worker", messages: then(worker), seen: 5},
		{name: "the sixth, after other people's talk", messages: then(others, group, model), seen: 7},
		{name: "a person joins in", messages: then(person), seen: 5, want: true},
		{name: "a person starts the count again", messages: then(person, model), seen: 6, want: true},
		{name: "so does the user's return", messages: then(model), seen: 5, after: 5, want: true},
		{name: "a notice", messages: then(model, notice), seen: 6, want: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			tx, ana := tree.NewTx(), Recipient{Agent: "ana", FirstPersonal: 1, FirstGroup: 1}
			for _, message := range test.messages {
				Post(tx, message)
			}
			var index Index
			index.CatchUp(&tx.View, ana)
			for n := range test.seen {
				index.Seen = index.Seen.With(n + 1)
			}
			if got := index.Wakes(&tx.View, ana, test.after); got != test.want {
				t.Errorf("got %v", got)
			}
		})
	}
}
