package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"log"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"gopkg.in/natefinch/lumberjack.v2"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
	"collab/internal/state/local"
)

const (
	tickEvery = 500 * time.Millisecond
	// grace is how long requests in flight may go on after a stop. Parked ones end at once.
	grace = 3 * time.Second
)

type server struct {
	service  *ops.Service
	home     home
	greeting greeting
	log      func(format string, args ...any)
	// stop ends the daemon, for a reason that goes into the log.
	stop context.CancelCauseFunc
}

// Run is the daemon. It returns when it is stopped or has no more reason to run.
func Run(ctx context.Context, options ops.Options) error {
	s := &server{home: homeOf(local.Dir(options.Repo))}
	s.greeting.Build, s.greeting.Since = build(), time.Now().UTC().Truncate(time.Second)
	s.greeting.Doorbell, s.greeting.Access = doorbellDigest(), accessDigest()
	s.greeting.Addresses = addressDigest()
	s.greeting.Process, _ = proc.Find(os.Getpid())
	lock, err := s.acquire(ctx)
	if lock == nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()

	file := &lumberjack.Logger{Filename: s.home.log(), MaxSize: 1, MaxBackups: 1}
	defer file.Close()
	logger := log.New(redacting{file}, "", log.LstdFlags|log.LUTC)
	s.log = func(format string, args ...any) {
		// Logging would make the folder again, in a clone that is being deleted.
		if _, err := os.Stat(s.home.lock()); err == nil {
			logger.Printf(format, args...)
		}
	}
	options.Resident, options.Log = true, s.log
	s.service = ops.Open(options)
	defer s.service.Close()
	ctx, s.stop = context.WithCancelCause(ctx)
	s.log("started as process %d", os.Getpid())
	s.stop(s.serve(ctx))
	s.log("stopped: %v", context.Cause(ctx))
	return nil
}

type redacting struct{ to io.Writer }

func (r redacting) Write(line []byte) (int, error) {
	_, err := io.WriteString(r.to, text.Terminal(text.Redact(string(line))))
	return len(line), err
}

// acquire waits for a daemon that is on its way out, and returns nil if another is serving.
func (s *server) acquire(ctx context.Context) (*flock.Flock, error) {
	if err := disk.Mkdir(string(s.home)); err != nil {
		return nil, err
	}
	lock := flock.New(s.home.lock())
	for deadline := time.Now().Add(silence); ctx.Err() == nil && time.Now().Before(deadline); proc.Sleep(ctx, 10*time.Millisecond) {
		if locked, err := lock.TryLock(); locked {
			return lock, disk.CacheJSON(s.home.identity(), s.greeting.Process)
		} else if err != nil {
			return nil, err
		}
		if other, err := s.home.dial(ctx); err == nil {
			return nil, other.Close()
		}
	}
	return nil, ctx.Err()
}

func (s *server) serve(ctx context.Context) error {
	if err := s.service.Follow(ctx); err != nil {
		return err
	}
	listener, err := s.listen(ctx)
	if err != nil {
		return err
	}
	// Writes in flight get a moment to finish; their clients would only have to repeat them.
	working, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	var running sync.WaitGroup
	running.Go(func() { s.tick(ctx) })
	for _, feature := range s.service.Features {
		if feature.Serve != nil {
			running.Go(func() { feature.Serve(ctx, s.service) })
		}
	}
	context.AfterFunc(ctx, func() {
		_ = listener.Close()
		time.AfterFunc(grace, abort)
	})
	for ctx.Err() == nil {
		if conn, err := listener.Accept(); err == nil {
			running.Go(func() { s.answer(ctx, working, conn) })
		} else if ctx.Err() == nil {
			// Running out of file descriptors passes, and renewals must go on meanwhile.
			s.log("%v", err)
			proc.Sleep(ctx, tickEvery)
		}
	}
	running.Wait()
	s.service.Flush(working)
	return context.Cause(ctx)
}

func (s *server) listen(ctx context.Context) (listener net.Listener, err error) {
	err = s.home.socket(func(path string) error {
		if err := errors.Join(os.Chmod(string(s.home), 0o700), disk.Remove(path)); err != nil {
			return err
		}
		if listener, err = new(net.ListenConfig).Listen(ctx, "unix", path); err != nil {
			return err
		}
		return os.Chmod(path, 0o600)
	})
	return listener, err
}

func (s *server) tick(ctx context.Context) {
	lastFailure := ""
	for proc.Sleep(ctx, tickEvery) {
		err := s.service.Tick(ctx)
		if retired, ok := errors.AsType[*ops.Retired](err); ok {
			s.stop(retired)
			return
		}
		if s.replaced() {
			s.stop(errors.New("its folder was deleted or taken over"))
			return
		}
		failure := ""
		if err = cmp.Or(err, s.service.Follow(ctx)); err != nil {
			failure = err.Error()
		}
		if failure != "" && failure != lastFailure {
			s.log("%s", failure)
		}
		lastFailure = failure
	}
}

// replaced reports whether the daemon's record is gone or is another's. One that cannot be read just now is neither.
func (s *server) replaced() bool {
	owner, err := disk.ReadJSON[proc.Process](s.home.identity())
	return errors.Is(err, fs.ErrNotExist) || err == nil && owner != s.greeting.Process
}

// answer serves one connection. If it ends without a reply, the client carries on by itself.
func (s *server) answer(serving, working context.Context, conn net.Conn) {
	defer conn.Close()
	var received command
	encoder := json.NewEncoder(conn)
	_ = conn.SetReadDeadline(time.Now().Add(silence))
	hello := s.greeting
	hello.Failing = s.service.Failing()
	if encoder.Encode(hello) != nil || json.NewDecoder(conn).Decode(&received) != nil {
		return
	}
	if received.Stop {
		s.stop(errors.New("it was asked to"))
		return
	}
	if received.Request.Parks {
		working = serving
	}
	ctx, hangUp := context.WithCancel(working)
	defer hangUp()
	var writing sync.Mutex
	go func() {
		defer hangUp()
		for ctx.Err() == nil {
			_ = conn.SetReadDeadline(time.Now().Add(heartbeat))
			if _, err := conn.Read(make([]byte, 8)); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
				return
			}
			writing.Lock()
			_, _ = conn.Write([]byte("\n")) // A client that has gone shows at the next read.
			writing.Unlock()
		}
	}()
	s.service.Handle(ctx, received.Request, func(reply ops.Reply) error {
		if reply.Error != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		writing.Lock()
		defer writing.Unlock()
		_ = conn.SetWriteDeadline(time.Now().Add(silence))
		return encoder.Encode(reply)
	})
}
