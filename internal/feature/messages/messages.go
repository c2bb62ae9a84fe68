// Package messages is what teammates tell each other, what each has yet to read, and who is doing what.
package messages

import (
	"cmp"

	"collab/internal/leaf/fault"
	"collab/internal/runtime/ops"
)

// Feature lists the operations, in the order of the help.
func Feature() ops.Feature {
	return ops.Feature{Title: "Messages", Ops: []ops.Operation{
		Send, Ask, Answer, Inbox, Ack, AckAll, Wait, Peek, Sync, Thread, Sent,
		Activity, ReportJob, RoleList, RoleSet, RoomJoin, RoomLeave, MarkSeen, TakeUrgent, ShouldWake, TakeOffer, needs,
	}}
}

// ListRequest bounds a list.
type ListRequest struct {
	Limit int `json:"limit,omitempty" cli:"--limit N" help:"at most this many items; 50 by default"`
}

// Validate checks the limit.
func (r *ListRequest) Validate() error { return CheckLimit(r.Limit) }

// limit spares reading messages that could not fit in one output.
func (r *ListRequest) limit() int { return min(cmp.Or(r.Limit, 50), 500) }

// CheckLimit refuses a negative --limit.
func CheckLimit(limit int) error { return checkCount("The limit", limit) }

func checkCount(what string, n int) error {
	if n < 0 {
		return fault.New(fault.Invalid, "%s cannot be negative.", what).WithHint("Give a number such as 50.")
	}
	return nil
}
