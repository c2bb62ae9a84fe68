// Package ops runs operations, and names none. An operation is a description, a typed function from
// a request to a result, and the words for that result. This package carries a call to the daemon or
// runs it in place, wraps it in a transaction, queues it while offline, and keeps leases alive.
//
// The constructors go from least to most power. Read, Write and Queued get only the team's state,
// so they cannot reach the disk or the network.
package ops

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/words"
	"collab/internal/runtime/replay"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// Op is an operation from a request Q to a result R.
//
// A request passes spec.Op.Check before anything is read or sent, and again where it arrives.
// A result that embeds view.Age or view.Freshness has it filled in, and put into words.
type Op[Q, R any] struct {
	spec spec.Op
	say  func(*words.Printer, R)
	// Exactly one of hosted and flow is set; apply is set as well for a pure write, and check for a queued one.
	hosted func(context.Context, *Call, Q) (R, error)
	flow   func(context.Context, *Client, Q) (R, error)
	check  func(*team.Reader, Q) error
	apply  func(*team.Writer, Q) (R, error)

	afterShown func(context.Context, *Client, R) error
	parks      bool
	private    bool
}

// Operation is an Op of any type, for surfaces that work from the table.
type Operation interface {
	Spec() spec.Op
	// Run takes a request from Spec().NewRequest. Say and Shown take its result.
	Run(ctx context.Context, c *Client, request any) (result any, err error)
	Say(p *words.Printer, result any)
	// Shown is for a surface to call once it has handed the whole result over.
	Shown(ctx context.Context, c *Client, result any) error

	host(context.Context, *Call, json.RawMessage) (json.RawMessage, error)
	deliver(w *team.Writer, input json.RawMessage, checked bool) (json.RawMessage, error)
	offered() bool
}

// None is a request or result with nothing in it.
type None struct{}

func newOp[Q, R any](about spec.Op, say func(*words.Printer, R)) *Op[Q, R] {
	about.Request = reflect.TypeFor[Q]()
	return &Op[Q, R]{spec: about, say: say}
}

// Read defines a function of the team's state, which anyone with read access may call.
func Read[Q, R any](about spec.Op, run func(*team.Reader, Q) (R, error), say func(*words.Printer, R)) *Op[Q, R] {
	return LocalRead(about, func(r *Reading, request Q) (R, error) { return run(r.Reader, request) }, say)
}

// LocalRead is Read for a function that also needs this clone's history or local state.
func LocalRead[Q, R any](about spec.Op, run func(*Reading, Q) (R, error), say func(*words.Printer, R)) *Op[Q, R] {
	about.ReadOnly = true
	return Hosted(about, func(ctx context.Context, call *Call, request Q) (R, error) {
		return Look(ctx, call, func(r *Reading) (R, error) { return run(r, request) })
	}, say)
}

// Write defines a transaction. run is called again after each lost race, and whatever it did is
// dropped if it fails. It must depend on nothing but its arguments, not even on chance or a map's
// order: after a lost race a teammate's machine may run it, and must come to the same state.
func Write[Q, R any](about spec.Op, run func(*team.Writer, Q) (R, error), say func(*words.Printer, R)) *Op[Q, R] {
	op := Hosted(about, func(ctx context.Context, call *Call, request Q) (none R, err error) {
		input, err := json.Marshal(request)
		if err != nil {
			return none, err
		}
		offer := call.Service.offer(replay.Call{Op: about.Name, Input: input, Me: call.Identity(), Background: call.Caller.Background})
		return Transact(ctx, call, Push{Label: cmp.Or(call.request.Op, about.Name), call: offer}, func(w *team.Writer) (R, error) { return run(w, request) })
	}, say)
	op.apply = run
	return op
}

// In runs a write as a step of a hosted operation. Unlike a Transact, it can be carried.
func (o *Op[Q, R]) In(ctx context.Context, call *Call, request Q) (R, error) {
	return o.hosted(ctx, call, request)
}

// Queued defines a write that survives being offline. check, which may be nil, runs only while the
// caller is there to hear a refusal. apply may run much later, so it must not refuse for what can
// have changed by then. R should embed view.Receipt or view.Delivery. A request whose method Lazy
// says so waits a little to share another write's push, and must then post no message.
func Queued[Q, R any](about spec.Op, check func(*team.Reader, Q) error, apply func(*team.Writer, Q) (R, error), say func(*words.Printer, R)) *Op[Q, R] {
	op := Hosted(about, func(ctx context.Context, call *Call, request Q) (R, error) {
		return enqueue[R](ctx, call, about.Name, request)
	}, say)
	op.check, op.apply = check, apply
	return op
}

// Hosted defines an operation that runs where the state is held, and calls Look and Transact itself.
func Hosted[Q, R any](about spec.Op, run func(context.Context, *Call, Q) (R, error), say func(*words.Printer, R)) *Op[Q, R] {
	op := newOp[Q](about, say)
	op.hosted = run
	return op
}

// Flow defines an operation that runs in the caller's process, with their terminal, environment
// and checkout, and composes other operations.
func Flow[Q, R any](about spec.Op, run func(context.Context, *Client, Q) (R, error), say func(*words.Printer, R)) *Op[Q, R] {
	op := newOp[Q](about, say)
	op.flow = run
	return op
}

// ForMembers has a read or a hosted operation refuse a caller who is not in the session.
func (o *Op[Q, R]) ForMembers() *Op[Q, R] {
	return o.Prepared(func(_ context.Context, call *Call, request Q) (Q, error) { return request, call.Member() })
}

// Prepared adds a first step, which may refuse the request or complete it from this clone's history
// or local state. A queued write takes it once, before it is checked and stored.
func (o *Op[Q, R]) Prepared(prepare func(context.Context, *Call, Q) (Q, error)) *Op[Q, R] {
	next := o.hosted
	o.hosted = func(ctx context.Context, call *Call, request Q) (none R, err error) {
		if request, err = prepare(ctx, call, request); err != nil {
			return none, err
		}
		return next(ctx, call, request)
	}
	return o
}

// Private keeps a write out of offers, which publish its request: for one that holds more than it
// puts on the branch. After a lost race it then waits for its own turn.
func (o *Op[Q, R]) Private() *Op[Q, R] {
	o.private = true
	return o
}

func (o *Op[Q, R]) offered() bool { return o.apply != nil && !o.private }

// AfterShown adds what may happen only once the caller has the whole result.
func (o *Op[Q, R]) AfterShown(then func(context.Context, *Client, R) error) *Op[Q, R] {
	o.afterShown = then
	return o
}

// Spec describes the operation.
func (o *Op[Q, R]) Spec() spec.Op { return o.spec }

// Run is Do for a surface that does not know the types.
func (o *Op[Q, R]) Run(ctx context.Context, c *Client, request any) (any, error) {
	return Do(ctx, c, o, *request.(*Q))
}

// Say puts a result into words, with a warning if it is less than the whole truth.
func (o *Op[Q, R]) Say(p *words.Printer, result any) {
	o.say(p, result.(R))
	if read, ok := result.(interface{ Warn(*words.Printer) }); ok {
		read.Warn(p)
	}
}

// Shown runs what AfterShown added.
func (o *Op[Q, R]) Shown(ctx context.Context, c *Client, result any) error {
	if o.afterShown == nil {
		return nil
	}
	return o.afterShown(ctx, c, result.(R))
}

func (o *Op[Q, R]) host(ctx context.Context, call *Call, input json.RawMessage) (json.RawMessage, error) {
	if o.hosted == nil {
		return nil, fault.New(fault.Internal, "%s runs only in its caller's process.", o.spec.Name)
	}
	return o.throughJSON(input, func(request Q) (R, error) { return o.hosted(ctx, call, request) })
}

func (o *Op[Q, R]) deliver(w *team.Writer, input json.RawMessage, checked bool) (json.RawMessage, error) {
	return o.throughJSON(input, func(request Q) (none R, err error) {
		if o.apply == nil {
			return none, fault.New(fault.Invalid, "%s cannot be queued.", o.spec.Name)
		}
		if checked && o.check != nil {
			if err := o.check(&w.Reader, request); err != nil {
				return none, err
			}
		}
		return o.apply(w, request)
	})
}

func (o *Op[Q, R]) throughJSON(input json.RawMessage, run func(Q) (R, error)) (json.RawMessage, error) {
	var request Q
	if err := json.Unmarshal(input, &request); err != nil {
		return nil, fault.New(fault.Invalid, "The request is not valid: %w.", err).WithHint("Check the names and types of its fields.")
	}
	if err := o.spec.Check(&request); err != nil {
		return nil, err
	}
	return Encode(run(request))
}

// Encode is the outcome of a function as JSON, unless it failed.
func Encode[R any](result R, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}
