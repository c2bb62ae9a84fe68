package cli

import (
	"encoding/json"
	"errors"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/surface/daemon"
	"collab/internal/table"
)

type stopRequest struct {
	Disarm bool `cli:"--disarm" help:"keep it off until you start it"`
}

type daemonRequest struct {
	Repository string `cli:"REPOSITORY"`
}

func daemonCommands() []*command {
	return []*command{
		newCommand(spec.Op{Name: "daemon start", Summary: "start it, and let commands start it again"}, connected(startDaemon)),
		newCommand(spec.Op{Name: "daemon stop", Summary: "stop it until the next command"}, connected(stopDaemon)),
		newCommand(spec.Op{Name: "daemon status", Summary: "whether it runs, and where its log is"}, connected(showDaemon)),
		newCommand(spec.Op{Name: "daemon run"}, runDaemon),
	}
}

// daemon is the clone's, even where COLLAB_NO_DAEMON keeps commands from using it.
func (in *invocation) daemon() *daemon.Handle {
	return daemon.For(in.client.Caller.Repo, in.client.Service.Sandboxed)
}

func startDaemon(in *invocation, none ops.None) error {
	if _, err := in.client.Member(in.ctx); err != nil {
		return err
	}
	if err := in.daemon().Arm(true); err != nil {
		return err
	}
	switch err := in.daemon().Start(in.ctx); {
	case err == nil:
		return showDaemon(in, none)
	case errors.Is(err, ops.ErrSandboxed):
		return err
	default:
		return fault.New(fault.Internal, "The daemon did not start. Commands work without it.").WithHint("Its log says why: %s", in.daemon().Info(in.ctx).Log)
	}
}

func stopDaemon(in *invocation, request stopRequest) error {
	if request.Disarm {
		if err := in.daemon().Arm(false); err != nil {
			return err
		}
	}
	if err := in.daemon().Stop(in.ctx); err != nil {
		return err
	}
	return showDaemon(in, ops.None{})
}

func showDaemon(in *invocation, _ ops.None) error {
	info := in.daemon().Info(in.ctx)
	return in.show(info, func(p *words.Printer) {
		switch {
		case info.Running && info.Since.IsZero():
			p.Line("The daemon is running outside this sandbox. Its log: %s", info.Log)
		case info.Running:
			p.Line("The daemon is running as process %d, since %s. Its log: %s", info.PID, words.Day(info.Since), info.Log)
		case info.Disarmed:
			p.Line("The daemon is stopped, and stays off until `collab daemon start`. Leases are renewed only by your own writes.")
		case info.Sandboxed:
			p.Line("The daemon is not running. The next hook, or command outside this sandbox, starts it.")
		default:
			p.Line("The daemon is not running. A member's next command starts it.")
		}
	})
}

func runDaemon(in *invocation, request daemonRequest) error {
	options := ops.Options{Clock: in.env.Clock, Features: table.Features()}
	if err := json.Unmarshal([]byte(request.Repository), &options.Repo); err != nil {
		return fault.New(fault.Invalid, "`daemon run` is for collab's own use.").WithHint("Run `collab daemon start`.")
	}
	return daemon.Run(in.ctx, options)
}
