package ops

import "slices"

// Operations is the table. Each feature lists its own part beside its code.
func Operations() []Operation {
	return slices.Concat(
		[]Operation{Start, Join, Whoami, Status, Leave, leaveAgent, End, Recover, Config, setShared, Doctor, Health, Await},
		[]Operation{TaskAdd, TaskImport, TaskEdit, TaskCancel, TaskReopen, TaskList, TaskShow},
		[]Operation{Claim, Next, Claims, Release, Done, Fail, Handoff},
		[]Operation{Activity, RoleList, RoleSet, RoomSet, Send, Ask, Answer, Ack, Thread, Sent, Inbox, InboxIDs, Sync, MarkSeen, Wait, Outbox},
		brainstormOps(), flagOps(), reserveOps(), landOps(), agentOps(), workerOps(), overviewOps(), logOps(),
	)
}
