package team

import (
	"cmp"
	"time"

	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/domain/landings"
	"collab/internal/domain/queue"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// UnblockedEvent marks the history's note that a task became ready.
const UnblockedEvent = "unblocked"

// Claim takes a task, or renews the caller's claim on it. Without a length, the claim lasts as
// before, or else as is usual.
func (w *Writer) Claim(id string, length time.Duration, steal bool) (claims.Grant, error) {
	if held := w.Board().Claim(id); held.HeldBy(w.Me.Actor) {
		length = cmp.Or(length, held.Length())
	}
	grant, err := claims.Take(w.Tx, w.Now, w.Me.Actor, id, claims.Terms{TTL: cmp.Or(length, w.Session.Lease), Steal: steal, Floor: w.Session.GenerationFloor})
	if err != nil || grant.Renewed {
		return grant, err
	}
	task, displaced := grant.Task, grant.Displaced
	if err := w.mayTake(task); err != nil {
		return grant, err
	}
	if displaced == nil {
		w.Event("claimed", task.ID, "claimed %s", task.Label())
		return grant, nil
	}
	how := "took"
	if displaced.Standing(w.Now) == lease.Expired {
		how = "took over the expired"
	}
	w.Event("took", task.ID, "%s %s from %s", how, task.ID, displaced.Holder)
	w.Notify(displaced.Holder, inbox.LeaseLost, task.ID, "You no longer hold %s. %s has taken it; stop work on it.", task.Label(), w.Me.Agent)
	w.afterClaim(task, displaced, "")
	return grant, nil
}

// mayTake refuses a task that the caller's role does not take, or that cannot change hands now.
func (r *Reader) mayTake(task *claims.Task) error {
	if role := r.Role(); !r.roleTakes(role, task) {
		return fault.New(fault.Invalid, "%s is not for the role %s, which takes only %s.", task.ID, role.Name, text.Line(text.List(role.Takes, 8), 200)).
			WithHint("`collab next` finds one that is. A task that is assigned to you is yours in any role.")
	}
	return cmp.Or(landings.CheckSettled(r.View, task.ID), r.Session.CheckThawed(task.IsFix()))
}

// ClaimNext takes the ready task that suits the caller best among those that match.
func (w *Writer) ClaimNext(match claims.Match, length time.Duration) (claims.Grant, error) {
	chooser, err := w.chooser(match, nil)
	if err != nil {
		return claims.Grant{}, err
	}
	if w.inherited { // The caller does not know of those claims, and nobody else can take them now.
		return w.Follow(chooser.duty(), length)
	}
	return w.Follow(chooser.next(), length)
}

// Follow claims the task of a duty, or refuses with its reason to park or stop.
func (w *Writer) Follow(duty Duty, length time.Duration) (claims.Grant, error) {
	switch {
	case duty.Task != "":
		return w.Claim(duty.Task, length, false)
	case duty.Why == Frozen:
		return claims.Grant{}, w.Session.CheckThawed(false)
	case duty.lapsing != nil:
		return claims.Grant{}, fault.New(fault.NothingReady, "%s", duty.Reason).WithHint("%s", duty.lapsing.HowToTakeOver(w.Now))
	case duty.Step == Park:
		return claims.Grant{}, fault.New(fault.NothingReady, "%s", duty.Reason).WithHint("Work remains: `collab wait` returns when there is a task for you.")
	default:
		return claims.Grant{}, fault.New(fault.NothingReady, "%s", duty.Reason).WithHint("Add more with `collab task add TITLE`.")
	}
}

// Handoff passes the caller's claim to another agent, under a new generation.
func (w *Writer) Handoff(id string, generation int, agent, note string) (claims.Grant, error) {
	task, claim, err := w.Board().Fence(w.Me.Actor, id, generation)
	if err != nil {
		return claims.Grant{}, err
	}
	name, err := w.Roster().Known(agent)
	if err != nil {
		return claims.Grant{}, err
	}
	to := w.Roster().Agent(name)
	switch {
	case to == nil || to.Left:
		err = fault.New(fault.NotFound, "%s is not in the session now.", name).WithHint("Name one of the agents in `collab status`, or run `collab release %s`.", task.ID)
	case to.ID == w.Me.Agent:
		err = fault.New(fault.Invalid, "You already hold %s.", task.ID).WithHint("Name another agent.")
	default:
		err = cmp.Or(landings.CheckSettled(w.View, task.ID), w.Session.CheckThawed(task.IsFix()))
	}
	if err != nil {
		return claims.Grant{}, err
	}
	task = claims.Annotate(w.Tx, task, w.Me.Agent, w.Now.Second(), note)
	terms := claims.Terms{TTL: claim.Length(), Floor: w.Session.GenerationFloor, HandedBy: w.Me.Agent}
	grant := claims.HandOver(w.Tx, w.Now, task, claims.Actor{Agent: to.ID, Clone: to.Clone}, terms)
	w.afterClaim(task, claim, to.ID)
	w.Event("handoff", task.ID, "handed %s to %s", task.ID, to.ID)
	w.Notify(to.ID, inbox.Handoff, task.ID, "You now hold %s. See `collab task show %s`. %s", task.Label(), task.ID, text.Line(note, 400))
	return grant, nil
}

// MayEnd is the board's, and also refuses while a push of the task's code may still arrive, and to
// finish a task with an override that has not been acknowledged.
func (r *Reader) MayEnd(id string, generation int, ending claims.Ending) (task *claims.Task, repeated bool, err error) {
	task, repeated, err = r.Board().MayEnd(r.Me.Actor, id, generation, ending)
	if err != nil || repeated {
		return task, repeated, err
	}
	err = landings.CheckSettled(r.View, task.ID)
	if err == nil && ending.Status == claims.Done {
		err = r.Flags().MayFinish(task.ID)
	}
	return task, false, err
}

// EndTask drops any claim on a task, stores the outcome, and tells whoever it concerns. It checks
// nothing: the caller has passed the fence, or has the right to go over it.
func (w *Writer) EndTask(task *claims.Task, ending claims.Ending) (ended *claims.Task, unblocked []*claims.Task) {
	ending.By = w.Me.Agent
	claim := w.Board().Claim(task.ID)
	ended = claims.End(w.Tx, w.Now, task, ending)
	verb, note := endingVerb(ending.Status), text.Optional(" (%s)", text.Line(ending.Note, 120))
	w.Event(cmp.Or(string(ending.Status), "released"), task.ID, "%s %s%s", verb, task.Label(), note)
	if claim != nil {
		w.Notify(claim.Holder, inbox.LeaseLost, task.ID, "You no longer hold %s. %s %s it; stop work on it.", task.Label(), w.Me.Agent, verb)
	}
	w.afterClaim(ended, claim, "")
	if ending.Status.Settled() {
		unblocked = w.Board().Unblocked(task.ID)
		w.AnnounceReady(unblocked)
	}
	return ended, unblocked
}

func endingVerb(status claims.State) string {
	switch status {
	case claims.Done:
		return "finished"
	case claims.Failed:
		return "gave up on"
	case claims.Review:
		return "asks for a review of"
	default:
		return cmp.Or(string(status), "released")
	}
}

// afterClaim ends what went with a claim, which is nil if the task ended unclaimed. An heir keeps
// the reservations.
func (w *Writer) afterClaim(task *claims.Task, ended *claims.Claim, heir string) {
	if ended != nil {
		claims.EndReservations(w.Tx, ended, heir)
	}
	if !task.Open() && task.Status != claims.Review {
		landings.DropCheckpoint(w.Tx, task.ID, false)
	}
	landings.CloseReviews(w.Tx, task.ID)
	queue.Remove(w.Tx, task.ID)
}

// AnnounceReady wakes those who wait for work, for the first of the tasks that are ready now.
func (w *Writer) AnnounceReady(tasks []*claims.Task) {
	const mostAnnounced = 20
	board := w.Board()
	ready := list.Keep(tasks, func(task *claims.Task) bool { return board.State(task) == claims.Ready })
	for _, task := range list.First(ready, mostAnnounced) {
		w.Event(UnblockedEvent, task.ID, "unblocked %s", task.Label())
	}
}
