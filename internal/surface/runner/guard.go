package runner

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"time"

	"collab/internal/domain/presence"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/runtime/ops"
	"collab/internal/state/local"
)

// startGuard starts a process that outlives this one, and learns of its death from a closed pipe.
func startGuard(ctx context.Context, caller ops.Caller, program string) (dismiss func(), err error) {
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program, "run", "guard", strconv.Itoa(os.Getpid()))
	cmd.Dir = caller.Dir
	proc.Detach(cmd)
	if _, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fault.New(fault.LocalDisk, "Cannot start the process that ends the clients if this one is killed: %w.", err).WithHint("Check that collab is still installed.")
	}
	return func() {
		_ = cmd.Process.Kill() // It may have been killed already.
		_ = cmd.Wait()
	}, nil
}

// Guard waits for a runner to die, then ends its clients and gives its tasks back.
func Guard(ctx context.Context, c *ops.Client, lifeline io.Reader, pid int) {
	runner, _ := proc.Find(pid) // One that has gone already is not alive.
	_, _ = io.Copy(io.Discard, lifeline)
	for runner.Alive() && proc.Sleep(ctx, 10*time.Millisecond) {
		continue // A dying process closes its files first.
	}
	storeOf(c).sweep(ctx, c)
}

// sweep clears up after the jobs of dead runners. A task that cannot be given back now is free
// when its lease runs out.
func (s store) sweep(ctx context.Context, c *ops.Client) {
	var jobs sync.WaitGroup
	for name, client := range s.adoptOrphans() {
		jobs.Go(func() {
			client.Stop(proc.Grace)
			agent := asAgent(c, name)
			_, _ = releaseHeld(ctx, agent, "Its runner was killed.")
			signOff(ctx, agent, presence.Job{Stopped: true, Cause: "Its runner was killed."})
			vacate(ctx, agent)
			s.discharge(name)
		})
	}
	jobs.Wait()
}

// vacate stops the renewal of an agent's leases, although this process goes on.
func vacate(ctx context.Context, agent *ops.Client) {
	if call, err := agent.Member(ctx); err == nil {
		_ = call.ChangeSlot(func(slot *local.Slot) { slot.Process, slot.ShellAt = nil, time.Time{} }) // At worst the task waits for this run's end.
	}
}
