package landing

import (
	"cmp"
	"context"
	"slices"

	"collab/gitstate/git"
	"collab/gitstate/transport"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/landings"
	"collab/internal/feature/landing/queuing"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/state/view"
)

// workspace is the user's code and the team's state, for one command.
type workspace struct {
	client   *ops.Client
	call     *ops.Call
	code     codebase.Code
	progress *words.Progress
	// atomic holds while one push may be able to move both code and state.
	atomic bool
	// teamURL and forkURL are the addresses of the code's remote, and of the user's fork if they have one.
	teamURL, forkURL string
	// heard is what the host said to the last push of a branch alone.
	heard []string
}

func openWorkspace(ctx context.Context, c *ops.Client) (*workspace, error) {
	call, err := c.Open(ctx)
	if err != nil {
		return nil, err
	}
	ws, err := newWorkspace(ctx, call)
	ws.client, ws.progress = c, &words.Progress{To: c.Progress}
	ws.code.Output, ws.code.Attended = c.Progress, c.Confirm != nil
	if c.Unwatched {
		ws.code.Limit = queuing.FirstLimit(c.Service.Local)
	}
	return ws, err
}

// newWorkspace has no client, so it can neither ask nor show progress.
func newWorkspace(ctx context.Context, call *ops.Call) (*workspace, error) {
	ws := &workspace{call: call, code: call.Service.Code(ctx, call.Caller)}
	endpoint, err := call.Service.Remotes.Resolve(ctx, ws.code.Remote)
	ws.teamURL = endpoint.URL
	if ws.code.Fork != "" && err == nil {
		var fork transport.Endpoint
		fork, err = call.Service.Remotes.Resolve(ctx, ws.code.Fork)
		ws.forkURL = fork.URL
	}
	ws.atomic = transport.Canonical(endpoint.PushURL) == transport.Canonical(call.Link.Endpoint.PushURL)
	return ws, err
}

// openToPush is for a member, whose settings can be read: a default must not stand in for
// auto_push or verify. It also returns the branch that is checked out.
func openToPush(ctx context.Context, c *ops.Client) (ws *workspace, current string, err error) {
	if ws, err = openWorkspace(ctx, c); err != nil {
		return nil, "", err
	}
	if err := cmp.Or(ws.call.Member(), c.Service.Local.CheckSettings(), ws.requireTeamRemote(ctx)); err != nil {
		return nil, "", err
	}
	current, err = ws.code.CurrentBranch(ctx)
	return ws, current, err
}

// Pushing is what the commands that push a task's code have in common.
type Pushing struct {
	ID   string `json:"id,omitempty"   cli:"[ID]"          help:"by default the task you are working on" choices:"claimed review"`
	From string `json:"from,omitempty" cli:"--from BRANCH" help:"the local branch that has the work, if not the task's own or this one"`
	// An agent must not confirm its own push.
	Yes bool `json:"yes,omitempty" cli:"--yes" help:"push without asking, if auto_push is off" mcp:"-"`
}

// options are those that a hint repeats.
func (p Pushing) options() string {
	if p.From == "" {
		return ""
	}
	return " --from " + text.ShellWord(p.From)
}

// confirm asks before code is pushed, if the user wants to be asked.
func (ws *workspace) confirm(yes bool, what, command string) error {
	clone := ws.client.Service.Local
	if err := clone.CheckSettings(); err != nil {
		return err
	}
	if yes || !git.IsFalse(clone.Settings()["auto_push"]) || ws.client.Agreed("Push "+what+"?") {
		return nil
	}
	return fault.New(fault.Unconfirmed, "auto_push is off, and pushing %s was not confirmed. Nothing was pushed.", what).
		WithHint("It needs the user's consent. With that, and any other options as before: %s --yes", command)
}

// requireSuperseded refuses to replace commits on a task's remote branch that the source never had.
func (ws *workspace) requireSuperseded(ctx context.Context, source codebase.Source, up codebase.Upstream, task string) error {
	if ok, err := ws.code.Supersedes(ctx, source, up, task); ok || err != nil {
		return err
	}
	return fault.New(fault.Outdated, "The remote's %s has commits that %s lacks, and they would be lost.", ws.code.PlaceOf(task).Branch, source.Name).
		WithHint("Take them in with `git merge %s` (add -s ours to discard them), then run this again.", text.ShellWord(ws.code.TaskRef(up, task)))
}

// meantTask is the task that was named, or the one whose branch is checked out, or the only one
// that the caller holds.
func meantTask(r *ops.Reading, named, branch string) (string, error) {
	if id := cmp.Or(named, landings.TaskOf(branch)); id != "" {
		return id, nil
	}
	switch held, lately := r.HeldIDs(), r.Call.Slot.Held; {
	case len(held) == 1:
		return held[0], nil
	case len(held) > 1:
		return "", fault.New(fault.Invalid, "You hold %s, and this branch is named after none of them.", text.List(held, 5)).WithHint("Add the id of the one you mean.")
	case len(lately) == 1:
		return lately[0], nil // Whoever has just lost their only task should hear that, and not that they hold none.
	default:
		return "", fault.New(fault.NotHeld, "You hold no task.").WithHint("Start one with `collab work`, or `collab claim ID` for work on this branch.")
	}
}

// Leftovers is what a push did not take care of.
type Leftovers struct {
	Uncommitted []string `json:"uncommitted"`
	view.Warned
}

func (ws *workspace) leftovers(left git.Uncommitted) Leftovers {
	return Leftovers{list.OrEmpty(slices.Concat(left.Modified, left.Untracked)), view.Warned{Warnings: ws.progress.Warnings()}}
}

func (l Leftovers) say(p *words.Printer) {
	p.Optional("Not committed, so not pushed: %s", text.Line(text.List(l.Uncommitted, 5), 400))
	p.Lines(l.Warnings)
}
