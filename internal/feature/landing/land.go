package landing

import (
	"context"
	"errors"
	"time"

	"collab/claims"
	"collab/internal/domain/landings"
	"collab/internal/feature/landing/queuing"
	"collab/internal/leaf/backoff"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/view"
)

// Land squashes a task's commits onto the default branch and finishes the task, both or neither.
// Its verify_failed, merge_conflict and base_broken errors are a *queue.Failure, which has the cause.
var Land = ops.Flow(spec.Op{
	Name: "land", Summary: "squash your task onto the base branch, and finish it",
	Details: "Your checkout stays as it is. If the base is protected, or the team wants reviews, the task goes to review.",
	Tool:    spec.Tool{Name: "land", Action: "land", About: "squash-merge onto the base branch, verify, push, and finish the task; a conflict changes nothing"},
}, land, sayLanded)

// LandRequest asks for a task's commits to go onto the default branch.
type LandRequest struct {
	// Verify is a shell command, so no JSON can set it, or skip it.
	Verify   *string `json:"-" cli:"--verify COMMAND" help:"a shell command that must pass on the merged result, in place of the verify setting"`
	NoVerify bool    `json:"-" cli:"--no-verify"      help:"skip the verify command; hooks still run"`

	Message       string `json:"message,omitempty"        cli:"--message TEXT"   help:"the squash commit's message, in place of the commits' own" check:"the message"`
	Review        bool   `json:"review,omitempty"         cli:"--review"         help:"push the task's branch for review, and leave the base alone"`
	Onto          string `json:"onto,omitempty" cli:"--onto BRANCH" help:"the branch to land on, in place of the task's or the team's base" mcp:"-"`
	AllCommits    bool   `json:"all_commits,omitempty" cli:"--all-commits" help:"land commits that are already on another shared branch too" mcp:"-"`
	CommittedOnly bool   `json:"committed_only,omitempty" cli:"--committed-only" help:"land although the task's worktree has uncommitted changes" mcp:"-"`
	Pushing
	AllowMarkers bool `json:"allow_markers,omitempty" cli:"--allow-markers" help:"land although it adds conflict markers" mcp:"-"`
}

// again is the command for a hint.
func (r *LandRequest) again() string { return "collab land " + r.ID + r.options() }

// options are those that a hint repeats. Following it must not turn a review into a landing, skip a
// check that was asked for, or bring back a refusal that was answered.
func (r *LandRequest) options() string {
	options := r.Pushing.options()
	add := func(given bool, option string) {
		if given {
			options += " " + option
		}
	}
	add(r.Onto != "", "--onto "+text.ShellWord(r.Onto))
	add(r.Review, "--review")
	if r.Verify != nil {
		options += " --verify " + text.ShellWord(*r.Verify)
	}
	add(r.NoVerify, "--no-verify")
	add(r.AllCommits, "--all-commits")
	add(r.CommittedOnly, "--committed-only")
	add(r.AllowMarkers, "--allow-markers")
	return options
}

// LandResult is a task that is done, or in review.
type LandResult struct {
	view.Finish
	Commit string `json:"commit"`
	// Branch is where the commit is: Base, or the task's branch for a review.
	Branch string `json:"branch"`
	Base   string `json:"base"`
	// Refusal is what the host said, if it is why the task is in review.
	Refusal string `json:"refusal,omitempty"`
	// Fork is the remote that has Branch, if that is the user's fork, and Link the host's page for the review.
	Fork string `json:"fork,omitempty"`
	Link string `json:"link,omitempty"`
	// Worktree is the task's, if it has one.
	Worktree string `json:"worktree,omitempty"`
	Leftovers
}

// land goes round again whenever a branch of the code has moved.
func land(ctx context.Context, c *ops.Client, request LandRequest) (LandResult, error) {
	const mostRounds, mostStandstills = 60, 8
	pause := backoff.Doubling{First: 25 * time.Millisecond, Longest: 2 * time.Second}
	ws, current, err := openToPush(ctx, c)
	if err != nil {
		return LandResult{}, err
	}
	ws.code.LandOptions = request.options()
	l := &lander{workspace: ws, request: request, current: current}
	defer l.leaveQueue(ctx, false)
	for round, standstills := 0, 0; round < mostRounds && standstills < mostStandstills; round++ {
		before := l.up.Tip
		result, err := l.round(ctx)
		if !errors.Is(err, errMoved) && !errors.Is(err, queuing.ErrChanged) {
			l.leaveQueue(ctx, err == nil)
			return l.complete(result), withCause(err)
		}
		if l.up.Tip == before {
			standstills++
		}
		if !proc.Sleep(ctx, pause.Random(1+min(round, 2)+standstills)) {
			return LandResult{}, ctx.Err()
		}
	}
	return LandResult{}, fault.New(fault.Throttled, "%s kept moving, and nothing was landed.", l.up.Branch).WithHint("Try again.")
}

// complete adds what every outcome has.
func (l *lander) complete(result LandResult) LandResult {
	result.Base, result.Leftovers = l.up.Branch, l.leftovers(l.left)
	if checkout := l.source.Checkout; checkout != nil && checkout.Worktree() != "" && landings.TaskOf(l.source.Name) != "" {
		result.Worktree = checkout.Top
	}
	return result
}

func sayLanded(p *words.Printer, r LandResult) {
	commit := landings.Short(r.Commit)
	switch {
	case r.State == claims.Review && r.Branch != r.Base:
		sayInReview(p, r)
	case r.Already:
		p.Line("%s had already landed on %s, as %s; nothing changed.", r.Task, r.Branch, commit)
	case r.State != claims.Done:
		p.Line("Landed %s on %s, but %s changed meanwhile and is %s. See `collab task show %[3]s`.", commit, r.Branch, r.Task, r.State)
	default:
		p.Line("Landed %s on %s as %s: %s", r.Task, r.Branch, commit, words.Short(r.Title))
	}
	r.SayUnblocked(p)
	r.say(p)
	if r.Worktree != "" && r.State == claims.Done && len(r.Uncommitted) == 0 {
		p.Advise("Next: `collab work`. To tidy up, run `collab clean` in the main checkout.")
	}
}
