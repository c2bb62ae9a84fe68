package ops

import (
	"context"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/state/local"
)

// Feature is all that the runtime knows of a part of the product. Any field may be left out.
type Feature struct {
	// Title heads its commands in the help.
	Title    string
	Ops      []Operation
	Settings []local.Setting

	// Tick runs in the daemon, about twice a second while the remote answers. It must not hold up
	// renewals: anything slow goes into Service.Go.
	Tick func(context.Context, *Call) error
	// Serve runs in the daemon, for as long as that does.
	Serve func(context.Context, *Service)
	// Busy keeps the daemon alive, and its polling brisk, although nobody is calling.
	Busy func(*Service) bool
	// Retry runs in the caller's process after a hosted operation, with its failure or nil. It may
	// mend what made that answer wrong, and have the operation run once more.
	Retry func(context.Context, *Client, Operation, *fault.Error) (again bool, err error)
	// Finish has the last word on each commit, after its operations.
	Finish func(l *Link, tx *tree.Tx, base *tree.View)
	// Unfinished finds what an interrupted command has left for `recover`, if anything.
	Unfinished func(context.Context, *Client) (*Repair, error)
}

// Operations lists those of all the features.
func Operations(features []Feature) (all []Operation) {
	for _, feature := range features {
		all = append(all, feature.Ops...)
	}
	return all
}

// WithAction lists the operations that live views offer.
func WithAction(features []Feature) []Operation {
	return list.Keep(Operations(features), func(op Operation) bool { return op.Spec().Action.Label != "" })
}

// Repair is something that `recover` can mend in a clone that is otherwise healthy.
type Repair struct {
	// Without a Finding nothing is known to be wrong, and Apply runs only if it is asked for.
	Class, Finding, Plan string
	// Apply returns notes on what it did.
	Apply func(context.Context) ([]string, error)
}
