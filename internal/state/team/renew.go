package team

import (
	"slices"
	"time"

	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/domain/presence"
	"collab/internal/leaf/lease"
)

// earlyShare is how much of a lease must have passed for its renewal to be added to another write.
const earlyShare = 1.0 / 6

// HeldLease is anything that an agent holds for as long as it keeps renewing.
type HeldLease struct {
	lease.Lease
	holder claims.Actor
	renew  func(*tree.Tx, lease.Now)
}

// Leases lists the claims, and each agent's reservations that belong to no task.
func Leases(v *tree.View) (leases []HeldLease) {
	for _, held := range claims.Reserved(v) {
		holder := claims.Actor{Agent: held.Holder, Clone: held.Clone}
		if held.Task == "" && (len(leases) == 0 || leases[len(leases)-1].holder != holder) {
			renew := func(tx *tree.Tx, now lease.Now) { claims.RenewReservations(tx, now, holder, held.Length()) }
			leases = append(leases, HeldLease{held.Lease, holder, renew})
		}
	}
	for _, claim := range claims.All(v) {
		renew := func(tx *tree.Tx, now lease.Now) { claims.Renew(tx, now, claim) }
		leases = append(leases, HeldLease{claim.Lease, claims.Actor{Agent: claim.Holder, Clone: claim.Clone}, renew})
	}
	return leases
}

// AgentsIn returns the agents in some of this clone's slots, but for those that have left.
func (r *Reader) AgentsIn(slots []string) (agents []*presence.Agent) {
	roster := r.Roster()
	for _, key := range slots {
		if agent := roster.InSlot(r.Me.Handle, r.Me.Clone, key); agent != nil && !agent.Left {
			agents = append(agents, agent)
		}
	}
	return agents
}

// renewable lists the leases of the agents in the slots, their own included unless just renewed.
func (r *Reader) renewable(slots []string) (leases []HeldLease) {
	all := Leases(r.View)
	for _, agent := range r.AgentsIn(slots) {
		for _, held := range all {
			if held.holder == (claims.Actor{Agent: agent.ID, Clone: r.Me.Clone}) {
				leases = append(leases, held)
			}
		}
		if agent.Used(r.Now) >= earlyShare/2 {
			leases = append(leases, HeldLease{Lease: agent.Lease, renew: func(tx *tree.Tx, now lease.Now) {
				renewed := *agent
				renewed.Lease = now.Stamp(agent.Length())
				renewed.Save(tx)
			}})
		}
	}
	return leases
}

func (r *Reader) anyUsed(leases []HeldLease, share float64) bool {
	return slices.ContainsFunc(leases, func(held HeldLease) bool { return held.Used(r.Now) >= share })
}

// RenewalDue reports whether a lease of the agents in the slots has used up the share.
func (r *Reader) RenewalDue(slots []string, share float64) bool {
	return r.anyUsed(r.renewable(slots), share)
}

// Renew renews all leases of the agents in the slots if any is near, so that they fall due together.
func (w *Writer) Renew(slots []string) {
	if leases := w.renewable(slots); w.anyUsed(leases, earlyShare) {
		for _, held := range leases {
			held.renew(w.Tx, w.Now)
		}
	}
}

// MarkActive records that the caller has acted, coarsely, so that most writes leave its file alone.
func (w *Writer) MarkActive() {
	const resolution = 2 * time.Minute
	if me := w.Roster().Agent(w.Me.Agent); me != nil && !me.Left && w.Now.Time.Sub(me.ActiveAt).Abs() > resolution {
		w.saveAgent(*me)
	}
}

// NextExpiry is how long it is until a lease may end, which frees work without any commit.
func (r *Reader) NextExpiry() time.Duration {
	const margin = 1100 * time.Millisecond // A host's clock has whole seconds.
	all, next := Leases(r.View), lease.Default
	for _, agent := range r.Roster().Agents {
		if agent.Around(r.Now) {
			all = append(all, HeldLease{Lease: agent.Lease})
		}
	}
	for _, held := range all {
		if held.Standing(r.Now) != lease.Expired {
			next = min(next, time.Duration(max(0, 1-held.Used(r.Now))*float64(held.Length())))
		}
	}
	return next + margin
}
