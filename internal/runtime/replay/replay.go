// Package replay holds a pure write as data, and runs it from that alone. Any machine with the same
// build then comes to the same state and the same result, so one can carry another's writes.
package replay

import (
	"encoding/json"
	"errors"
	"time"

	"collab/gitstate/offer"
	"collab/gitstate/tree"
	"collab/internal/domain/session"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/secret"
	"collab/internal/state/team"
)

// Call is one call of an operation that is a function of a team.Writer.
type Call struct {
	// Op is empty for a write that only renews the machine's leases.
	Op    string          `json:"op,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
	Me    team.Identity   `json:"me"`
	// Background is a call that nobody typed.
	Background bool `json:"background,omitempty"`
	// Ref and AskedAt are set for a queued write, and Checked while its caller waits for it.
	Ref     string    `json:"ref,omitempty"`
	AskedAt time.Time `json:"asked_at,omitzero"`
	Checked bool      `json:"checked,omitempty"`
}

// Encode returns the call as a gitstate.Job takes it. An operation checks only what it stores for
// secrets, and an offer publishes the whole input, so one with a secret anywhere is not offered.
func (c Call) Encode() json.RawMessage {
	if _, found := secret.Find(string(c.Input)); found {
		return nil
	}
	data, _ := json.Marshal(c) // If it fails, the call is not offered.
	return data
}

// Observed is what a machine knew when it made an offer.
type Observed struct {
	Time  time.Time    `json:"time"`
	Clock lease.Source `json:"clock"`
	// Stood is how long it had seen each renewal stand, by the renewal's key.
	Stood map[string]time.Duration `json:"stood,omitempty"`
	// Slots are those whose agents' leases it renews.
	Slots []string `json:"slots,omitempty"`
	// Session is the version of the session's record. The machine has checked that against its own
	// settings, which no other can do, so any change ends the offer.
	Session string `json:"session"`
}

// Now is the time as the machine knew it.
func (o Observed) Now() lease.Now {
	return lease.Now{Time: o.Time, Clock: o.Clock, Stood: func(renewal lease.Lease) time.Duration { return o.Stood[renewal.Key()] }}
}

// Enrolled wraps a change with what every agent's write does: check the session, enrol the agent,
// and add the renewals of the machine's slots if they are near.
func Enrolled(w *team.Writer, slots func() []string, background bool, change func(*team.Writer) ([]byte, error)) ([]byte, error) {
	if err := w.Session.CheckOpen(); err != nil {
		return nil, err
	}
	before := w.View.Version("")
	w.Enrol(false)
	result, err := change(w)
	if err == nil && w.View.Version("") != before {
		w.Renew(slots())
		if !background {
			w.MarkActive()
		}
	}
	return result, err
}

// Renew is the write that only renews the leases of a machine's slots.
func Renew(w *team.Writer, slots []string) ([]byte, error) {
	if !w.Session.Ended() {
		w.Renew(slots)
	}
	return []byte("{}"), nil
}

// Run applies an operation of an offer. apply finds the operation and calls it.
func Run(tx *tree.Tx, o *offer.Offer, op offer.Op, apply func(*team.Writer, Call) ([]byte, error)) ([]byte, error) {
	var call Call
	var observed Observed
	if err := errors.Join(json.Unmarshal(op.Call, &call), json.Unmarshal(o.Observed, &observed)); err != nil {
		return nil, err
	}
	ownIdentity := call.Me.Handle != "" && call.Me.Clone == o.Machine && call.Me.Slot.Clone == o.Machine
	knownClock := observed.Clock == lease.HostClock || observed.Clock == lease.OwnClock
	if !ownIdentity || !knownClock || observed.Time.Sub(o.Time).Abs() > offer.MaxAge {
		return nil, offer.ErrMalformed
	}
	if observed.Session != tx.Version(session.File) {
		return nil, errors.New("the session has changed")
	}
	r, err := team.NewReader(&tx.View, observed.Now(), call.Me)
	if err != nil {
		return nil, err
	}
	w := team.NewWriter(r, tx)
	if call.Op == "" {
		return Renew(w, observed.Slots)
	}
	return Enrolled(w, func() []string { return observed.Slots }, call.Background, func(w *team.Writer) ([]byte, error) { return apply(w, call) })
}
