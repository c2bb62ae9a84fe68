package cli

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"collab/claims"
	"collab/internal/adapter/codebase"
	"collab/internal/leaf/text"
	"collab/internal/ops"
)

func landCommands() []command {
	from := value("from", "the local `BRANCH` that has the work, if not the task's own or this one")
	yes := toggle("yes", "push without asking, if auto_push is off")
	return []command{
		{
			name: "work", args: "[ID]", summary: "claim a task, and make a worktree for it",
			details: "Without an ID it takes the best ready task. The branch starts at the task's last checkpoint, or else at the default branch.",
			options: []cli.Flag{
				toggle("steal", "take it from its holder, who is told"), value("ttl", "how long this claim lasts without a renewal, as a `DURATION`"),
				value("path", "the `FOLDER` for a new worktree (default: .collab/work/ID)"),
			},
			run: func(in *invocation) error {
				request := ops.WorkRequest{ID: in.arg(0), Steal: in.options.Bool("steal"), TTL: in.options.String("ttl"), Path: in.options.String("path")}
				return do(in, ops.Work, request, printWorkplace)
			},
		},
		{
			name: "checkpoint", args: "[ID]", summary: "push your task's commits, and learn of collisions",
			options: []cli.Flag{value("note", "`TEXT` for whoever takes over"), from, yes},
			run: func(in *invocation) error {
				note, err := in.textOption("note")
				if err != nil {
					return err
				}
				return do(in, ops.Checkpoint, ops.CheckpointRequest{ID: in.arg(0), Note: note, From: in.options.String("from"), Yes: in.options.Bool("yes")}, printCheckpoint)
			},
		},
		{
			name: "land", args: "[ID]", summary: "squash your task onto the default branch, and finish it", run: runLand,
			details: "Your checkout stays as it is. If the default branch is protected, the task goes to review.",
			options: []cli.Flag{
				value("verify", "a shell `COMMAND` that must pass on the merged result, in place of the verify setting"), toggle("no-verify", "skip the verify command; hooks still run"),
				value("message", "the `TEXT` of the squash commit"), toggle("review", "push the task's branch for review, and leave the default branch alone"),
				toggle("committed-only", "land although the task's worktree has uncommitted changes"), from, yes,
				toggle("allow-markers", "land although it adds conflict markers"),
			},
		},
		{name: "conflicts", summary: "which task branches will collide, and where", run: func(in *invocation) error {
			return do(in, ops.Conflicts, ops.None{}, func(p *printer, r ops.ConflictsResult) {
				switch {
				case len(r.Tasks) == 0:
					p.line("No task has a branch yet. `collab checkpoint` pushes one.")
				case len(r.Conflicts) == 0:
					p.line("No conflicts among %s and %s.", text.List(r.Tasks, 10), r.Base)
				}
				printConflicts(p, r.Conflicts, r.Base)
			})
		}},
	}
}

func runLand(in *invocation) error {
	message, err := in.textOption("message")
	if err != nil {
		return err
	}
	request := ops.LandRequest{
		ID: in.arg(0), Message: message, From: in.options.String("from"),
		Review: in.options.Bool("review"), Yes: in.options.Bool("yes"), CommittedOnly: in.options.Bool("committed-only"),
		AllowMarkers: in.options.Bool("allow-markers"),
	}
	if in.options.IsSet("verify") || in.options.Bool("no-verify") {
		request.Verify = new(in.options.String("verify"))
	}
	return do(in, ops.Land, request, printLanded)
}

func printWorkplace(p *printer, r ops.WorkResult) {
	const mostNotes = 3
	verb := "Claimed"
	if r.Renewed {
		verb = "You hold"
	}
	if p.line("%s %s: %s", verb, r.Task, short(r.Title)); r.PreviousHolder != "" {
		p.line("%s held it before you.", short(r.PreviousHolder))
	}
	if r.Commits > 0 {
		p.line("%s has %s that %s lacks.", r.Branch, text.Count(r.Commits, "commit"), r.Base)
	}
	for _, note := range r.Notes[max(len(r.Notes)-mostNotes, 0):] {
		p.line("Note from %s:", short(note.By))
		p.quote(string(note.Text))
	}
	if printLines(p, r.Warnings); r.Guidance {
		p.line("Read this first: collab task show %s", r.Task)
	}
	p.line("\n  cd %s\n", text.ShellWord(r.Path))
	p.line("Commit there. `collab checkpoint` shares your commits; `collab land` finishes the task.")
}

func printLines(p *printer, lines []string) {
	for _, line := range lines {
		p.line("%s", line)
	}
}

func printUncommitted(p *printer, files []string) {
	if len(files) > 0 {
		p.line("Not committed, so not pushed: %s", text.Line(text.List(files, 5), 400))
	}
}

func printCheckpoint(p *printer, r ops.CheckpointResult) {
	if r.Pushed {
		p.line("Pushed %s to %s.", codebase.Short(r.Commit), r.Branch)
	} else {
		p.line("%s is already at %s.", r.Branch, codebase.Short(r.Commit))
	}
	printUncommitted(p, r.Uncommitted)
	printLines(p, r.Warnings)
	printConflicts(p, r.Conflicts, "the default branch")
}

func printConflicts(p *printer, conflicts []ops.ConflictView, base string) {
	side := func(task, holder string) string {
		if task == "" {
			return base
		}
		return short(fmt.Sprintf("%s (%s)", task, cmp.Or(holder, "unclaimed")))
	}
	for _, conflict := range conflicts {
		p.line("%s will conflict with %s in:", side(conflict.Task, conflict.Holder), side(conflict.With, conflict.WithHolder))
		for _, file := range conflict.Files {
			p.line("  %s", text.Line(file, 200))
		}
		if conflict.More > 0 {
			p.line("  and %d more", conflict.More)
		}
	}
}

func printLanded(p *printer, r ops.LandResult) {
	switch {
	case r.State == claims.Review && r.Branch != r.Base:
		if r.Refusal != "" {
			p.line("%s cannot be pushed to: %s", r.Base, r.Refusal)
		}
		p.line("%s is in review, as %s on %s.", r.Task, codebase.Short(r.Commit), r.Branch)
		p.line("Open a pull request from that branch. The task is done when the commit's trailer reaches %s, or with `collab done %s`.", r.Base, r.Task)
	case r.Already:
		p.line("%s had already landed on %s, as %s; nothing changed.", r.Task, r.Branch, codebase.Short(r.Commit))
	case r.State != claims.Done:
		p.line("Landed %s on %s, but %s changed meanwhile and is %s. See `collab task show %[3]s`.", codebase.Short(r.Commit), r.Branch, r.Task, r.State)
	default:
		p.line("Landed %s on %s as %s: %s", r.Task, r.Branch, codebase.Short(r.Commit), short(r.Title))
	}
	if len(r.Unblocked) > 0 {
		p.line("That unblocks %s.", text.List(r.Unblocked, 10))
	}
	printUncommitted(p, r.Uncommitted)
	if printLines(p, r.Warnings); r.Worktree != "" && r.State == claims.Done && len(r.Uncommitted) == 0 {
		p.line("Next: `collab work`. To tidy up: git worktree remove %s", text.ShellWord(r.Worktree))
	}
}
