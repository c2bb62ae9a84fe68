// Package codebase moves the user's code from a task's branch to the default branch, with system git,
// and keeps the records of that journey on the state branch. It never pushes: a push of code rides
// on the state commit that fences it.
package codebase

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Code is the user's repository and the remote that the team's code lives on.
type Code struct {
	Repo   git.Repo
	Remote string
	// Base is the branch where work starts and lands; empty means the remote's default branch.
	Base string
	// Fork is the remote of the user's own fork, if they have one.
	Fork string
	// Places has the tasks whose commits are not on their own branch of Remote.
	Places map[string]Place
	// Merged are commits whose content is known to be on the base, although its history lacks them.
	Merged []string
	// StateBranch is never taken for the default branch.
	StateBranch string
	// Worktrees is the folder for task and verify worktrees; empty means .collab in the main one.
	Worktrees string
	// Output, if set, sees what hooks and the verify command print.
	Output io.Writer
	// Limit, unless it is zero, is the time after which a hook, set-up or verify command is stopped, and has failed.
	Limit time.Duration
	// Sign has the squash commit signed even if git does not sign the user's every commit.
	Sign bool
	// LandOptions are those of the `land` at work, each after a space, for a hint to repeat.
	LandOptions string
	// Attended lets git ask for a password.
	Attended bool
	// Background is for work that nobody asked for: it moves no ref.
	Background bool
}

// Upstream is the remote's branches at one moment.
type Upstream struct {
	// Branch is the base, and Tip its commit.
	Branch, Tip string
	// Default is the remote's default branch.
	Default string
	// Unread are the tasks whose commits are in a fork that could not be read.
	Unread []string

	tips     map[string]string
	taskTips map[string]string
}

// TaskTip is the commit of a task's branch, or empty if the remote has no such branch.
func (u Upstream) TaskTip(task string) string {
	if tip, elsewhere := u.taskTips[task]; elsewhere {
		return tip
	}
	return u.tips[landings.Branch(task)]
}

// Onto is the same code with another base; empty means the remote's default branch.
func (c Code) Onto(base string) Code {
	c.Base = base
	return c
}

// Look asks the remote where it stands, and fetches what this clone lacks of the base
// and of the tasks' branches.
func (c Code) Look(ctx context.Context, tasks ...string) (Upstream, error) {
	const tries = 3
	for try := 1; ; try++ {
		listed, err := c.listAndPrefetch(ctx)
		if err != nil {
			return Upstream{}, err
		}
		base := cmp.Or(c.Base, listed.Default)
		up := Upstream{Branch: base, Tip: listed.Tips[base], Default: listed.Default, tips: listed.Tips, taskTips: map[string]string{}}
		if c.Base != "" && (up.Tip == "" || base == c.StateBranch || landings.TaskOf(base) != "") {
			return up, fault.New(fault.NotFound, "%s has no branch %s that work can land on.", c.Remote, text.Line(base, 100)).
				WithHint("Push that branch, or name another: `collab config base BRANCH` for the team, `collab land --onto BRANCH` for one task.")
		}
		if up.Tip == "" {
			return up, fault.New(fault.NotFound, "%s has no default branch with commits.", c.Remote).
				WithHint("Push a first commit (git push %s HEAD), and make that branch the default on the host.", text.ShellWord(c.Remote))
		}
		branches := []string{up.Branch}
		for _, task := range tasks {
			place := c.PlaceOf(task)
			if place.Remote != c.Remote {
				c.lookInFork(ctx, &up, task)
				continue
			}
			up.taskTips[task] = up.tips[place.Branch]
			if up.TaskTip(task) != "" {
				branches = append(branches, place.Branch)
			}
		}
		// A branch can be rewritten or deleted between the listing and the fetch.
		if err = c.fetch(ctx, up.tips, branches...); err == nil || try == tries || ctx.Err() != nil {
			return up, c.remoteFault(err)
		}
	}
}

// listAndPrefetch fetches the base while it lists the branches, which saves a connection's
// worth of round trips whenever that branch has moved.
func (c Code) listAndPrefetch(ctx context.Context) (git.RemoteBranches, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var prefetch sync.WaitGroup
	defer prefetch.Wait()
	if !c.Background {
		// Whatever this misses is fetched afterwards, and a failure is reported then.
		ref := "HEAD"
		if c.Base != "" && !strings.ContainsAny(c.Base, ":*\n") {
			ref = git.Heads + c.Base
		}
		prefetch.Go(func() { _ = c.Repo.FetchObjects(ctx, c.Remote, []string{ref}, true) })
	}
	listed, err := c.list(ctx)
	if err != nil {
		cancel()
	}
	return listed, err
}

func (c Code) list(ctx context.Context) (git.RemoteBranches, error) {
	const patience = 45 * time.Second
	if !c.Attended {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	listed, err := c.Repo.ListRemote(ctx, c.Remote, !c.Attended)
	// A bare repository's HEAD may name a branch that was never pushed, and a host may have made the
	// state its default because that was pushed first.
	for _, usual := range []string{"main", "master", ""} {
		if listed.Tips[listed.Default] == "" || listed.Default == c.StateBranch {
			listed.Default = usual
		}
	}
	return listed, c.remoteFault(err)
}

// fetch gets some of the branches that the remote has listed, and notes where they are.
func (c Code) fetch(ctx context.Context, tips map[string]string, branches ...string) error {
	known, err := c.Repo.Resolve(ctx, list.Map(branches, c.tracking)...)
	if err != nil {
		return err
	}
	moved := map[string]string{}
	for i, branch := range branches {
		if known[i] != tips[branch] {
			moved[git.Heads+branch] = tips[branch]
		}
	}
	if err := c.obtain(ctx, moved); err != nil {
		return err
	}
	for ref, tip := range moved {
		c.Track(ctx, strings.TrimPrefix(ref, git.Heads), tip)
	}
	return nil
}

// obtain fetches some refs, unless the commits that they are expected at are here already.
func (c Code) obtain(ctx context.Context, refs map[string]string) error {
	commits := slices.Collect(maps.Values(refs))
	if len(refs) == 0 || c.Repo.HasWhole(ctx, commits) {
		return nil
	}
	if err := c.Repo.FetchObjects(ctx, c.Remote, slices.Sorted(maps.Keys(refs)), !c.Attended); err != nil {
		return err
	}
	if !c.Repo.HasWhole(ctx, commits) {
		return errors.New("a branch was rewritten while it was being fetched")
	}
	return nil
}

func (c Code) tracking(branch string) string { return "refs/remotes/" + c.Remote + "/" + branch }

// Track notes where a remote branch is, as a fetch or push would; an empty commit means gone.
// Failing is harmless: another worktree is doing the same, or the next fetch will.
func (c Code) Track(ctx context.Context, branch, commit string) {
	if !c.Background {
		_ = c.Repo.SetRef(ctx, c.tracking(branch), commit, "collab: seen on the remote")
	}
}

func (c Code) remoteFault(err error) error {
	if _, explained := errors.AsType[*fault.Error](err); explained || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fault.New(fault.Unreachable, "Cannot fetch the code from %s: %w", c.Remote, err).
		WithHint("Get `git fetch %s` to work, then run this again.", text.ShellWord(c.Remote))
}

// unrelated explains why two commits have no common ancestor here.
func (c Code) unrelated(ctx context.Context, ours, theirs string) error {
	if c.Repo.Shallow(ctx) {
		return fault.New(fault.Invalid, "This clone is shallow, and lacks the commit where %s left %s.", theirs, ours).
			WithHint("Run `git fetch --unshallow`. In CI, set fetch-depth: 0 (GitHub Actions) or GIT_DEPTH: 0 (GitLab).")
	}
	return fault.New(fault.Invalid, "%s and %s have no history in common.", theirs, ours).WithHint("Start your branch from %s.", ours)
}

// PrePush runs the user's pre-push hook, if they have one, as `git push` of one commit would. The hint is for a refusal.
func (c Code) PrePush(ctx context.Context, hooks git.Hooks, to Place, old, commit, hint string) error {
	if !hooks.Has("pre-push") {
		return nil
	}
	url, err := c.Repo.Run(ctx, "remote", "get-url", "--push", "--", to.Remote)
	if err != nil {
		return err
	}
	old = cmp.Or(old, strings.Repeat("0", len(commit)))
	update := strings.Join([]string{commit, commit, git.Heads + to.Branch, old}, " ") + "\n"
	return hookFault("pre-push", c.runHook(ctx, hooks, "pre-push", update, to.Remote, url), hint)
}
