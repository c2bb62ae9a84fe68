//go:build unix

package assistant_test

import (
	"os"
	"testing"

	"collab/internal/feature/assistant"
	"collab/internal/testkit/testhost"
)

const port = `{"summary":"","replies":[{"to":"ben","text":"8080"}],"escalations":[]}`

func TestAKillMidTurnLosesNoReplyAndLeavesNoProvider(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	p.startAdapter()
	p.ben.Collab("ask", "ana", "Which port?")
	orphan := p.thinking(1)
	p.killDaemon()

	p.ana.Collab("status") // Any command brings the daemon back, and the worker with it.
	p.thinking(2)
	testhost.Eventually(t, "the orphan to end", func() bool { return !orphan.Alive() })
	p.say(port)
	p.settle()
	p.wantInbox("8080")
	if status := p.until("a status", func(assistant.StatusResult) bool { return true }); status.Attempts != 2 {
		t.Errorf("%d attempts were counted, want the killed one too", status.Attempts)
	}
}

func TestAKillWhileSendingDoublesNoReply(t *testing.T) {
	t.Parallel()
	for name, applied := range map[string]bool{"before the remote has it": false, "after the remote has it": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPair(t)
			p.startAdapter()
			// Not a question, whose being answered would by itself stop a second reply.
			p.ben.Collab("send", "ana", "I need the port")
			p.thinking(1)
			reached, release := make(chan struct{}, 1), make(chan struct{})
			fault := testhost.Fault{Hold: release}
			if applied {
				fault = testhost.Fault{HoldAnswer: release, Served: func() { reached <- struct{}{} }}
			}
			once := testhost.Once(testhost.Push, fault)
			p.team.Host.SetFault(func(r testhost.Request) testhost.Fault {
				chosen := once(r)
				if chosen.Hold != nil {
					reached <- struct{}{}
				}
				return chosen
			})
			p.say(port)
			<-reached
			unsent, err := os.ReadFile(p.stateFile())
			if err != nil {
				t.Fatal(err)
			}
			p.killDaemon()
			p.settle()
			close(release)

			// As after a kill between the delivery and the note of it.
			p.ana.Collab("daemon", "stop")
			testhost.WriteFile(t, p.stateFile(), string(unsent))
			p.settle()
			p.wantInbox("8080")
			if len(p.turns()) != 1 {
				t.Errorf("the model was asked %d times", len(p.turns()))
			}
		})
	}
}

func TestAReplyWaitsOutAnOutage(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	p.startAdapter()
	p.ben.Collab("ask", "ana", "Which port?")
	p.thinking(1)
	heal := p.team.Host.Partition("ana")
	p.say(port)
	p.until("the turn to be kept", func(s assistant.StatusResult) bool { return s.Unsent > 0 })
	p.wantInbox()
	heal()
	p.settle()
	p.wantInbox("8080")
}

func TestTheOwnersWordBeatsATurnInProgress(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	p.startAdapter()
	p.ben.Collab("ask", "ana", "Which port?")
	p.thinking(1)
	p.ana.Collab("answer", "M1", "9090")
	p.say(port)
	p.settle()
	p.wantInbox("9090")
}

func TestOffEndsATurnAndKeepsItsEvents(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	p.startAdapter()
	p.ben.Collab("ask", "ana", "Which port?")
	provider := p.thinking(1)
	p.ana.Collab("worker", "off")
	testhost.Eventually(t, "the provider to end", func() bool { return !provider.Alive() })
	p.wantInbox()
	p.say(port)
	p.ana.Collab("worker", "start")
	p.settle()
	p.wantInbox("8080")
}

func TestTwoMachinesOfOneOwnerReplyOnce(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	laptop := *p
	laptop.ana, laptop.dir = p.team.Machine("laptop"), testhost.TempDir(t)
	laptop.ana.Configure("user.email", p.ana.Git("config", "user.email"))
	laptop.ana.Collab("join", "--as", "ana")
	p.startAdapter()
	laptop.startAdapter()
	p.ben.Collab("send", "ana", "I need the port")
	p.thinking(1)
	laptop.thinking(1)
	p.say(port)
	laptop.say(port)
	p.settle()
	laptop.settle()
	p.wantInbox("8080")
}
