package claims

import (
	"collab/gitstate/tree"
	"collab/internal/leaf/lease"
)

// generationLeap puts a restored branch's generations above any that its copy may have missed.
const generationLeap = 1000

// RaiseGenerations grants every claim anew, above a higher floor, which it returns.
func RaiseGenerations(tx *tree.Tx, now lease.Now, floor int) int {
	board := Read(&tx.View, now)
	for _, task := range board.Tasks() {
		floor = max(floor, task.Generation)
	}
	floor += generationLeap
	for _, claim := range board.Claims() {
		if task := board.Find(claim.Task); task != nil {
			HandOver(tx, now, task, Actor{Agent: claim.Holder, Clone: claim.Clone}, Terms{TTL: claim.Length(), Floor: floor})
		}
	}
	return floor
}
