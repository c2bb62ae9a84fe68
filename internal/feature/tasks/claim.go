package tasks

import (
	"fmt"

	"collab/claims"
	"collab/internal/domain/session"
	"collab/internal/leaf/list"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Claim takes a task, or renews the caller's claim on it.
var Claim = ops.Write(spec.Op{
	Name: "claim", Summary: "claim a task, or renew your claim",
	Tool:   spec.Tool{Name: "claim", Action: "claim", About: "only claim it"},
	Action: spec.Action{Label: "Claim", Key: "c"},
}, func(w *team.Writer, request ClaimRequest) (Claimed, error) {
	grant, err := w.Claim(request.ID, request.Length(), request.Steal)
	return claimed(w, grant, err)
}, sayClaimed)

// Next picks and claims the best ready task, in one transaction.
var Next = ops.Write(spec.Op{
	Name: "next", Summary: "claim the best ready task", Tool: Claim.Spec().Tool,
}, func(w *team.Writer, request NextRequest) (Claimed, error) {
	grant, err := w.ClaimNext(request.Match, request.Length())
	return claimed(w, grant, err)
}, sayClaimed)

// ClaimRequest asks for one task.
type ClaimRequest struct {
	ID    string `json:"id"              cli:"ID"      help:"a task's id, like T4" view:"-" choices:"ready" check:"the task's id"`
	Steal bool   `json:"steal,omitempty" cli:"--steal" help:"take it from its holder, who is told" mcp:"-"`
	session.LeaseOption
}

// NextRequest asks for the best ready task.
type NextRequest struct {
	claims.Match
	session.LeaseOption
}

// Claimed is a claim that the caller has just made.
type Claimed struct {
	view.Grant
	// Next says how to go on with this kind of task.
	Next string `json:"next"`
}

// Respell has a surface spell the commands in Next.
func (r *Claimed) Respell(respell func(string) string) { r.Next = respell(r.Next) }

func claimed(w *team.Writer, grant claims.Grant, err error) (Claimed, error) {
	if err != nil {
		return Claimed{}, err
	}
	next := "Finish with `collab done %s`, or give it back with `collab release %[1]s`."
	if grant.Task.Type == claims.Coding {
		next = "Get its worktree with `collab work %s`, and finish with `collab land %[1]s`. Or give it back with `collab release %[1]s`."
	}
	return Claimed{Grant: view.NewGrant(&w.Reader, grant), Next: fmt.Sprintf(next, grant.Task.ID)}, nil
}

func sayClaimed(p *words.Printer, grant Claimed) {
	if grant.Renewed {
		p.Line("You already hold %s: %s. The lease is renewed.", grant.Task, words.Short(grant.Title))
		return
	}
	p.Line("Claimed %s: %s", grant.Task, words.Short(grant.Title))
	p.Optional("%s held it before you.", words.Short(grant.PreviousHolder))
	grant.SayDetails(p)
	p.Advise("%s", grant.Next)
}

// Claims lists who holds what.
var Claims = ops.Read(spec.Op{Name: "claims", Summary: "who holds what"}, func(r *team.Reader, _ ops.None) (ClaimsResult, error) {
	return ClaimsResult{Claims: view.Claims(r, claims.All(r.View)...)}, nil
}, func(p *words.Printer, result ClaimsResult) {
	p.Table(list.Map(result.Claims, view.Claim.Row))
	if len(result.Claims) == 0 {
		p.Line("Nothing is claimed.")
	}
})

// ClaimsResult has the claims on the branch, expired ones too.
type ClaimsResult struct {
	Claims []view.Claim `json:"claims"`
	view.Freshness
}

// Release gives a task back.
var Release = ops.Write(spec.Op{
	Name: "release", Summary: "give a task back",
	Tool:   spec.Tool{Name: "finish", Action: "release", About: "give it back"},
	Action: spec.Action{Label: "Release", Key: "b"},
}, func(w *team.Writer, request ReleaseRequest) (view.Finish, error) {
	return finish(w, request.Held, claims.Ending{Note: request.Note})
}, sayFinished)

// Fail gives a task up. What comes after it stays blocked.
var Fail = ops.Write(spec.Op{
	Name: "fail", Summary: "give a task up as one that cannot be done",
	Tool: spec.Tool{Name: "finish", Action: "fail", About: "it cannot be done; say why"},
}, func(w *team.Writer, request FailRequest) (view.Finish, error) {
	return finish(w, request.Held, claims.Ending{Status: claims.Failed, Note: request.Reason})
}, sayFinished)

// Handoff passes a claim on.
var Handoff = ops.Write(spec.Op{
	Name: "handoff", Summary: "pass your claim to another agent",
	Tool: spec.Tool{Name: "finish", Action: "handoff", About: "pass it to another agent"},
}, func(w *team.Writer, request HandoffRequest) (view.Grant, error) {
	grant, err := w.Handoff(request.ID, request.Generation, request.To, request.Note)
	if err != nil {
		return view.Grant{}, err
	}
	handed := view.NewGrant(&w.Reader, grant)
	handed.Details = nil // They are for the new holder.
	return handed, nil
}, func(p *words.Printer, grant view.Grant) {
	p.Line("Handed %s to %s, who has been told.", grant.Task, grant.Holder)
})

// Held names one of the caller's claims.
type Held struct {
	ID         string `json:"id"                   cli:"ID" help:"a task's id, like T4" view:"-" choices:"claimed review"`
	Generation int    `json:"generation,omitempty" cli:"--generation N" help:"refuse unless your claim is still generation N" mcp:"-"`
}

// ReleaseRequest ends a claim.
type ReleaseRequest struct {
	Held
	Note string `json:"note,omitempty" cli:"--note TEXT" help:"where the work stands, for whoever comes next" view:"Where the work stands" check:"the note"`
}

// FailRequest says why a task cannot be done.
type FailRequest struct {
	Held
	Reason string `json:"note" cli:"REASON..." check:"the reason"`
}

// HandoffRequest names the next holder.
type HandoffRequest struct {
	ReleaseRequest
	To string `json:"to" cli:"AGENT" help:"an agent, like ben or ben/api"`
}

func finish(w *team.Writer, held Held, ending claims.Ending) (view.Finish, error) {
	task, repeated, err := w.MayEnd(held.ID, held.Generation, ending)
	switch {
	case err != nil:
		return view.Finish{}, err
	case repeated:
		return view.Unchanged(&w.Reader, task), nil
	default:
		return view.EndTask(w, task, ending), nil
	}
}

func sayFinished(p *words.Printer, r view.Finish) {
	switch {
	case r.Already:
		p.Line("%s was already %s; nothing changed.", r.Task, r.State)
	case r.State == claims.Failed:
		p.Line("%s is marked as failed. `collab task reopen %[1]s` lets someone try again.", r.Task)
	case r.State == claims.Done, r.State == claims.Cancelled:
		p.Line("%s is %s: %s", r.Task, r.State, words.Short(r.Title))
	default:
		p.Line("Released %s: %s", r.Task, words.Short(r.Title))
	}
	p.Optional("The commits of %s have not landed.", words.Short(r.Unlanded))
	r.SayUnblocked(p)
}
