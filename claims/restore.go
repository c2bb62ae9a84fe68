package claims

import (
	"slices"

	"collab/gitstate"
	"collab/internal/leaf/lease"
)

// generationLeap puts a restored branch's generations above any that its copy may have missed.
const generationLeap = 1000

// RaiseGenerations grants every claim anew, above a higher floor, which it returns.
func RaiseGenerations(tx *gitstate.Tx, now lease.Now, floor int) int {
	for _, task := range Read(&tx.View, now).Tasks() {
		floor = max(floor, task.Generation)
	}
	floor += generationLeap
	var holders []Actor
	for _, claim := range All(&tx.View) {
		if holder := (Actor{Agent: claim.Holder, Clone: claim.Clone}); !slices.Contains(holders, holder) {
			holders = append(holders, holder)
			Resume(tx, now, holder, holder, floor)
		}
	}
	return floor
}
