package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/runtime/ops"
)

// checkEvery is the pause between checks of a daemon that is starting or stopping.
const checkEvery = 2 * time.Millisecond

// Handle is the way to one clone's daemon. It implements ops.Daemon.
type Handle struct {
	repo git.Repo
	home home
	// sandboxed lets it use a daemon that answers, but never start or stop one.
	sandboxed bool
}

// For returns the handle of a clone's daemon, whichever of its worktrees repo is.
func For(repo git.Repo, sandboxed bool) *Handle {
	if repo.Worktree() != "" {
		// The daemon outlives a linked worktree, so it works from the main one.
		repo.GitDir, repo.Top = repo.Common, ""
		if filepath.Base(repo.Common) == ".git" {
			repo.Top = filepath.Dir(repo.Common)
		}
	}
	return &Handle{repo: repo, home: homeOf(repo), sandboxed: sandboxed}
}

// connection is a daemon that has greeted us.
type connection struct {
	net.Conn
	greeting
	decoder *json.Decoder
}

// Read gives up on a daemon that has fallen silent.
func (c *connection) Read(into []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(silence))
	return c.Conn.Read(into)
}

// dial waits for the daemon's greeting, for at most patience.
func (h home) dial(ctx context.Context, patience time.Duration) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	c := &connection{}
	err := h.socket(func(path string) (err error) {
		c.Conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		return err
	})
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	c.decoder = json.NewDecoder(c)
	if err := c.decoder.Decode(&c.greeting); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Call has the daemon run a request. A caller that must not wait starts a missing daemon, but does not use it.
func (h *Handle) Call(ctx context.Context, request ops.Request) (reply ops.Reply, err error) {
	c, err := h.connect(ctx, !request.Caller.Cached || request.Parks)
	if err != nil {
		return reply, fmt.Errorf("%w: %w", ops.ErrNoDaemon, err)
	}
	defer c.Close()
	if c.Addresses != addressDigest() {
		return reply, fmt.Errorf("%w: git has other settings in this environment", ops.ErrNoDaemon)
	}
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	if err := json.NewEncoder(c).Encode(command{Request: request}); err != nil {
		return reply, err
	}
	return reply, c.decoder.Decode(&reply)
}

var errDisarmed = errors.New("it is disarmed")

// inSandbox reports whether this process may not start or stop the daemon, given how dialling it ended.
// A sandbox that sets no variable is recognised by its denying access to the socket.
func (h *Handle) inSandbox(dialled error) bool {
	return h.sandboxed || errors.Is(dialled, syscall.EPERM)
}

func errSandboxed(what string) error {
	return fault.New(fault.Invalid, "The daemon cannot be %s: %w.", what, ops.ErrSandboxed).WithHint("Run it again in a terminal outside the sandbox.")
}

// connect returns a connection to a daemon of this very build, replacing any other.
func (h *Handle) connect(ctx context.Context, mayWait bool) (*connection, error) {
	const firstTry, laterTry = 500 * time.Millisecond, 3 * time.Second
	current := func(within time.Duration) (*connection, error) {
		c, err := h.home.dial(ctx, within)
		if err == nil && (c.Build != build() || mayWait && !h.sandboxed && c.needsRestart()) {
			return nil, errors.Join(errors.New("it is of another version, or has an old environment"), c.Close())
		}
		return c, err
	}
	build() // Remember it now, before an upgrade can replace the file.
	c, err := current(firstTry)
	if err == nil {
		return c, nil
	}
	if disk.Exists(h.home.disarmed()) {
		return nil, errDisarmed
	}
	if h.inSandbox(err) {
		return nil, errSandboxed("started")
	}
	if build() != buildOnDisk() {
		// Any daemon that this long-lived process started would be of the new version too.
		return nil, errors.New("this program has been replaced")
	}
	if !mayWait {
		if h.gone() {
			_, _ = h.spawn() // The next call finds it, or tries again.
		}
		return nil, err
	}
	err = disk.Locked(h.home.file("starting"), func() error {
		if c, err = current(laterTry); err == nil {
			return nil
		}
		if err := h.Stop(ctx); err != nil {
			return err
		}
		exited, err := h.spawn()
		for deadline := time.Now().Add(silence); err == nil && ctx.Err() == nil && time.Now().Before(deadline); proc.Sleep(ctx, checkEvery) {
			if c, _ = current(laterTry); c != nil {
				return nil
			}
			select {
			case <-exited:
				c, err = current(laterTry)
				return err
			default:
			}
		}
		return errors.Join(err, errors.New("it did not start"))
	})
	return c, err
}

func (h *Handle) spawn() (exited chan struct{}, err error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	repo, err := json.Marshal(h.repo)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(context.Background(), program, "daemon", "run", string(repo))
	// The daemon serves every agent of the clone, and must not pass for the one that started it.
	cmd.Env = proc.EnvWithout(git.WithoutRepository(os.Environ()), "COLLAB_AGENT", "COLLAB_HOME", "CLAUDE_PID", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID")
	if os.Getenv("COLLAB_HOME") != "" {
		cmd.Env = append(cmd.Env, "COLLAB_HOME="+filepath.Dir(filepath.Dir(string(h.home))))
	}
	cmd.Dir = os.TempDir()
	proc.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited = make(chan struct{})
	go func() {
		_ = cmd.Wait() // Its log says why it ended.
		close(exited)
	}()
	return exited, nil
}

// Start returns once the daemon answers. It does nothing if the daemon is disarmed.
func (h *Handle) Start(ctx context.Context) error {
	c, err := h.connect(ctx, true)
	if errors.Is(err, errDisarmed) {
		return nil
	}
	if err != nil {
		return err
	}
	return c.Close()
}

// gone reports whether no process holds the daemon's lock.
func (h *Handle) gone() bool { return !disk.Held(h.home.lock()) }

// Stop returns once the daemon has gone. One that does not go when asked is killed.
func (h *Handle) Stop(ctx context.Context) error {
	const patience = 6 * time.Second
	asked := false
	for started := time.Now(); !h.gone(); proc.Sleep(ctx, checkEvery) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if waited := time.Since(started); waited > patience || !asked && waited > patience/3 {
			owner, err := disk.ReadJSON[proc.Process](h.home.identity())
			if err != nil || waited > patience+time.Second {
				return errors.Join(err, errors.New("the daemon does not stop"))
			}
			_ = owner.End() // Whether it worked shows in the lock.
		} else if !asked {
			err := h.askToStop(ctx)
			if h.inSandbox(err) {
				return errSandboxed("stopped")
			}
			asked = err == nil
		}
	}
	return nil
}

func (h *Handle) askToStop(ctx context.Context) error {
	if h.sandboxed {
		return ops.ErrSandboxed
	}
	c, err := h.home.dial(ctx, time.Second)
	if err != nil {
		return err
	}
	defer c.Close()
	return json.NewEncoder(c).Encode(command{Stop: true})
}

// Arm says whether commands may start the daemon.
func (h *Handle) Arm(armed bool) error {
	if armed {
		return disk.Remove(h.home.disarmed())
	}
	return disk.Write(h.home.disarmed(), nil)
}

// Info describes the daemon, without starting it.
func (h *Handle) Info(ctx context.Context) ops.DaemonInfo {
	info := ops.DaemonInfo{Disarmed: disk.Exists(h.home.disarmed()), Log: h.home.log()}
	c, err := h.home.dial(ctx, silence)
	info.Sandboxed = h.inSandbox(err)
	if err == nil {
		info.Running, info.PID, info.Since = true, c.Process.PID, c.Since
		_ = c.Close()
	} else if info.Sandboxed && !h.gone() {
		info.Running, info.PID = true, disk.Load[proc.Process](h.home.identity()).PID
	}
	return info
}
