package claims

import (
	"testing"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/lease"
)

func TestRestoredClaimsKeepTheirHoldersAboveEveryGeneration(t *testing.T) {
	for floor, want := range map[int]int{0: 1 + generationLeap, 5000: 5000 + generationLeap} {
		tx, now := tree.NewTx(), lease.Now{Time: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), Clock: lease.HostClock}
		if _, err := Add(tx, now, "ana", []Task{{Title: "a"}}); err != nil {
			t.Fatal(err)
		}
		if _, err := Take(tx, now, Actor{"ana", "one"}, "T1", Terms{TTL: lease.Default}); err != nil {
			t.Fatal(err)
		}
		raised := RaiseGenerations(tx, now, floor)
		if claim := Read(&tx.View, now).Claim("T1"); raised != want || claim.Holder != "ana" || claim.Generation <= raised {
			t.Errorf("from %d: the floor is %d, and the claim %+v", floor, raised, claim)
		}
	}
}
