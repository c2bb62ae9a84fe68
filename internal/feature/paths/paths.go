// Package paths reserves files for an agent, and checks changes against what others hold.
package paths

import (
	"strings"
	"time"

	"collab/claims"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Feature lists the operations, in the order of the help.
func Feature() ops.Feature {
	return ops.Feature{Title: "Code", Ops: []ops.Operation{Reserve, Unreserve, Reservations, Check, EditCheck, reserveGlobs, unreserveGlobs, checkChanges}}
}

// Reservations lists who holds which paths.
var Reservations = ops.Read(spec.Op{
	Name: "reservations", Summary: "who holds which paths",
	Tool: spec.Tool{Name: "show", Action: "reservations", About: "who has reserved which paths"},
}, func(r *team.Reader, _ ops.None) (ReservationsResult, error) {
	return ReservationsResult{Reservations: heldBy(r, "")}, nil
}, func(p *words.Printer, r ReservationsResult) {
	sayReservations(p, r.Reservations)
	if len(r.Reservations) == 0 {
		p.Line("Nothing is reserved.")
	}
})

// ReservationsResult lists the reservations on the branch, expired ones too.
type ReservationsResult struct {
	Reservations []Reservation `json:"reservations"`
	view.Freshness
}

// Reservation is a reservation as users see it.
type Reservation struct {
	Glob      string         `json:"glob"`
	Holder    string         `json:"holder"`
	Task      string         `json:"task"`
	ExpiresAt time.Time      `json:"expires_at"`
	Standing  lease.Standing `json:"standing"`
	// InReview says that it stands until its task's review ends, whatever ExpiresAt says.
	InReview bool `json:"in_review,omitempty"`
}

// heldBy lists an agent's reservations, or everyone's if agent is empty.
func heldBy(r *team.Reader, agent string) []Reservation {
	found := []Reservation{}
	for _, held := range claims.Reserved(r.View) {
		if agent == "" || held.Holder == agent {
			found = append(found, Reservation{Glob: held.Glob.String(), Holder: held.Holder, Task: held.Task, ExpiresAt: held.ExpiresAt(), Standing: held.Standing(r.Now), InReview: held.InReview})
		}
	}
	return found
}

func sayReservations(p *words.Printer, all []Reservation) {
	p.Table(list.Map(all, func(held Reservation) []string {
		remark := ""
		if held.InReview {
			remark = "in review"
		}
		if held.Standing != lease.Live {
			remark = strings.ReplaceAll(string(held.Standing), "_", " ")
		}
		return []string{held.Glob, held.Holder, held.Task, remark}
	}))
}
