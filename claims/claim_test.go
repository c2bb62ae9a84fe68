package claims

import (
	"flag"
	"maps"
	"testing"
	"time"

	"pgregory.net/rapid"

	"collab/gitstate/tree"
	"collab/internal/leaf/lease"
)

func TestGenerationsOnlyRiseAndOnlyTheLatestHolderPassesTheFence(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	actors := []Actor{{"ana", "one"}, {"ana", "two"}, {"ben", "three"}}
	actor, id := rapid.SampledFrom(actors), rapid.SampledFrom([]string{"T1", "T2", "T3"})
	rapid.Check(t, func(t *rapid.T) {
		tx, now := tree.NewTx(), lease.Now{Time: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), Clock: lease.HostClock}
		if _, err := Add(tx, now, "ana", []Task{{Title: "a"}, {Title: "b", After: []string{"a"}}, {Title: "c"}}); err != nil {
			t.Fatal(err)
		}
		holders, generations := map[string]Actor{}, map[string]int{}
		t.Repeat(map[string]func(*rapid.T){
			"take": func(t *rapid.T) {
				who, task, steal := actor.Draw(t, "actor"), id.Draw(t, "task"), rapid.Bool().Draw(t, "steal")
				before := Read(&tx.View, now).Claim(task)
				grant, err := Take(tx, now, who, task, Terms{TTL: lease.Default, Steal: steal})
				if err != nil || grant.Renewed {
					return
				}
				if grant.Claim.Generation <= generations[task] || before != nil && !steal && before.Standing(now) != lease.Expired {
					t.Fatalf("%v got %+v over %+v", who, grant.Claim, before)
				}
				holders[task], generations[task] = who, grant.Claim.Generation
			},
			"end": func(t *rapid.T) {
				task := Read(&tx.View, now).Find(id.Draw(t, "task"))
				End(tx, now, task, Ending{By: "ana", Status: rapid.SampledFrom([]State{"", Done, Failed, Cancelled}).Draw(t, "status")})
				delete(holders, task.ID)
			},
			"reopen": func(t *rapid.T) { Reopen(tx, Read(&tx.View, now).Find(id.Draw(t, "task"))) },
			"wait":   func(*rapid.T) { now.Time = now.Time.Add(6 * time.Minute) },
			"": func(t *rapid.T) {
				board, counted := Read(&tx.View, now), map[State]int{}
				for _, state := range States() {
					counted[state] = 0
				}
				for _, task := range board.Tasks() {
					counted[board.State(task)]++
					for _, who := range actors {
						if _, _, err := board.Fence(who, task.ID, 0); (err == nil) != (holders[task.ID] == who) {
							t.Fatalf("%v at the fence of %s, held by %v: %v", who, task.ID, holders[task.ID], err)
						}
					}
				}
				if !maps.Equal(board.Counts(), counted) || len(board.Ready()) != counted[Ready] {
					t.Fatalf("counts are %v, but states %v", board.Counts(), counted)
				}
			},
		})
	})
}
