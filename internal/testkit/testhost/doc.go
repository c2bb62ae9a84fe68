// Package testhost gives tests and benchmarks real git to talk to: a private smart-HTTP host on
// loopback with a network's delay and faults, a team of isolated machines that have cloned from
// it, the collab binary, and the outside programs that .ci/install fetches.
//
//	team := testhost.NewTeam(t)
//	ana, ben := team.Machine("ana"), team.Machine("ben")
//	ana.Collab("start")
//	team.Host.SetFault(testhost.Once(testhost.Push, testhost.Fault{LoseAnswer: true}))
//	ben.Collab("join")
package testhost
