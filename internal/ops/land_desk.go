package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/claims"
	"collab/gitstate"
	"collab/gitstate/git"
	"collab/gitstate/transport"
	"collab/internal/adapter/codebase"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
)

func landOps() []Operation { return []Operation{Work, Checkpoint, Land, Conflicts} }

func landSettings() []setting {
	return []setting{
		{Key: "verify", About: "a shell command that must pass on the merged result before `land` pushes"},
		{Key: "auto_push", Default: "on", Choices: []string{"on", "off", "true", "false"}, About: "off asks before any code is pushed"},
		{Key: "code_remote", Default: defaultRemote, About: "the remote that has the default branch and the task branches"},
		{Key: "worktrees", Default: ".collab", About: "the folder for task and verify worktrees, from the main one"},
	}
}

// codeOf is the caller's code. It lives on origin, wherever the state does, unless origin is a fork or missing.
func codeOf(ctx context.Context, service *Service, caller Caller) codebase.Code {
	settings := service.Settings()
	code := codebase.Code{Repo: caller.Repo, Remote: cmp.Or(settings["code_remote"], defaultRemote), Worktrees: settings["worktrees"], Background: caller.Background}
	code.Sign = service.commitIdentity().As == gitstate.AsUserSigned
	participant, _ := service.markers.Participant()
	stateRemote, stateBranch := service.locate(ctx, caller, participant)
	if code.StateBranch = stateBranch; settings["code_remote"] == "" && stateRemote != defaultRemote {
		forked := participant != nil && caller.means(participant) && (participant.FromFork || participant.Remote == defaultRemote)
		if _, err := service.endpoint(ctx, defaultRemote); forked || fault.Is(err, fault.NoRemote) {
			code.Remote = stateRemote
		}
	}
	return code
}

// A desk has the user's code and the team's state side by side, in the caller's process.
type desk struct {
	client *Client
	call   *Call
	code   codebase.Code
	// atomic holds while one push may be able to move both code and state.
	atomic bool
}

func openDesk(ctx context.Context, c *Client) (*desk, error) {
	call, err := c.Local(ctx)
	if err != nil {
		return nil, err
	}
	d := &desk{client: c, call: call, code: codeOf(ctx, c.Service, c.Caller)}
	d.code.Output, d.code.Attended = c.Progress, c.Confirm != nil
	endpoint, err := c.Service.endpoint(ctx, d.code.Remote)
	d.atomic = transport.Canonical(endpoint.PushURL) == transport.Canonical(call.Endpoint().PushURL)
	return d, err
}

func (d *desk) say(format string, args ...any) {
	_, _ = fmt.Fprintln(d.client.Progress, text.Terminal(fmt.Sprintf(format, args...)))
}

// confirm asks before code is pushed, if the user wants to be asked.
func (d *desk) confirm(yes bool, what string) error {
	if err := d.client.Service.checkSettings(); err != nil {
		return err
	}
	if yes || !git.IsFalse(d.client.Service.Settings()["auto_push"]) || d.client.Confirm != nil && d.client.Confirm("Push "+what+"?") {
		return nil
	}
	return fault.New(fault.Unconfirmed, "auto_push is off, and pushing %s was not confirmed. Nothing was pushed.", what).WithHint("Once the user agrees, run this again with --yes.")
}

// A move is a compare-and-swap on a branch of the code. An empty commit is no branch.
type move struct{ branch, from, to string }

// errMoved says that a branch of the code was not where a move expected it.
var errMoved = errors.New("the branch has moved")

// refusedPush is a move that the host will not accept.
type refusedPush struct{ words string }

func (r *refusedPush) Error() string { return r.words }

func (r *refusedPush) Unwrap() error {
	next := "Mend what it names, or check your access with `collab doctor`."
	if gitstate.Wanted(r.words) == gitstate.AsUserSigned {
		next = "Sign the commits of your own (`git config commit.gpgSign true`, then amend or rebase them), and let collab sign its: collab config commit_as signed"
	}
	return fault.New(fault.Denied, "The remote refused the push: %s", r.words).WithHint("Nothing was changed. %s", next)
}

// pushTogether moves branches and changes the state in one atomic push, or does neither. If the host
// cannot do that, the error is transport.ErrNoAtomic.
func pushTogether[R any](ctx context.Context, d *desk, label string, moves []move, change func(*State) (R, error)) (result R, err error) {
	if !d.atomic && len(moves) > 0 {
		return result, transport.ErrNoAtomic
	}
	terms := Terms{Label: label}
	for _, m := range moves {
		terms.Along = append(terms.Along, transport.RefUpdate{Ref: git.Heads + m.branch, Old: plumbing.NewHash(m.from), New: plumbing.NewHash(m.to)})
	}
	result, err = Transact(ctx, d.call, terms, change)
	if _, moved := errors.AsType[*gitstate.RefMoved](err); moved {
		return result, errMoved
	}
	if refusal, refused := errors.AsType[*gitstate.Refusal](err); refused && len(moves) > 0 {
		// What follows the host's own words is git's list of every ref in the push.
		said, _, _ := strings.Cut(refusal.Words, "error: failed to push")
		return result, &refusedPush{cmp.Or(strings.TrimSpace(said), refusal.Words)}
	}
	if d.atomic = d.atomic && !errors.Is(err, transport.ErrNoAtomic); err == nil {
		for _, m := range moves {
			d.code.Track(ctx, m.branch, m.to)
		}
	}
	return result, err
}

// pushAlone moves one branch and nothing else. Any error but errMoved and a refusedPush leaves the outcome open.
func (d *desk) pushAlone(ctx context.Context, m move) error {
	err := d.code.Repo.PushRef(ctx, d.code.Remote, git.Heads+m.branch, m.from, m.to, !d.code.Attended)
	switch rejected, answered := errors.AsType[*git.PushRejected](err); {
	case answered && rejected.Stale:
		return errMoved
	case answered:
		return &refusedPush{text.Line(text.Redact(rejected.Words), 600)}
	case git.ExitCode(err) > 0:
		return fault.New(fault.UnknownOutcome, "The push to %s did not finish: %w", m.branch, err).WithHint("Run this again: it first finds out whether the push arrived.")
	default:
		return err
	}
}

// pushTaskBranch moves a task's branch with a change that fences it. Without an atomic push the
// change is tried on a fresh state first; the compare-and-swap still keeps a successor's work safe.
func pushTaskBranch[R any](ctx context.Context, d *desk, label string, m move, change func(*State) (R, error)) (result R, err error) {
	if m.from == m.to {
		return pushTogether(ctx, d, label, nil, change)
	}
	if result, err = pushTogether(ctx, d, label, []move{m}, change); !errors.Is(err, transport.ErrNoAtomic) {
		return result, err
	}
	rehearsed := fault.New(fault.Internal, "This was only a rehearsal.")
	if _, err = Transact(ctx, d.call, Terms{}, func(s *State) (None, error) {
		_, err := change(s)
		return None{}, cmp.Or(err, error(rehearsed))
	}); !errors.Is(err, rehearsed) {
		return result, err
	}
	if err := d.pushAlone(ctx, m); err != nil {
		return result, err
	}
	return pushTogether(ctx, d, label, nil, change)
}

// requireSuperseded refuses to replace commits on a task's remote branch that the source never had.
func (d *desk) requireSuperseded(ctx context.Context, source codebase.Source, up codebase.Upstream, task string) error {
	if ok, err := d.code.Supersedes(ctx, source, up, task); ok || err != nil {
		return err
	}
	return fault.New(fault.Outdated, "The remote's %s has commits that %s lacks, and they would be lost.", codebase.Branch(task), source.Name).
		WithHint("Take them in with `git merge %s` (add -s ours to discard them), then run this again.", text.ShellWord(d.code.Remote+"/"+codebase.Branch(task)))
}

// taskAtHand is the task that a command about code means: the one named, or the one whose branch is
// checked out, or the only one that the caller holds.
func (s *State) taskAtHand(id, branch string) (string, error) {
	if id = cmp.Or(id, codebase.TaskOf(branch)); id != "" {
		return id, nil
	}
	var held []string
	for _, claim := range claims.HeldBy(s.View, s.Me.Actor) {
		held = append(held, claim.Task)
	}
	switch len(held) {
	case 1:
		return held[0], nil
	case 0:
		// Whoever has just lost their only task should hear that, and not that they hold none.
		if lately := s.call.seat.Held; len(lately) == 1 {
			return lately[0], nil
		}
		return "", fault.New(fault.NotHeld, "You hold no task.").WithHint("Start one with `collab work`, or `collab claim ID` for work on this branch.")
	default:
		return "", fault.New(fault.Invalid, "You hold %s, and this branch is named after none of them.", text.List(held, 5)).WithHint("Add the id of the one you mean.")
	}
}

// pause waits a random time that grows with the attempts, so that racers part.
func pause(ctx context.Context, attempt int) error {
	if !proc.Sleep(ctx, rand.N(min(25*time.Millisecond<<min(attempt, 8), 2*time.Second))) {
		return ctx.Err()
	}
	return nil
}
