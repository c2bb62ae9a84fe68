package offer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"collab/gitstate/store"
	"collab/gitstate/tree"
)

// Push is the commits that one push added to the branch: a machine's own, and those that it carried.
type Push struct {
	// Old and New are the tips before and after.
	Old, New store.Hash
	Machines []string
	Ops      []string
}

// Admits reports whether an offer may be carried on top of the push. Only the history decides
// that, so every machine comes to the same answer.
func (p Push) Admits(o *Offer) bool { return !p.stale(o) && !p.spent(o) }

// stale is an offer whose owner may have reported a refusal or a failure by now.
func (p Push) stale(o *Offer) bool { return !o.On(p.Old) }

// spent is an offer that the push may have applied: a winner leaves one too, and so does a machine
// that tried by itself while it was being carried.
func (p Push) spent(o *Offer) bool {
	return slices.Contains(p.Machines, o.Machine) || slices.ContainsFunc(o.Ops, func(op Op) bool { return slices.Contains(p.Ops, op.ID) })
}

// Runner gives operations their meaning.
type Runner interface {
	// Build is the same for two programs only if they run every operation alike. If it is empty,
	// nothing is offered or carried.
	Build() string
	// Observe records what this machine knows now that an operation on the state may depend on.
	Observe(state *tree.View) json.RawMessage
	// Run applies one of an offer's operations. It must depend on nothing but its arguments, which
	// a teammate may have made up.
	Run(tx *tree.Tx, o *Offer, op Op) (result []byte, err error)
}

// Applied is the state after an offer, with what each operation recorded and returned.
type Applied struct {
	State   *tree.Tx
	Events  []tree.Event
	Results map[string][]byte
}

// ErrRefused means that one of an offer's operations failed, or changed nothing. Any other error
// is this machine's own, and says nothing of what another would make of the offer.
var ErrRefused = errors.New("the offer does not apply")

// Apply runs all of an offer's operations, in order, on a copy of a state.
func Apply(runner Runner, state *tree.View, o *Offer) (Applied, error) {
	if o.Build != runner.Build() {
		return Applied{}, errors.New("the offer is from another build")
	}
	applied := Applied{Results: map[string][]byte{}}
	for _, op := range o.Ops {
		tx := state.Fork()
		result, err := runner.Run(tx, o, op)
		switch {
		case errors.Is(tx.Err(), tree.ErrDamaged):
			return Applied{}, tx.Err()
		case err != nil || tx.Err() != nil || tx.Hash() == state.Hash():
			return Applied{}, fmt.Errorf("%w: %s", ErrRefused, op.ID)
		}
		state, applied.State, applied.Results[op.ID] = &tx.View, tx, result
		applied.Events = append(applied.Events, tx.Events()...)
	}
	return applied, nil
}

// Open reports whether some machine may yet carry an offer, given the latest push and the state
// after it. Once it is false it stays so.
func Open(runner Runner, latest Push, state *tree.View, o *Offer) bool {
	if o.On(latest.New) {
		return true
	}
	if !latest.Admits(o) {
		return false
	}
	_, err := Apply(runner, state, o)
	return !errors.Is(err, ErrRefused)
}

// Carry applies an offer after a carrier's changes to the state that the latest push left, if the
// rules allow that.
func Carry(runner Runner, latest Push, state, changed *tree.View, o *Offer) (Applied, bool) {
	if !latest.Admits(o) {
		return Applied{}, false
	}
	// An owner that sees its offer refused on this state says so at once, whatever comes before it here.
	if _, err := Apply(runner, state, o); err != nil {
		return Applied{}, false
	}
	applied, err := Apply(runner, changed, o)
	return applied, err == nil
}
