package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"collab/claims"
	"collab/gitstate/git"
	"collab/gitstate/transport"
	"collab/internal/adapter/codebase"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// LandRequest asks for a task's commits to go onto the default branch.
type LandRequest struct {
	ID      string `json:"id,omitempty"      jsonschema:"by default the task you are working on"`
	Message string `json:"message,omitempty" jsonschema:"the squash commit's message, in place of the commits' own"`
	From    string `json:"from,omitempty"    jsonschema:"the local branch that has the work, if not the task's own"`
	Review  bool   `json:"review,omitempty"  jsonschema:"push the task's branch for review, and leave the default branch alone"`
	Yes     bool   `json:"yes,omitempty"     jsonschema:"the user has confirmed the push; needed only if auto_push is off"`
	// CommittedOnly lands although the task's worktree has uncommitted changes.
	CommittedOnly bool `json:"committed_only,omitempty" jsonschema:"land although some changes are not committed"`
	AllowMarkers  bool `json:"allow_markers,omitempty"  jsonschema:"the conflict markers in its files are meant"`
	// Verify, if set, replaces the setting. It is a shell command, so no JSON can set it.
	Verify *string `json:"-"`
}

// Validate checks the message.
func (r *LandRequest) Validate() error { return text.Check("the message", r.Message) }

// LandResult is a task that is done, or in review.
type LandResult struct {
	FinishResult
	Commit string `json:"commit"`
	// Branch is where the commit is: Base, or the task's branch for a review.
	Branch string `json:"branch"`
	Base   string `json:"base"`
	// Refusal is what the host said, if it is why the task is in review.
	Refusal string `json:"refusal,omitempty"`
	// Uncommitted are the files that were left behind, and Worktree is the task's, if it has one.
	Uncommitted []string `json:"uncommitted"`
	Worktree    string   `json:"worktree,omitempty"`
	Warnings    []string `json:"warnings"`
}

// Land squashes a task's commits onto the default branch and finishes the task, both or neither.
var Land = flow("land", func(ctx context.Context, c *Client, request LandRequest) (LandResult, error) {
	const mostRounds, mostStandstills = 60, 8
	d, err := openDesk(ctx, c)
	if err != nil {
		return LandResult{}, err
	}
	if err := cmp.Or(d.call.Member(), c.Service.checkSettings()); err != nil {
		return LandResult{}, err
	}
	l := &lander{desk: d, request: request}
	if l.current, err = d.code.CurrentBranch(ctx); err != nil {
		return LandResult{}, err
	}
	for round, standstills := 0, 0; round < mostRounds && standstills < mostStandstills; round++ {
		before := l.up.Tip
		result, err := l.round(ctx)
		if !errors.Is(err, errMoved) {
			return l.describe(result), err
		}
		if l.up.Tip == before {
			standstills++
		}
		if err := pause(ctx, min(round, 2)+standstills); err != nil {
			return LandResult{}, err
		}
	}
	return LandResult{}, fault.New(fault.Throttled, "%s kept moving, and nothing was landed.", l.up.Branch).WithHint("Try again.")
})

// A lander is one run of land. It goes round again whenever a branch of the code has moved.
type lander struct {
	*desk
	request LandRequest
	current string

	// These are fixed in the first round, so that every round lands the same work under the same claim.
	generation int
	source     codebase.Source
	left       git.Uncommitted
	hooks      git.Hooks

	task *claims.Task
	// open are the task's earlier landings, and refused is why the caller may not land, if they may not.
	open    []codebase.Landing
	refused error
	up      codebase.Upstream
	// landing is the commit that has passed verify and the hook.
	landing  codebase.Landing
	warnings []string
}

func (l *lander) round(ctx context.Context) (LandResult, error) {
	if err := l.survey(ctx); err != nil {
		return LandResult{}, err
	}
	if result, over, err := l.settleEarlier(ctx); over || err != nil {
		return result, err
	}
	if l.left.Unmerged {
		return LandResult{}, fault.New(fault.MergeConflict, "%s is in the middle of a merge.", l.source.Name).WithHint("Resolve the conflicts that `git status` lists, then commit.")
	}
	if len(l.left.Modified) > 0 && l.source.Name == codebase.Branch(l.task.ID) && !l.request.CommittedOnly {
		return LandResult{}, fault.New(fault.Invalid, "%s has uncommitted changes, which would not land: %s.", l.source.Name, text.Line(text.List(l.left.Modified, 5), 400)).
			WithHint("Commit them, or land without them: collab land %s --committed-only", l.task.ID)
	}
	if l.landing.Base != l.up.Tip {
		if err := l.prepare(ctx); err != nil {
			return LandResult{}, err
		}
	}
	if l.forReview() {
		return l.submit(ctx, "")
	}
	result, err := l.push(ctx)
	refusal, refused := errors.AsType[*refusedPush](err)
	if !refused {
		return result, err
	}
	// Hosts word a lost race in many ways; only a branch that stands still was really refused.
	if now, err := l.code.Look(ctx); err != nil || now.Tip != l.up.Tip || strings.Contains(refusal.words, "cannot lock ref") {
		return result, cmp.Or(err, errMoved)
	}
	// If it is the commit that the host objects to, and not the branch, this is refused as well.
	return l.submit(ctx, refusal.words)
}

func (l *lander) forReview() bool { return l.request.Review || l.task.Status == claims.Review }

// survey reads the state, the remote's code and the checkout, side by side.
func (l *lander) survey(ctx context.Context) error {
	likely := cmp.Or(l.request.ID, codebase.TaskOf(l.current))
	var group errgroup.Group
	group.Go(func() (err error) {
		l.up, err = l.code.Look(ctx, likely)
		return err
	})
	err := l.call.Read(ctx, l.readState)
	if err == nil && l.source.Head == "" {
		err = l.readCheckout(ctx)
	}
	if err = cmp.Or(err, group.Wait()); err == nil && likely != l.task.ID && l.up.TaskTip(l.task.ID) != "" {
		l.up, err = l.code.Look(ctx, l.task.ID)
	}
	return err
}

func (l *lander) readState(s *State) error {
	id, err := s.taskAtHand(l.request.ID, l.current)
	if err != nil {
		return err
	}
	if l.task, err = s.Board().Task(id); err != nil {
		return err
	}
	l.request.ID, l.open = l.task.ID, codebase.Landings(s.View, l.task.ID)
	l.generation = cmp.Or(l.generation, l.task.Generation)
	if claim := s.Board().Claim(id); claim != nil && l.source.Head == "" {
		l.generation = claim.Generation
	}
	if _, l.refused = l.fence(s); l.task.Status == claims.Done && l.task.FinishedBy == s.Me.Agent {
		return nil // An earlier run may have landed it, and died before it could say so.
	}
	return l.refused
}

func (l *lander) readCheckout(ctx context.Context) (err error) {
	if l.source, err = l.code.FindSource(ctx, l.task.ID, l.current, l.request.From); err != nil {
		return err
	}
	if l.left, err = l.source.Uncommitted(ctx); err != nil {
		return err
	}
	l.hooks, err = l.code.Repo.Hooks(ctx)
	return err
}

// fence passes the task's holder, and whoever put it up for review, unless an override awaits them.
func (l *lander) fence(s *State) (*claims.Task, error) {
	task, _, err := s.Board().Fence(s.Me.Actor, l.task.ID, l.generation)
	if task != nil && task.Status == claims.Review && task.FinishedBy == s.Me.Agent && task.Generation == l.generation {
		err = nil
	}
	if err != nil {
		return nil, err
	}
	return task, checkFinish(s, task)
}

// settleEarlier deals with what other runs have left, and reports whether that leaves nothing to do.
func (l *lander) settleEarlier(ctx context.Context) (result LandResult, over bool, err error) {
	if l.refused == nil && len(l.open) == 0 {
		return result, false, nil
	}
	delta, err := l.code.Compare(ctx, l.up.Tip, l.source.Head)
	if err != nil {
		return result, false, err
	}
	landed := delta.LandedAs(l.task.ID)
	if l.refused != nil {
		if landed == "" {
			return result, true, l.refused
		}
		l.deleteTaskBranch(ctx)
		return l.already(claims.Done, landed, l.up.Branch), true, nil
	}
	// If the branch has gone on since an earlier landing arrived, this run is to finish the task.
	goneOn := len(delta.Earlier) > 0 && len(delta.Commits) > 0
	finished, err := settle(ctx, l.call, l.code, l.up, l.open, settling{keepOpen: goneOn})
	switch {
	case err != nil:
		return result, true, err
	case len(finished) > 0:
		l.deleteTaskBranch(ctx)
		return finished[0], true, nil
	case l.task.Status == claims.Review && l.code.InReview(ctx, l.source, l.up, l.task.ID) && len(delta.Commits) > 0:
		return l.already(claims.Review, l.up.TaskTip(l.task.ID), codebase.Branch(l.task.ID)), true, nil
	}
	return result, false, nil
}

func (l *lander) already(state claims.State, commit, branch string) LandResult {
	return LandResult{FinishResult: FinishResult{Task: l.task.ID, Title: string(l.task.Title), State: state, Unblocked: []string{}, Already: true}, Commit: commit, Branch: branch}
}

// prepare makes the squash commit, and passes it by verify, the user and their hook, once each.
func (l *lander) prepare(ctx context.Context) error {
	if l.landing.ID != "" {
		l.say("%s has moved; merging again.", l.up.Branch)
	}
	about := codebase.Description{Task: l.task.ID, Title: string(l.task.Title), Landing: codebase.NewLandingID(), Message: l.request.Message, AllowMarkers: l.request.AllowMarkers}
	squash, err := l.code.Squash(ctx, l.hooks, l.up, l.source, about)
	if err != nil {
		return err
	}
	if verify := *cmp.Or(l.request.Verify, new(l.client.Service.Settings()["verify"])); strings.TrimSpace(verify) != "" {
		l.say("Verifying the merged result: %s", verify)
		if err := l.code.Verify(ctx, verify, l.task.ID, squash); err != nil {
			return err
		}
	}
	target := l.up.Branch
	if l.forReview() {
		target = codebase.Branch(l.task.ID)
	}
	what := fmt.Sprintf("%q (%s of %s, squashed) to %s/%s", text.Line(squash.Subject, 72), text.Count(squash.Commits, "commit"), l.source.Name, l.code.Remote, target)
	if err := l.confirm(l.request.Yes || l.landing.ID != "", what); err != nil {
		return err
	}
	l.landing = codebase.Landing{ID: about.Landing, Task: l.task.ID, Commit: squash.Commit, Base: squash.Base}
	return l.code.PrePush(ctx, l.hooks, l.up, target, squash.Commit)
}

// push puts the commit on the default branch.
func (l *lander) push(ctx context.Context) (LandResult, error) {
	moves := []move{{l.up.Branch, l.landing.Base, l.landing.Commit}}
	deletion, err := l.deletion(ctx)
	if err != nil {
		return LandResult{}, err
	}
	finish := func(s *State) (LandResult, error) {
		task, err := l.fence(s)
		if err != nil {
			return LandResult{}, err
		}
		return s.finishLanded(task, l.landing.Commit, l.up.Branch), nil
	}
	result, err := pushTogether(ctx, l.desk, "land", append(moves, deletion...), finish)
	if _, refused := errors.AsType[*refusedPush](err); refused && len(deletion) > 0 {
		// Some hosts allow no deletions.
		if result, err = pushTogether(ctx, l.desk, "land", moves, finish); err == nil {
			l.warn("The remote would not delete %s.", deletion[0].branch)
		}
	}
	if errors.Is(err, transport.ErrNoAtomic) {
		return l.pushInSteps(ctx, moves[0])
	}
	return result, err
}

// pushInSteps records the landing under the fence, pushes the code, and then finishes the task.
// Whoever comes upon the record can tell from the default branch how far it got.
func (l *lander) pushInSteps(ctx context.Context, code move) (LandResult, error) {
	if _, err := pushTogether(ctx, l.desk, "land", nil, func(s *State) (None, error) {
		task, err := l.fence(s)
		if err == nil {
			l.record(s, task, codebase.Pushing)
			s.Event("landing", task.ID, "is landing %s as %s", task.ID, codebase.Short(code.to))
		}
		return None{}, err
	}); err != nil {
		return LandResult{}, err
	}
	if err := l.pushAlone(ctx, code); err != nil && !(fault.Is(err, fault.UnknownOutcome) && l.arrived(ctx)) {
		return LandResult{}, err
	}
	result, err := Transact(ctx, l.call, Terms{Label: "land", anonymous: true}, func(s *State) (LandResult, error) {
		if result, finished := s.landingArrived(l.landing, code.to, code.branch); finished {
			return result, nil
		}
		task, err := s.Board().Task(l.task.ID)
		if err != nil {
			return LandResult{}, err
		}
		result := LandResult{FinishResult: s.alreadyEnded(task), Commit: code.to, Branch: code.branch}
		result.Already = false
		return result, nil
	})
	if err != nil {
		return result, fault.From(err).WithHint("The code is on %s, but the task is not marked done yet. Run `collab land %s` or `collab recover` to finish.", code.branch, l.task.ID)
	}
	l.deleteTaskBranch(ctx)
	return result, nil
}

// arrived reports whether a push whose answer was lost is known to have succeeded.
func (l *lander) arrived(ctx context.Context) bool {
	up, err := l.code.Look(ctx)
	if err != nil {
		return false
	}
	fate, err := l.code.FateOf(ctx, up, l.landing)
	return err == nil && fate.Commit != ""
}

func (l *lander) record(s *State, task *claims.Task, stage codebase.Stage) {
	landing := l.landing
	landing.Stage, landing.By, landing.At, landing.Rework = stage, s.Me.Agent, s.Now.Second(), task.Rework
	landing.Save(s.Tx)
}

// submit pushes the commit as the task's branch, for someone to merge.
func (l *lander) submit(ctx context.Context, refusal string) (LandResult, error) {
	if err := l.requireSuperseded(ctx, l.source, l.up, l.task.ID); err != nil {
		return LandResult{}, err
	}
	push := move{codebase.Branch(l.task.ID), l.up.TaskTip(l.task.ID), l.landing.Commit}
	return pushTaskBranch(ctx, l.desk, "land", push, func(s *State) (LandResult, error) {
		task, err := l.fence(s)
		if err != nil {
			return LandResult{}, err
		}
		finished := s.EndTask(task, claims.Ending{Status: claims.Review})
		l.record(s, task, codebase.InReview)
		return LandResult{FinishResult: finished, Commit: push.to, Branch: push.branch, Refusal: refusal}, nil
	})
}

// deletion is the move that removes the task's remote branch, unless that would lose commits.
func (l *lander) deletion(ctx context.Context) ([]move, error) {
	branch, tip := codebase.Branch(l.task.ID), l.up.TaskTip(l.task.ID)
	if tip == "" {
		return nil, nil
	}
	superseded, err := l.code.Supersedes(ctx, l.source, l.up, l.task.ID)
	if !superseded {
		l.warn("The remote's %s has commits that did not land, so it was kept.", branch)
		return nil, err
	}
	return []move{{branch, tip, ""}}, nil
}

func (l *lander) deleteTaskBranch(ctx context.Context) {
	deletion, err := l.deletion(ctx)
	if err != nil || len(deletion) > 0 && l.pushAlone(ctx, deletion[0]) != nil {
		l.warn("The remote would not delete %s.", codebase.Branch(l.task.ID))
	}
}

func (l *lander) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(l.warnings, warning) {
		l.warnings = append(l.warnings, warning)
	}
}

func (l *lander) describe(result LandResult) LandResult {
	result.Base, result.Uncommitted, result.Warnings = l.up.Branch, uncommittedFiles(l.left), orEmpty(l.warnings)
	if checkout := l.source.Checkout; checkout != nil && checkout.Worktree() != "" && codebase.TaskOf(l.source.Name) != "" {
		result.Worktree = checkout.Top
	}
	return result
}
