package ops

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"collab/gitstate"
	"collab/gitstate/git"
	"collab/gitstate/transport"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/state/local"
)

// Options says which clone a service is for, and what it can do.
type Options struct {
	Repo     git.Repo
	Features []Feature
	// Resident is the daemon's service: it polls, so its reads need not.
	Resident bool
	// Sandboxed says that this process cannot see the model clients' processes.
	Sandboxed bool
	// Clock and Transport, if set, replace the real ones.
	Clock     gitstate.Clock
	Transport func(context.Context, transport.Options) (transport.Transport, error)
	// Log, if set, takes notes on background work.
	Log func(format string, args ...any)
}

// Service holds one clone's state and runs operations on it. It is safe for concurrent use.
type Service struct {
	Options
	Local   local.Clone
	Remotes transport.Remotes

	operations []Operation
	life       context.Context
	close      context.CancelFunc
	background sync.WaitGroup

	mu    sync.Mutex
	links map[string]*Link
	// activeAt is the uptime at the latest call.
	activeAt atomic.Int64
	// tickedAt is the moment of the latest Tick, and failingSince the uptime since which it has
	// been unable to open the session.
	tickedAt     gitstate.Moment
	failingSince *time.Duration
}

// Open prepares a service. It reads nothing until it is used.
func Open(options Options) *Service {
	if options.Clock == nil {
		options.Clock = gitstate.SystemClock
	}
	if options.Log == nil {
		options.Log = func(string, ...any) {}
	}
	s := &Service{Options: options, Local: local.Open(options.Repo, options.Sandboxed), Remotes: transport.Remotes{Repo: options.Repo}, links: map[string]*Link{}}
	s.operations = append(Operations(options.Features), Await)
	s.activeAt.Store(int64(options.Clock().Uptime))
	s.life, s.close = context.WithCancel(context.Background())
	return s
}

// Joined reports whether the clone is in a session, from its markers alone.
func (s *Service) Joined() bool { return s.Local.Member() != nil }

// LiveSlots lists the slots whose agents' leases are renewed.
func (s *Service) LiveSlots() []string { return s.Local.Slots().Live(s.Clock().Wall) }

// Go runs work in the background, until the service is closed.
func (s *Service) Go(work func(context.Context)) { s.background.Go(func() { work(s.life) }) }

func (s *Service) anyLink(matches func(*Link) bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(s.links)), matches)
}

// Failing reports whether the latest exchange with the remote went wrong.
func (s *Service) Failing() bool {
	return s.anyLink(func(l *Link) bool { return fault.Is(l.Engine.Contact().Err, fault.Denied, fault.Unreachable) })
}

// busy reports whether anyone waits for a change, or a feature has work to do by itself.
func (s *Service) busy() bool {
	return s.anyLink(func(l *Link) bool { return l.waiting.Load() > 0 }) ||
		s.Resident && slices.ContainsFunc(s.Features, func(f Feature) bool { return f.Busy != nil && f.Busy(s) })
}

func (s *Service) sinceLastCall() time.Duration {
	return s.Clock().Uptime - time.Duration(s.activeAt.Load())
}

// Close finishes a doorbell's last ring, and stops everything.
func (s *Service) Close() {
	s.mu.Lock()
	links := s.links
	s.links = map[string]*Link{}
	s.mu.Unlock()
	s.close()
	for _, l := range links {
		l.close()
	}
	s.background.Wait()
}

// Handle runs one hosted operation and passes its reply to deliver. Only once that has succeeded
// does it drop what another process would need to learn the result.
func (s *Service) Handle(ctx context.Context, request Request, deliver func(Reply) error) {
	var reply Reply
	var call *Call
	reply.Error = fault.From(func() (err error) {
		defer s.survive(request.Op, &err)
		op, err := s.operation(request.Op)
		if err != nil {
			return err
		}
		if call, err = s.open(ctx, request); err != nil {
			return err
		}
		reply.Result, err = op.host(ctx, call, request.Input)
		reply.Alerts = call.alerts()
		return err
	}())
	if deliver(reply) == nil && call != nil && call.wrote {
		call.Link.Engine.Forget(request.ID)
	}
}

func (s *Service) operation(name string) (Operation, error) {
	if op := list.Find(s.operations, func(op Operation) bool { return op.Spec().Name == name }); op != nil {
		return op, nil
	}
	return nil, fault.New(fault.Invalid, "There is no operation %q.", name).WithHint("Run `collab daemon stop`, then try again.")
}
