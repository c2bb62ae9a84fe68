package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"os"
	"sync"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/runtime/ops"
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
	// stop ends the daemon, for a reason that goes into the log.
	stop context.CancelCauseFunc
}

// Run is the daemon. It returns when it is stopped or has no more reason to run.
func Run(ctx context.Context, options ops.Options) error {
	s := &server{home: homeOf(options.Repo)}
	s.greeting.Build, s.greeting.Since = build(), time.Now().UTC().Truncate(time.Second)
	s.greeting.Doorbell, s.greeting.Access = doorbellDigest(), accessDigest()
	s.greeting.Addresses = addressDigest()
	s.greeting.Process = proc.Self()
	unlock, err := s.acquire(ctx)
	if unlock == nil {
		return err
	}
	defer unlock()

	file := &lumberjack.Logger{Filename: s.home.log(), MaxSize: 1, MaxBackups: 1}
	defer file.Close()
	logger := log.New(file, "", log.LstdFlags|log.LUTC)
	options.Resident = true
	options.Log = func(format string, args ...any) {
		// Logging would make the folder again, in a clone that is being deleted.
		if disk.Exists(s.home.lock()) {
			logger.Print(text.Terminal(text.Redact(fmt.Sprintf(format, args...))))
		}
	}
	s.service = ops.Open(options)
	defer s.service.Close()
	ctx, s.stop = context.WithCancelCause(ctx)
	s.service.Log("started as process %d", os.Getpid())
	s.stop(s.serve(ctx))
	s.service.Log("stopped: %v", context.Cause(ctx))
	return nil
}

// acquire waits for a daemon that is on its way out, and returns nil if another is serving.
func (s *server) acquire(ctx context.Context) (unlock func(), err error) {
	for deadline := time.Now().Add(silence); ctx.Err() == nil && time.Now().Before(deadline); proc.Sleep(ctx, 10*time.Millisecond) {
		if unlock, locked, err := disk.TryLock(s.home.lock()); locked {
			return unlock, disk.CacheJSON(s.home.identity(), s.greeting.Process)
		} else if err != nil {
			return nil, err
		}
		if other, err := s.home.dial(ctx, silence); err == nil {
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
			s.service.Log("%v", err)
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
			s.service.Log("%s", failure)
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
	// A connection finishes one write before it begins the next, so no heartbeat lands inside the reply.
	go func() {
		defer hangUp()
		for ctx.Err() == nil {
			_ = conn.SetReadDeadline(time.Now().Add(heartbeat))
			if _, err := conn.Read(make([]byte, 8)); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
				return
			}
			_, _ = conn.Write([]byte("\n")) // A client that has gone shows at the next read.
		}
	}()
	s.service.Handle(ctx, received.Request, func(reply ops.Reply) error {
		if reply.Error != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		_ = conn.SetWriteDeadline(time.Now().Add(silence))
		return encoder.Encode(reply)
	})
}
