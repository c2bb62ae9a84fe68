package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/ops"
	"collab/internal/surface/daemon"
	recovery "collab/recover"
)

func upkeepCommands() []command {
	return []command{
		{name: "doctor", summary: "check git, the remote, access, the clock and the daemon", run: runDoctor},
		{
			name: "recover", summary: "diagnose this clone, and mend it on confirmation",
			options: []cli.Flag{toggle("yes", "apply the remedy without asking"), toggle("abandon", "finish leaving even though the remote is gone for good")},
			run: func(in *invocation) error {
				return do(in, ops.Recover, ops.RecoverRequest{Yes: in.options.Bool("yes"), Abandon: in.options.Bool("abandon")}, func(p *printer, r ops.RecoverResult) {
					printRecovered(p, r, in.options.Bool("abandon"))
				})
			},
		},
		{name: "config", args: "[KEY] [VALUE...]", summary: "show or change settings", details: `An empty VALUE ("") restores the default.`, run: runConfig},
		{
			name: "outbox", summary: "what is queued on this machine, or was set aside",
			options: []cli.Flag{toggle("retry", "queue what was set aside again"), toggle("clear", "delete what was set aside")},
			run: func(in *invocation) error {
				return do(in, ops.Outbox, ops.OutboxRequest{Retry: in.options.Bool("retry"), Clear: in.options.Bool("clear")}, printOutbox)
			},
		},
		{name: "daemon", summary: "the background process that keeps this clone in sync", sub: []command{
			{name: "start", summary: "start it, and let commands start it again", run: controlDaemon(startDaemon)},
			{name: "stop", summary: "stop it until the next command", options: []cli.Flag{toggle("disarm", "keep it off until you start it")}, run: controlDaemon(stopDaemon)},
			{name: "status", summary: "whether it runs, and where its log is", run: controlDaemon(nil)},
			{name: "run", args: "REPOSITORY", hidden: true, run: runDaemon},
		}},
	}
}

func runDoctor(in *invocation) error {
	result, err := call(in, ops.Doctor, ops.None{})
	if err != nil {
		return err
	}
	err = show(in, result, func(p *printer, r ops.DoctorResult) {
		for _, check := range r.Checks {
			if p.line("%-4s  %-9s  %s", check.Verdict, check.Name, check.Detail); check.Fix != "" {
				p.line("%17s%s", "", check.Fix)
			}
		}
	})
	if err == nil && !result.OK {
		return exitStatus(1)
	}
	return err
}

func printRecovered(p *printer, r ops.RecoverResult, abandon bool) {
	p.line("%s: %s", r.Class, r.Finding)
	switch {
	case r.Applied:
		p.line("Done: %s", r.Plan)
	case r.Remedy != recovery.None:
		p.line("Remedy: %s", r.Plan)
		again := "collab recover --yes"
		if abandon {
			again += " --abandon"
		}
		p.line("Nothing was changed. To apply it: %s", again)
	}
	if len(r.Released) > 0 {
		p.line("Released %s.", text.List(r.Released, 10))
	}
	for _, note := range r.Notes {
		p.line("%s", note)
	}
}

func runConfig(in *invocation) error {
	// People who know git type `config get KEY` and `config set KEY VALUE`.
	if verb := in.arg(0); verb == "get" || verb == "set" || verb == "list" {
		in.args = in.args[1:]
	}
	request := ops.ConfigRequest{Key: in.arg(0)}
	if len(in.args) > 1 {
		given, err := in.text(1)
		if err != nil {
			return err
		}
		request.Value = &given
	}
	return do(in, ops.Config, request, func(p *printer, r ops.ConfigResult) {
		if request.Key != "" && request.Value == nil {
			p.line("%s", r.Settings[0].Value)
			return
		}
		var rows [][]string
		for _, setting := range r.Settings {
			rows = append(rows, []string{setting.Key, cmp.Or(setting.Value, "-"), setting.Scope, setting.About})
		}
		p.table(rows)
	})
}

func printOutbox(p *printer, r ops.OutboxResult) {
	list := func(title string, items []ops.QueuedItem) {
		if len(items) > 0 {
			p.heading("%s", title)
		}
		for _, item := range items {
			p.line("  %s  %s  %s  %s", item.ID, item.At.Local().Format("Jan 2 15:04"), item.Op, strings.Join(strings.Fields(string(item.Input)), " "))
			if item.Refusal != "" {
				p.quote(item.Refusal)
			}
		}
	}
	list("Queued", r.Queued)
	printDeliveryTrouble(p, r)
	list("Set aside (--retry queues them again, --clear deletes them)", r.SetAside)
	if len(r.Queued)+len(r.SetAside) == 0 {
		p.line("Everything has been delivered.")
	}
}

func startDaemon(in *invocation, handle *daemon.Handle) error {
	if _, err := ops.Do(in.ctx, in.client.Service.Client(in.client.Caller), ops.Whoami, ops.None{}); err != nil {
		return err
	}
	if err := handle.Arm(true); err != nil {
		return err
	}
	if err := handle.Start(in.ctx); errors.Is(err, ops.ErrSandboxed) {
		return err
	} else if err != nil {
		return fault.New(fault.Internal, "The daemon did not start. Commands work without it.").WithHint("Its log says why: %s", handle.Info(in.ctx).Log)
	}
	return nil
}

func stopDaemon(in *invocation, handle *daemon.Handle) error {
	if in.options.Bool("disarm") {
		if err := handle.Arm(false); err != nil {
			return err
		}
	}
	return handle.Stop(in.ctx)
}

func controlDaemon(act func(*invocation, *daemon.Handle) error) func(*invocation) error {
	return func(in *invocation) error {
		client, err := in.connect()
		if err != nil {
			return err
		}
		handle := daemon.For(client.Caller.Repo, client.Service.Sandboxed)
		if act != nil {
			if err := act(in, handle); err != nil {
				return err
			}
		}
		return show(in, handle.Info(in.ctx), func(p *printer, info ops.DaemonInfo) {
			switch {
			case info.Running && info.Since.IsZero():
				p.line("The daemon is running outside this sandbox. Its log: %s", info.Log)
			case info.Running:
				p.line("The daemon is running as process %d, since %s. Its log: %s", info.PID, info.Since.Local().Format("Jan 2 15:04"), info.Log)
			case info.Disarmed:
				p.line("The daemon is stopped, and stays off until `collab daemon start`. Leases are renewed only by your own writes.")
			case info.Sandboxed:
				p.line("The daemon is not running. The next hook, or command outside this sandbox, starts it.")
			default:
				p.line("The daemon is not running. A member's next command starts it.")
			}
		})
	}
}

func runDaemon(in *invocation) error {
	options := ops.Options{Clock: in.env.Clock}
	if err := json.Unmarshal([]byte(in.arg(0)), &options.Repo); err != nil {
		return fault.New(fault.Invalid, "`daemon run` is for collab's own use.").WithHint("Run `collab daemon start`.")
	}
	return daemon.Run(in.ctx, options)
}
