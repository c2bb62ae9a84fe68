package landing

import (
	"context"
	"path/filepath"

	"collab/claims"
	"collab/internal/domain/landings"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Work claims a task, and makes or finds the worktree of its branch.
var Work = ops.Flow(spec.Op{
	Name: "work", Summary: "claim a task, and make a worktree for it",
	Details: "Without an ID it takes the best ready task. The branch starts at the task's last checkpoint, or else at the default branch.",
	Tool:    spec.Tool{Name: "claim", Action: "work", About: "claim it, and get a git worktree to build it in"},
}, work, sayWork)

// WorkRequest asks for a task and a place to work on it.
type WorkRequest struct {
	ID    string `json:"id,omitempty"    cli:"[ID]"           help:"a task's id, like T4" choices:"ready claimed"`
	Steal bool   `json:"steal,omitempty" cli:"--steal"        help:"take it from its holder, who is told" mcp:"-"`
	TTL   string `json:"ttl,omitempty"   cli:"--ttl DURATION" help:"how long this claim lasts without a renewal" mcp:"-"`
	Path  string `json:"-"               cli:"--path FOLDER"  help:"the folder for a new worktree (default: .collab/work/ID)"`
}

// Validate checks the length.
func (r *WorkRequest) Validate() error {
	_, err := session.ParseLease("--ttl", r.TTL)
	return err
}

// WorkResult is a claim and its worktree.
type WorkResult struct {
	view.Grant
	Path   string `json:"path"`
	Branch string `json:"branch"`
	// Base is the default branch, and Commits how many the task's branch has beyond it.
	Base    string `json:"base"`
	Commits int    `json:"commits"`
	// Notes are what earlier holders left, oldest first.
	Notes    []claims.Note `json:"notes"`
	Warnings []string      `json:"warnings"`
}

var claimForWork = ops.Write(spec.Op{Name: "work claim"}, func(w *team.Writer, request WorkRequest) (WorkResult, error) {
	length, _ := session.ParseLease("", request.TTL) // Validated with the request.
	grant, err := w.Claim(request.ID, length, request.Steal && request.ID != "")
	if err != nil {
		return WorkResult{}, err
	}
	return WorkResult{Grant: view.NewGrant(&w.Reader, grant), Notes: list.OrEmpty(grant.Task.Notes)}, nil
}, nil)

func work(ctx context.Context, c *ops.Client, request WorkRequest) (result WorkResult, err error) {
	ws, err := openWorkspace(ctx, c)
	if err != nil {
		return result, err
	}
	// The claim comes first: only then is the former holder's last checkpoint final.
	if result, err = ops.Do(ctx, c, claimForWork, request); err != nil {
		return result, err
	}
	if request.Path != "" && !filepath.IsAbs(request.Path) {
		request.Path = filepath.Join(c.Caller.Dir, request.Path)
	}
	if err := ws.openWorktree(ctx, &result, request.Path); err != nil {
		failure := fault.From(err)
		return result, failure.WithHint("%s You hold %s: run `collab work %[2]s` again, or `collab release %[2]s`.", failure.Hint, result.Task)
	}
	return result, nil
}

func (ws *workspace) openWorktree(ctx context.Context, result *WorkResult, path string) error {
	up, err := ws.code.Look(ctx, result.Task)
	if err != nil {
		return err
	}
	place, err := ws.code.OpenWorkplace(ctx, up, result.Task, path)
	if err != nil {
		return err
	}
	result.Path, result.Branch, result.Base, result.Commits = place.Repo.Top, landings.Branch(result.Task), up.Branch, place.Commits
	result.Warnings = list.Without([]string{place.Warning}, "")
	if place.Repo.Worktree() == "" {
		return nil
	}
	return ws.client.Service.Local.BindWorktree(ws.call.Slot.Key, place.Repo.GitDir)
}

func sayWork(p *words.Printer, r WorkResult) {
	const mostNotes = 3
	verb := "Claimed"
	if r.Renewed {
		verb = "You hold"
	}
	p.Line("%s %s: %s", verb, r.Task, words.Short(r.Title))
	if r.PreviousHolder != "" {
		p.Line("%s held it before you.", words.Short(r.PreviousHolder))
	}
	if r.Commits > 0 {
		p.Line("%s has %s that %s lacks.", r.Branch, text.Count(r.Commits, "commit"), r.Base)
	}
	for _, note := range list.Last(r.Notes, mostNotes) {
		p.Line("Note from %s:", words.Short(note.By))
		p.Quote(string(note.Text))
	}
	p.Lines(r.Warnings)
	if r.Guidance {
		p.Line("Read this first: collab task show %s", r.Task)
	}
	p.Line("\n  cd %s\n", text.ShellWord(r.Path))
	p.Advise("Commit there. `collab checkpoint` shares your commits; `collab land` finishes the task.")
}
