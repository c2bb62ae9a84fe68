package offer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"

	"collab/gitstate/store"
	"collab/gitstate/tree"
)

// locks runs operations on one lock: "take" and "free" each undo the other's refusal, and "add" always applies.
type locks struct{}

func (locks) Build() string                      { return "build" }
func (locks) Observe(*tree.View) json.RawMessage { return nil }

func (locks) Run(tx *tree.Tx, _ *Offer, op Op) ([]byte, error) {
	switch held := tx.Exists("lock"); {
	case op.ID == "add":
		sum, _ := tx.Read("sum")
		tx.Put("sum", append(slices.Clone(sum), '+'))
	case op.ID == "take" && held:
		return nil, errors.New("it is held")
	case op.ID == "take":
		tx.Put("lock", nil)
	default:
		tx.Delete("lock")
	}
	return nil, nil
}

// Each of these machines has the one operation that it is named after.
var racers = [...]string{"take", "free", "add"}

// A universe is one point in a run. It is copied at each step, and its slices are never changed.
type universe struct {
	pushes []Push
	states []*tree.Tx
	// offers are all that were ever stored: a carrier may have read any, and act at any later time.
	offers []*Offer
	// seen is the latest push that each machine knows, and toldNo whether its caller was refused.
	seen   [len(racers)]int
	toldNo [len(racers)]bool
	plain  int
}

func (u universe) tip() int { return len(u.pushes) - 1 }

func (u universe) applied(id string, upTo int) (times int) {
	for _, push := range u.pushes[:upTo+1] {
		times += len(slices.DeleteFunc(slices.Clone(push.Ops), func(op string) bool { return op != id }))
	}
	return times
}

func (u universe) push(state *tree.Tx, machines ...string) universe {
	push := Push{Old: u.pushes[u.tip()].New, New: store.Hash{byte(len(u.pushes) + 1)}, Machines: machines, Ops: machines}
	u.pushes, u.states = append(slices.Clip(u.pushes), push), append(slices.Clip(u.states), state)
	return u
}

// steps lists all that can happen next.
func (u universe) steps() (next []universe) {
	if u.plain < 2 { // Someone else turns the lock.
		tx := u.states[u.tip()].Fork()
		if _, held := (locks{}).Run(tx, nil, Op{ID: "take"}); held != nil {
			tx.Delete("lock")
		}
		after := u.push(tx)
		after.plain++
		next = append(next, after)
	}
	for i, name := range racers {
		if !u.toldNo[i] && u.applied(name, u.seen[i]) == 0 {
			next = append(next, u.stepsOf(i)...)
		}
	}
	return next
}

func (u universe) stepsOf(i int) (next []universe) {
	name, latest, state := racers[i], u.pushes[u.seen[i]], &u.states[u.seen[i]].View
	if u.seen[i] < u.tip() {
		after := u
		after.seen[i]++
		next = append(next, after)
	}
	if !slices.ContainsFunc(u.offers, func(o *Offer) bool { return o.Machine == name && Open(locks{}, latest, state, o) }) {
		after := u // It may report a refusal or a failure, for any reason.
		after.toldNo[i] = true
		next = append(next, after)
	}
	own := &Offer{Build: "build", Base: latest.New.String(), Machine: name, Ops: []Op{{ID: name}}}
	applied, err := Apply(locks{}, state, own)
	if err != nil {
		return next
	}
	if !slices.ContainsFunc(u.offers, func(o *Offer) bool { return o.Machine == name && o.On(latest.New) }) {
		after := u // The offer is stored, whatever comes of the push.
		after.offers = append(slices.Clip(u.offers), own)
		return append(next, after)
	}
	if u.seen[i] == u.tip() {
		next = append(next, u.wins(applied.State, name)...)
	}
	return next
}

// wins lists the pushes that a winner can make, with any others' offers in any order.
func (u universe) wins(changed *tree.Tx, machines ...string) []universe {
	next := []universe{u.push(changed, machines...)}
	for _, o := range u.offers {
		if slices.Contains(machines, o.Machine) {
			continue
		}
		if applied, ok := Carry(locks{}, u.pushes[u.tip()], &u.states[u.tip()].View, &changed.View, o); ok {
			next = append(next, u.wins(applied.State, append(slices.Clip(machines), o.Machine)...)...)
		}
	}
	return next
}

func (u universe) String() string {
	var history [][]string
	var offers []string
	for _, push := range u.pushes {
		history = append(history, push.Ops)
	}
	for _, o := range u.offers {
		offers = append(offers, o.Machine+"@"+o.Base[:2])
	}
	slices.Sort(offers)
	return fmt.Sprint("pushes ", history, ", offers ", offers, ", seen ", u.seen, ", told no ", u.toldNo)
}

func TestInNoOrderOfEventsIsAWriteAppliedTwiceOrAfterANo(t *testing.T) {
	const longestHistory = 3
	seen, carried := map[string]bool{}, 0
	todo := []universe{{pushes: []Push{{New: store.Hash{1}}}, states: []*tree.Tx{tree.NewTx()}}}
	for len(todo) > 0 {
		u := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for i, name := range racers {
			if times := u.applied(name, u.tip()); times > 1 || times == 1 && u.toldNo[i] {
				t.Fatalf("%s was applied %d times: %s", name, times, u)
			}
		}
		if len(u.pushes[u.tip()].Ops) > 1 {
			carried++
		}
		if u.tip() == longestHistory || seen[u.String()] {
			continue
		}
		seen[u.String()] = true
		todo = append(todo, u.steps()...)
	}
	t.Logf("%d states, and %d steps that ended on a push with carried writes", len(seen), carried)
	if carried == 0 {
		t.Error("nothing was ever carried")
	}
}
