package gitstate

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"collab/gitstate/offer"
	"collab/gitstate/store"
	"collab/gitstate/transport"
	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
	"collab/internal/testkit/testhost"
)

// counter takes every offered operation for an increment.
type counter struct{}

func (counter) Build() string                      { return "test" }
func (counter) Observe(*tree.View) json.RawMessage { return nil }

func (counter) Run(tx *tree.Tx, _ *offer.Offer, _ offer.Op) ([]byte, error) {
	return increment().Run(tx)
}

func offered() Job {
	job := increment()
	job.Call = json.RawMessage("{}")
	return job
}

// interrupted is a real transport that calls afterLoss once, when a push has been rejected. If that
// returns an error, so does the next fetch.
type interrupted struct {
	transport.Transport
	afterLoss func() error
	failure   error
}

func (i *interrupted) Push(ctx context.Context, push transport.Push) error {
	err := i.Transport.Push(ctx, push)
	if _, lost := errors.AsType[*transport.Rejection](err); lost && i.afterLoss != nil {
		i.failure, i.afterLoss = i.afterLoss(), nil
	}
	return err
}

func (i *interrupted) Fetch(ctx context.Context, request transport.Fetch) (store.Hash, error) {
	if failure := i.failure; failure != nil {
		i.failure = nil
		return store.Hash{}, failure
	}
	return i.Transport.Fetch(ctx, request)
}

// racer is a machine that makes and carries offers, and knows the present tip.
func (r *rig) racer(dir string, afterLoss func() error) *Engine {
	r.t.Helper()
	engine := r.engine(dir)
	engine.options.Runner = counter{}
	engine.options.Transport = func(ctx context.Context, options transport.Options) (transport.Transport, error) {
		remote, err := transport.Open(ctx, options)
		return &interrupted{Transport: remote, afterLoss: afterLoss}, err
	}
	_, err := engine.Sync(r.t.Context())
	r.must(err)
	return engine
}

func (r *rig) offerRefs() int {
	return len(strings.Fields(r.Git("for-each-ref", "--format=%(refname)", "refs/collab/")))
}

func (r *rig) hook(name, script string) {
	path := filepath.Join(r.Origin, "hooks", name)
	testhost.WriteFile(r.t, path, "#!/bin/sh\n"+script+"\n")
	r.must(os.Chmod(path, 0o700))
}

func TestALoserIsCarriedOnEveryHost(t *testing.T) {
	for _, setup := range testhost.Setups() {
		if strings.HasPrefix(setup.Name, "https") {
			continue
		}
		t.Run(setup.Name, func(t *testing.T) {
			r, _ := newRigOn(t, setup.Team(t))
			winner := r.racer("", nil)
			r.options.SystemGit = setup.Name == "oldest-git"
			carrier := r.racer("", nil)
			r.options.SystemGit = setup.Name == "newest-git-reftable"
			var carriers string
			loser := r.racer("", func() error {
				carriers = r.write(carrier, offered())
				return nil
			})
			r.write(winner, offered())
			outcomes := loser.Write(t.Context(), offered(), offered())
			if got := carriers + string(outcomes[0].Result) + string(outcomes[1].Result); got != "345" {
				t.Errorf("the results are %s: %+v", got, outcomes)
			}
			r.wantCount(5)
			if tip, _ := loser.Cached(); tip.Commit.Carried == nil || tip.Commit.Machine != loser.options.Author().Machine {
				t.Errorf("the tip is %+v", tip.Commit)
			}
			r.Git("fsck", "--strict", "--no-dangling")

			if r.offerRefs() != 3 || strings.Contains(r.Machine("ben").Git("for-each-ref"), "collab") {
				t.Errorf("the remote has %d offers, or a clone got one", r.offerRefs())
			}
			for i, engine := range []*Engine{winner, carrier, loser} {
				r.must(engine.DeleteOffers(t.Context(), func(machine string) bool { return machine == engine.options.Author().Machine }))
				if r.offerRefs() != 2-i {
					t.Errorf("after %d machines have left, %d offers remain", i+1, r.offerRefs())
				}
			}
		})
	}
}

func TestAFailureIsUnknownWhileATeammateMayCarryTheWrite(t *testing.T) {
	r, _ := newRig(t)
	offline := func() error { return &transport.Failure{Fault: fault.New(fault.Unreachable, "offline")} }
	winner, carrier, loser, job := r.racer("", nil), r.racer("", nil), r.racer("", offline), offered()
	before, _ := loser.Cached()
	r.write(winner, offered())
	if err := loser.Write(t.Context(), job)[0].Err; !fault.Is(err, fault.UnknownOutcome) {
		t.Fatal(err)
	}
	settled := func() []Doubt {
		tip, err := loser.Sync(t.Context())
		r.must(err)
		return loser.Settled(tip)
	}
	if early := settled(); len(early) > 0 {
		t.Fatalf("it was settled one push early: %+v", early)
	}
	r.write(carrier, offered())
	if final := settled(); len(final) != 1 || !final[0].Applied {
		t.Fatalf("it was settled as %+v", final)
	}
	// Another process, as after a daemon's death, learns the result and applies nothing.
	job.Shared, job.Base = true, before.Tip().String()
	if result := r.write(r.racer(loser.options.Dir, nil), job); result != "4" {
		t.Errorf("the result is %q", result)
	}
	r.wantCount(4)
}

func TestAnOfferIsWithdrawnBeforeTheHostsRefusalIsReported(t *testing.T) {
	for _, systemGit := range []bool{false, true} {
		r, _ := newRig(t)
		r.options.SystemGit = systemGit
		engine := r.racer("", nil)
		r.hook("update", `test "$1" != refs/heads/state`)
		err := engine.Write(t.Context(), offered())[0].Err
		if _, refused := errors.AsType[*Refusal](err); !refused || r.offerRefs() != 0 || engine.OffersRefused() {
			t.Errorf("with system git %t, %d offers remain after: %v", systemGit, r.offerRefs(), err)
		}
	}
}

func TestAHostThatRefusesOffersIsNoticedOnce(t *testing.T) {
	for hook, script := range map[string]string{"pre-receive": "! grep -q refs/collab/", "update": `test "$1" = refs/heads/state`} {
		r, _ := newRig(t)
		r.hook(hook, script)
		for _, r.options.SystemGit = range []bool{false, true} {
			engine := r.racer("", nil)
			r.write(engine, offered())
			r.Host.ResetCounts()
			r.write(engine, offered())
			if counts := r.Host.Counts(); !engine.OffersRefused() || counts.Pushes != 1 || counts.Refs != 0 {
				t.Errorf("%s, system git %t: the second write made %+v", hook, r.options.SystemGit, counts)
			}
		}
		r.wantCount(5)
	}
}

func TestAForgottenRefIsNotTakenForARefusal(t *testing.T) {
	r, _ := newRig(t)
	engine := r.racer("", nil)
	r.Host.SetFault(testhost.Once(testhost.Push, testhost.Fault{LoseAnswer: true}))
	r.write(engine, offered())
	r.write(engine, offered())
	r.Host.ResetCounts()
	job := offered()
	r.write(engine, job)
	stored := r.Git("show", transport.OfferPrefix("state")+engine.options.Author().Machine+":"+offer.File)
	if r.Host.Counts().Requests != 1 || !strings.Contains(stored, job.ID) {
		t.Errorf("the write made %+v, and the offer is %s", r.Host.Counts(), stored)
	}
}

func TestWhatTheHostRefusesInAnOfferDoesNotFailItsCarrier(t *testing.T) {
	r, _ := newRig(t)
	winner, carrier := r.racer("", nil), r.racer("", nil)
	loser := r.racer("", func() error {
		r.hook("pre-receive", "while read old new ref; do ! git cat-file -p $new | grep -q Collab-Carried || exit 1; done")
		r.write(carrier, offered())
		return nil
	})
	r.write(winner, offered())
	if result := r.write(loser, offered()); result != "4" || carrier.OffersRefused() {
		t.Errorf("the loser's result is %s", result)
	}
	r.wantCount(4)
}

func TestProcessesOfOneMachineTakeTurns(t *testing.T) {
	const processes = 8
	r, first := newRig(t)
	var all sync.WaitGroup
	for range processes {
		engine := r.engine(first.options.Dir)
		all.Go(func() {
			if err := engine.Write(t.Context(), increment())[0].Err; err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	r.wantCount(1 + processes)
	if pushes := r.Host.Counts().Pushes; pushes != processes {
		t.Errorf("%d pushes", pushes)
	}
}
