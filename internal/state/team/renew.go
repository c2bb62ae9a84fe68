package team

import (
	"slices"
	"time"

	"collab/claims"
	"collab/gitstate/tree"
	"collab/internal/domain/presence"
	"collab/internal/domain/queue"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
)

// earlyShare is how much of a lease must have passed for its renewal to be added to another write.
const earlyShare = 1.0 / 6

// heldLease is anything that an agent holds for as long as it keeps renewing.
type heldLease struct {
	lease.Lease
	holder claims.Actor
	renew  func(*tree.Tx, lease.Now)
}

// heldLeases lists the claims, and each agent's reservations that belong to no task.
func heldLeases(v *tree.View) (leases []heldLease) {
	for _, held := range claims.Reserved(v) {
		holder := claims.Actor{Agent: held.Holder, Clone: held.Clone}
		if held.Task == "" && (len(leases) == 0 || leases[len(leases)-1].holder != holder) {
			renew := func(tx *tree.Tx, now lease.Now) { claims.RenewReservations(tx, now, holder, held.Length()) }
			leases = append(leases, heldLease{held.Lease, holder, renew})
		}
	}
	for _, claim := range claims.All(v) {
		renew := func(tx *tree.Tx, now lease.Now) { claims.Renew(tx, now, claim) }
		leases = append(leases, heldLease{claim.Lease, claims.Actor{Agent: claim.Holder, Clone: claim.Clone}, renew})
	}
	return leases
}

// Renewals lists every lease on the branch.
func Renewals(v *tree.View) []lease.Lease {
	return slices.Concat(
		list.Map(heldLeases(v), func(held heldLease) lease.Lease { return held.Lease }),
		list.Map(queue.All(v), func(entry queue.Entry) lease.Lease { return entry.Lease }),
		list.Map(presence.Read(v).Agents, func(agent *presence.Agent) lease.Lease { return agent.Lease }),
	)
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
func (r *Reader) renewable(slots []string) (leases []heldLease) {
	all := heldLeases(r.View)
	for _, agent := range r.AgentsIn(slots) {
		for _, held := range all {
			if held.holder == (claims.Actor{Agent: agent.ID, Clone: r.Me.Clone}) {
				leases = append(leases, held)
			}
		}
		if agent.Used(r.Now) >= earlyShare/2 {
			leases = append(leases, heldLease{Lease: agent.Lease, renew: func(tx *tree.Tx, now lease.Now) {
				renewed := *agent
				renewed.Lease = now.Stamp(agent.Length())
				renewed.Save(tx)
			}})
		}
	}
	return leases
}

func (r *Reader) anyUsed(leases []heldLease, share float64) bool {
	return slices.ContainsFunc(leases, func(held heldLease) bool { return held.Used(r.Now) >= share })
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
	all, next := heldLeases(r.View), lease.Default
	for _, agent := range r.Roster().Agents {
		if agent.Around(r.Now) {
			all = append(all, heldLease{Lease: agent.Lease})
		}
	}
	for _, held := range all {
		if held.Standing(r.Now) != lease.Expired {
			next = min(next, time.Duration(max(0, 1-held.Used(r.Now))*float64(held.Length())))
		}
	}
	return next + margin
}
