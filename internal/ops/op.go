// Package ops is everything that collab can do, each thing written once: a typed function of a
// caller and a request that validates, never prints, and stands in the table. It composes the
// domains in one transaction. The surfaces and the daemon only call it.
package ops

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"

	"collab/internal/leaf/fault"
)

// Op is an operation from a request Q to a result R.
type Op[Q, R any] struct {
	name     string
	readOnly bool
	// Exactly one of hosted and flow is set; apply is set as well if the outbox can hold the operation.
	hosted func(context.Context, *Call, Q) (R, error)
	flow   func(context.Context, *Client, Q) (R, error)
	apply  func(*State, Q) (R, error)
}

// Operation is an Op of any type, for surfaces that work from the table.
type Operation interface {
	Name() string
	// ReadOnly says that it leaves the team's state alone.
	ReadOnly() bool
	RequestType() reflect.Type
	ResultType() reflect.Type

	runHosted(context.Context, *Call, json.RawMessage) (json.RawMessage, error)
	runFlow(context.Context, *Client, json.RawMessage) (json.RawMessage, error)
	runQueued(*State, json.RawMessage) (json.RawMessage, error)
	isFlow() bool
}

// None is a request or result with nothing in it.
type None struct{}

// validator is a request that checks itself before anything is read or sent. It may tidy its fields.
type validator interface{ Validate() error }

// read defines an operation that anyone with read access may run.
func read[Q, R any](name string, run func(*State, Q) (R, error)) *Op[Q, R] {
	return &Op[Q, R]{name: name, readOnly: true, hosted: func(ctx context.Context, call *Call, request Q) (result R, err error) {
		err = call.Read(ctx, func(s *State) (err error) {
			result, err = run(s, request)
			return err
		})
		return result, err
	}}
}

// memberRead is read for an operation that needs to know who is asking.
func memberRead[Q, R any](name string, run func(*State, Q) (R, error)) *Op[Q, R] {
	op := read(name, run)
	anyone := op.hosted
	op.hosted = func(ctx context.Context, call *Call, request Q) (none R, err error) {
		if err := call.Member(); err != nil {
			return none, err
		}
		return anyone(ctx, call, request)
	}
	return op
}

// write defines a transaction. run is called again after each lost race, so it must change
// nothing but the state. Whatever it did is dropped if it fails.
func write[Q, R any](name string, run func(*State, Q) (R, error)) *Op[Q, R] {
	return &Op[Q, R]{name: name, hosted: func(ctx context.Context, call *Call, request Q) (R, error) {
		return Transact(ctx, call, Terms{ID: call.request.ID, Label: name}, func(s *State) (R, error) { return run(s, request) })
	}}
}

// queued defines a write that survives being offline. run is called once on a copy of the state
// to validate the request, and later, with State.Delivery set, to apply it; then it must not refuse
// for anything that has changed in between. R should embed Receipt.
func queued[Q, R any](name string, run func(*State, Q) (R, error)) *Op[Q, R] {
	return &Op[Q, R]{name: name, apply: run, hosted: func(ctx context.Context, call *Call, request Q) (R, error) {
		return enqueue(ctx, call, name, request, run)
	}}
}

// hosted defines an operation that runs where the state is held, and does its own reading and writing.
func hosted[Q, R any](name string, run func(context.Context, *Call, Q) (R, error)) *Op[Q, R] {
	return &Op[Q, R]{name: name, hosted: run}
}

// flow defines an operation that runs in the caller's process, with their terminal, environment
// and checkout, and composes other operations.
func flow[Q, R any](name string, run func(context.Context, *Client, Q) (R, error)) *Op[Q, R] {
	return &Op[Q, R]{name: name, flow: run}
}

// reading marks a hosted operation or a flow as read-only.
func (o *Op[Q, R]) reading() *Op[Q, R] {
	o.readOnly = true
	return o
}

// Name is unique in the table.
func (o *Op[Q, R]) Name() string { return o.name }

// ReadOnly says that it leaves the team's state alone.
func (o *Op[Q, R]) ReadOnly() bool { return o.readOnly }

// RequestType is Q.
func (o *Op[Q, R]) RequestType() reflect.Type { return reflect.TypeFor[Q]() }

// ResultType is R.
func (o *Op[Q, R]) ResultType() reflect.Type { return reflect.TypeFor[R]() }

func (o *Op[Q, R]) isFlow() bool { return o.flow != nil }

func (o *Op[Q, R]) runHosted(ctx context.Context, call *Call, input json.RawMessage) (json.RawMessage, error) {
	return throughJSON(input, func(request Q) (R, error) { return o.hosted(ctx, call, request) })
}

func (o *Op[Q, R]) runFlow(ctx context.Context, client *Client, input json.RawMessage) (json.RawMessage, error) {
	return throughJSON(input, func(request Q) (R, error) { return o.flow(ctx, client, request) })
}

func (o *Op[Q, R]) runQueued(s *State, input json.RawMessage) (json.RawMessage, error) {
	if o.apply == nil {
		return nil, fault.New(fault.Internal, "%s cannot be queued.", o.name)
	}
	return throughJSON(input, func(request Q) (R, error) { return o.apply(s, request) })
}

func throughJSON[Q, R any](input json.RawMessage, run func(Q) (R, error)) (json.RawMessage, error) {
	var request Q
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil && len(input) > 0 {
		return nil, fault.New(fault.Invalid, "The request is not valid: %w.", err).WithHint("Check the names and types of its fields.")
	}
	if err := validate(&request); err != nil {
		return nil, err
	}
	result, err := run(request)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

func validate(request any) error {
	if checked, ok := request.(validator); ok {
		return checked.Validate()
	}
	return nil
}
