package ops

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"collab/gitstate"
	"collab/gitstate/git"
	"collab/gitstate/transport"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	recovery "collab/recover"
)

// Options says which clone a service is for.
type Options struct {
	Repo git.Repo
	// Resident is the daemon's service: it polls, so its reads need not.
	Resident bool
	// Sandboxed says that this process cannot see the model clients' processes.
	Sandboxed bool
	// Clock and Transport, if set, replace the real ones.
	Clock     gitstate.Clock
	Transport func(transport.Options) (transport.Transport, error)
	// Log, if set, takes notes on background work.
	Log func(format string, args ...any)
}

// Service holds one clone's state and runs operations on it. It is safe for concurrent use.
type Service struct {
	Options
	// Dir is the clone's private folder.
	Dir     string
	markers recovery.Markers
	table   []Operation

	life       context.Context
	close      context.CancelFunc
	background sync.WaitGroup

	remotes transport.Remotes
	// failingSince is the uptime since which Tick has been unable to open the session.
	failingSince *time.Duration

	mu    sync.Mutex
	links map[string]*link
	// activeAt is the uptime at the latest call, and tickedAt the moment of the latest Tick.
	activeAt time.Duration
	tickedAt gitstate.Moment
}

// Open prepares a service. It reads nothing until it is used.
func Open(options Options) *Service {
	if options.Clock == nil {
		options.Clock = gitstate.SystemClock
	}
	if options.Log == nil {
		options.Log = func(string, ...any) {}
	}
	dir := LocalDir(options.Repo)
	s := &Service{
		Options: options, Dir: dir, markers: recovery.Markers{Dir: dir}, table: Operations(),
		links: map[string]*link{}, remotes: transport.Remotes{Repo: options.Repo}, activeAt: options.Clock().Uptime,
	}
	s.life, s.close = context.WithCancel(context.Background())
	return s
}

// LocalDir is a clone's private folder: in its git directory, or under COLLAB_HOME.
func LocalDir(repo git.Repo) string {
	home := os.Getenv("COLLAB_HOME")
	if home == "" {
		return filepath.Join(repo.Common, "collab")
	}
	if absolute, err := filepath.Abs(home); err == nil {
		home = absolute
	}
	return filepath.Join(home, fmt.Sprintf("%s-%.6x", filepath.Base(filepath.Dir(repo.Common)), sha256.Sum256([]byte(repo.Common))))
}

// Joined reports whether the clone is in a session, from its markers alone.
func (s *Service) Joined() bool {
	participant, _ := s.markers.Participant()
	return participant != nil && s.markers.Enabled()
}

// Failing reports whether the latest exchange with the remote went wrong.
func (s *Service) Failing() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.links {
		if fault.Is(l.engine.Contact().Err, fault.Denied, fault.Unreachable) {
			return true
		}
	}
	return false
}

// Close finishes a doorbell's last ring, and stops everything.
func (s *Service) Close() {
	s.mu.Lock()
	links := s.links
	s.links = map[string]*link{}
	s.mu.Unlock()
	s.close()
	for _, l := range links {
		l.close()
	}
	s.background.Wait()
}

func sessionKey(url, branch string) string { return session.Code(transport.Canonical(url), branch) }

func (s *Service) storeDir(url, branch string) string {
	return filepath.Join(s.Dir, "store", sessionKey(url, branch))
}

func (s *Service) endpoint(ctx context.Context, remote string) (transport.Endpoint, error) {
	return s.remotes.Resolve(ctx, remote)
}

// Handle runs one hosted operation and passes its reply to deliver. Only once that has succeeded
// does it drop what another process would need to learn the result.
func (s *Service) Handle(ctx context.Context, request Request, deliver func(Reply) error) {
	var reply Reply
	var call *Call
	err := func() (err error) {
		defer func() {
			if panicked := recover(); panicked != nil {
				s.Log("%s panicked: %v\n%s", request.Op, panicked, debug.Stack())
				err = fmt.Errorf("%s hit a bug: %v", request.Op, panicked)
			}
		}()
		op, err := s.operation(request.Op)
		if err != nil {
			return err
		}
		if call, err = s.open(ctx, request); err != nil {
			return err
		}
		reply.Result, err = op.runHosted(ctx, call, request.Input)
		reply.Alerts = call.alerts()
		return err
	}()
	reply.Error = fault.From(err)
	if deliver(reply) == nil && call != nil && call.wrote {
		call.link.engine.Forget(request.ID)
	}
}

func (s *Service) operation(name string) (Operation, error) {
	for _, op := range s.table {
		if op.Name() == name && !op.isFlow() {
			return op, nil
		}
	}
	return nil, fault.New(fault.Invalid, "There is no operation %q.", name).WithHint("Run `collab daemon stop`, then try again.")
}
