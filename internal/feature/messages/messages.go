// Package messages is what teammates tell each other, what each has yet to read, and who is doing what.
package messages

import (
	"cmp"

	"collab/internal/runtime/ops"
)

// Feature lists the operations, in the order of the help.
func Feature() ops.Feature {
	return ops.Feature{Title: "Messages", Ops: []ops.Operation{
		Send, Ask, Answer, Inbox, Ack, AckAll, Wait, Peek, Sync, Thread, Sent,
		Activity, ReportJob, RoleList, RoleSet, RoomJoin, RoomLeave, MarkSeen, TakeUrgent, ShouldWake, needs,
	}}
}

// ListRequest bounds a list.
type ListRequest struct {
	Limit int `json:"limit,omitempty" cli:"--limit N" help:"at most this many items; 50 by default" check:"the limit"`
}

// limit spares reading messages that could not fit in one output.
func (r *ListRequest) limit() int { return min(cmp.Or(r.Limit, 50), 500) }
