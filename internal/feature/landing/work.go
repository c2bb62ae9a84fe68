package landing

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"collab/claims"
	"collab/gitstate/git/equip"
	"collab/internal/domain/landings"
	"collab/internal/domain/session"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/local"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Work claims a task, and makes or finds the worktree of its branch.
var Work = ops.Flow(spec.Op{
	Name: "work", Summary: "claim a task, and make a worktree for it",
	Details: "Without an ID it resumes the task that you hold, or else takes the best ready one. The branch starts at the task's last checkpoint, or else at the base.",
	Tool:    spec.Tool{Name: "claim", Action: "work", About: "claim it, or resume yours, and get its git worktree"},
}, work, sayWork)

// WorkRequest asks for a task and a place to work on it.
type WorkRequest struct {
	ID    string `json:"id,omitempty"    cli:"[ID]"           help:"a task's id, like T4" choices:"ready claimed"`
	Steal bool   `json:"steal,omitempty" cli:"--steal"        help:"take it from its holder, who is told" mcp:"-"`
	session.LeaseOption
	Base string `json:"base,omitempty" cli:"--base BRANCH" help:"the branch that this task starts from and lands on, in place of the team's base" mcp:"-"`
	Path string `json:"-"               cli:"--path FOLDER"  help:"the folder for a new worktree (default: under ~/collab-worktrees)"`
	claims.Match
	// DespiteSetup keeps the claim if the set-up command fails. The result's SetupFailure then says how.
	DespiteSetup bool `json:"-"`
}

// WorkResult is a claim and its worktree.
type WorkResult struct {
	view.Grant
	Path   string `json:"path"`
	Branch string `json:"branch"`
	// Base is where the task lands, and Commits how many the task's branch has beyond it.
	Base    string `json:"base"`
	Commits int    `json:"commits"`
	// Verify is the command that must pass for the task to land, if there is one.
	Verify string `json:"verify,omitempty"`
	// Notes are what earlier holders left, oldest first.
	Notes []claims.Note `json:"notes"`
	view.Warned
	// LeftBehind are ignored files that the new worktree lacks. A clone is told once.
	LeftBehind   []string `json:"left_behind,omitempty"`
	SetupFailure string   `json:"-"`
}

var claimForWork = ops.Write(spec.Op{Name: "work claim"}, func(w *team.Writer, request WorkRequest) (WorkResult, error) {
	grant, err := takeOrResume(w, request)
	if err != nil {
		return WorkResult{}, err
	}
	if request.Base != "" {
		if grant.Task, err = w.SetBase(grant.Task, request.Base); err != nil {
			return WorkResult{}, err
		}
	}
	return WorkResult{Grant: view.NewGrant(&w.Reader, grant), Verify: w.Session.TeamVerify, Notes: list.OrEmpty(grant.Task.Notes)}, nil
}, nil)

func takeOrResume(w *team.Writer, request WorkRequest) (claims.Grant, error) {
	if request.ID != "" {
		return w.Claim(request.ID, request.Length(), request.Steal)
	}
	duty, err := w.Duty(request.Match)
	if err != nil {
		return claims.Grant{}, err
	}
	return w.Follow(duty, request.Length())
}

func work(ctx context.Context, c *ops.Client, request WorkRequest) (result WorkResult, err error) {
	ws, err := openWorkspace(ctx, c)
	if err != nil {
		return result, err
	}
	if request.Path != "" && !filepath.IsAbs(request.Path) {
		request.Path = filepath.Join(c.Caller.Dir, request.Path)
	}
	if request.Steal { // Giving the task back would not undo this, so what can refuse does so first.
		if _, err := ws.setupCommand(ctx); err != nil {
			return result, err
		}
	}
	if request.Base != "" { // The task keeps it, so it must exist.
		if _, err := ws.code.Onto(request.Base).Look(ctx); err != nil {
			return result, err
		}
	}
	// An interrupt must not hide whether the claim was made, nor keep it from being given back.
	lasting, stop := outlasting(ctx)
	defer stop()
	// The claim comes first: only then is the former holder's last checkpoint final.
	if result, err = ops.Do(lasting, c, claimForWork, request); err != nil {
		return result, err
	}
	if err = ws.openWorktree(ctx, &result, request); err == nil || result.Renewed {
		return result, err
	}
	outcome := result.Task + " is not claimed."
	if _, kept := ops.Do(lasting, c, undoClaim, undoRequest{result.Task, result.Generation}); kept != nil && !fault.Is(kept, fault.LeaseLost) {
		outcome = fmt.Sprintf("You may still hold %s: run `collab work %[1]s` again, or `collab release %[1]s`.", result.Task)
	}
	if ctx.Err() != nil {
		ws.progress.Say("Interrupted. %s", outcome)
		return result, ctx.Err()
	}
	failure := fault.From(err)
	return result, failure.WithHint("%s %s", failure.Hint, outcome)
}

// outlasting gives a context that ends a little after ctx does.
func outlasting(ctx context.Context) (context.Context, context.CancelFunc) {
	const grace = 10 * time.Second
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return lasting, func() {
		forget()
		cancel()
	}
}

type undoRequest struct {
	ID         string `json:"id"`
	Generation int    `json:"generation"`
}

var undoClaim = ops.Write(spec.Op{Name: "work unclaim"}, func(w *team.Writer, request undoRequest) (ops.None, error) {
	task, _, err := w.Board().Fence(w.Me.Actor, request.ID, request.Generation)
	if err == nil {
		ended, _ := w.EndTask(task, claims.Ending{})
		w.AnnounceReady([]*claims.Task{ended})
	}
	return ops.None{}, err
}, nil)

func (ws *workspace) setupCommand(ctx context.Context) (string, error) {
	return ops.Look(ctx, ws.call.Cached(), func(r *ops.Reading) (string, error) {
		return ws.client.Service.Local.Command(local.Setup, r.Session.TeamSetup)
	})
}

func (ws *workspace) openWorktree(ctx context.Context, result *WorkResult, request WorkRequest) error {
	clone := ws.client.Service.Local
	unlock, err := ws.lockWorktree(ctx, result.Task)
	if err != nil {
		return err
	}
	defer unlock()
	task, err := ops.Look(ctx, ws.call.Cached(), func(r *ops.Reading) (*claims.Task, error) {
		ws.code = ws.codeFor(r.Reader, result.Task)
		return r.Board().Find(result.Task), nil
	})
	if err != nil {
		return err
	}
	up, err := ws.code.Look(ctx, result.Task)
	if err != nil {
		return err
	}
	if len(up.Unread) > 0 {
		ws.progress.Say("The commits of %s are in a fork that cannot be read: %s", result.Task, ws.code.PlaceOf(result.Task))
	}
	// A task that was held before starts from what was saved of it.
	if task != nil && task.Generation > task.HandedIn+1 {
		if err := ws.code.RestoreSave(ctx, up, task.ID, task.HandedIn); err != nil {
			ws.progress.Warn("Any commits that were saved by an earlier holder are missing: %s", text.Line(err.Error(), 300))
		}
	}
	place, err := ws.code.OpenWorkplace(ctx, up, result.Task, request.Path, ws.setupCommand)
	if request.DespiteSetup && fault.Is(err, fault.VerifyFailed) {
		result.SetupFailure = fault.From(err).Message
	} else if err != nil {
		return err
	}
	result.Path, result.Branch, result.Base, result.Commits = place.Repo.Top, landings.Branch(result.Task), up.Branch, place.Commits
	// A command that is not approved must not reach an agent, but someone should approve it before it is needed.
	if result.Verify, err = clone.Command(local.Verify, result.Verify); err != nil {
		refusal := fault.From(err)
		ws.progress.Warn("%s cannot land yet. %s %s", result.Task, refusal.Message, refusal.Hint)
	}
	result.Warnings = append(ws.progress.Warnings(), place.Warnings...)
	if place.Repo.Worktree() == "" {
		return nil
	}
	told := clone.Path("told-left-behind")
	if place.New && !disk.Exists(told) {
		// This is only advice, so a failure to give it or to remember that stops nothing.
		left, _ := equip.LeftBehind(ctx, place.Main, place.Repo)
		result.LeftBehind = list.First(left, 20)
		if len(left) > 0 {
			_ = disk.Cache(told, nil)
		}
	}
	return clone.BindWorktree(ws.call.Slot.Key, place.Repo.GitDir)
}

// lockWorktree waits until no other command is making or removing a task's worktree.
func (ws *workspace) lockWorktree(ctx context.Context, task string) (unlock func(), err error) {
	return disk.Lock(ctx, ws.client.Service.Local.Path("locks", text.Digest(task, 8)))
}

func sayWork(p *words.Printer, r WorkResult) {
	verb := "Claimed"
	if r.Renewed {
		verb = "You hold"
	}
	p.Line("%s %s: %s", verb, r.Task, words.Short(r.Title))
	p.Optional("%s held it before you.", words.Short(r.PreviousHolder))
	if r.Commits > 0 {
		p.Line("%s has %s that %s lacks.", r.Branch, text.Count(r.Commits, "commit"), r.Base)
	}
	p.Lines(r.Warnings)
	if len(r.LeftBehind) > 0 {
		p.Line("Ignored files stayed in the main checkout: %s.", text.Line(text.List(r.LeftBehind, 5), 400))
		p.Line("To have them copied, name them in .worktreeinclude there and run this again. To install things in each new worktree: collab config setup COMMAND")
	}
	p.Optional("It lands only if this passes: %s", text.Line(r.Verify, 400))
	r.SayDetails(p)
	p.Line("\n  cd %s\n", text.ShellWord(r.Path))
	p.Advise("Commit there. `collab checkpoint` shares your commits; `collab land` finishes the task.")
}
