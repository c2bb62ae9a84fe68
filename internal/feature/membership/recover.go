package membership

import (
	"context"
	"errors"
	"fmt"

	"collab/gitstate"
	"collab/gitstate/tree"
	"collab/internal/domain/session"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	recovery "collab/recover"
)

// Recover diagnoses this clone, and repairs it on confirmation.
var Recover = ops.Flow(spec.Op{Name: "recover", Summary: "diagnose this clone, and mend it on confirmation"},
	func(ctx context.Context, c *ops.Client, request RecoverRequest) (RecoverResult, error) {
		r := &recovering{RecoverRequest: request, client: c, result: RecoverResult{Released: []string{}, Notes: []string{}, abandon: request.Abandon}}
		err := r.run(ctx)
		return r.result, err
	}, sayRecovered)

// RecoverRequest asks for a diagnosis, and with Yes for its remedy too.
type RecoverRequest struct {
	Yes     bool `json:"yes,omitempty"     cli:"--yes"     help:"apply the remedy without asking"`
	Abandon bool `json:"abandon,omitempty" cli:"--abandon" help:"finish leaving even though the remote is gone for good"`
}

// RecoverResult is the diagnosis, and whether its remedy was applied.
type RecoverResult struct {
	recovery.Diagnosis
	Applied bool `json:"applied"`
	// Released are the claims that the remedy gave back.
	Released []string `json:"released"`
	Notes    []string `json:"notes"`

	abandon bool
}

// recovering is one run of Recover.
type recovering struct {
	RecoverRequest
	client      *ops.Client
	participant *recovery.Participant
	result      RecoverResult
}

func (r *recovering) note(format string, args ...any) {
	r.result.Notes = append(r.result.Notes, fmt.Sprintf(format, args...))
}

func (r *recovering) confirmed() bool {
	return r.Yes || r.client.Agreed(r.result.Finding+"\n"+r.result.Plan+"\nDo that now?")
}

func (r *recovering) run(ctx context.Context) error {
	c := r.client
	participant, facts := c.Service.Local.Facts()
	r.participant = participant
	var unreachable error
	if recovery.Classify(facts).Class == recovery.Healthy {
		unreachable = r.addRemoteFacts(ctx, &facts)
	}
	r.result.Diagnosis = recovery.Classify(facts)
	switch {
	case unreachable != nil:
		if r.result.Class == recovery.Healthy {
			r.result.Finding = "Nothing is wrong on this machine."
		}
		r.note("The remote could not be checked: %s", unreachable)
	case r.result.Class == recovery.Healthy:
		return r.finishInterrupted(ctx)
	case r.result.Class == recovery.StaleParticipant && r.Abandon:
		r.result.Plan = "Clear the markers even if the remote cannot be told. Claims then expire, and what is queued is set aside."
	}
	if r.result.Remedy == recovery.None || !r.confirmed() {
		return nil
	}
	if err := c.StopDaemon(ctx); err != nil {
		return err
	}
	if err := r.applyRemedy(ctx); err != nil {
		return err
	}
	r.result.Applied = true
	if c.Service.Joined() {
		_ = c.StartDaemon(ctx) // Everything works without it.
	}
	return nil
}

// reach opens the branch that the clone joined, whatever branch the caller names.
func (r *recovering) reach(ctx context.Context) (*ops.Call, error) {
	caller := r.client.Caller
	caller.Remote, caller.Branch = "", ""
	return r.client.Service.Reach(ctx, caller, r.participant)
}

func (r *recovering) addRemoteFacts(ctx context.Context, facts *recovery.Facts) error {
	call, err := r.reach(ctx)
	if err != nil {
		return err
	}
	engine := call.Link.Engine
	if call.Repointed {
		facts.Repointed = true
		return nil
	}
	// A fetch would repair the store unasked, so a damaged one is reported first.
	if errors.Is(engine.Verify(), tree.ErrDamaged) || engine.Known().Tip == "" {
		facts.StoreDamaged = true
		return nil
	}
	snapshot, err := engine.Settle(ctx)
	if errors.Is(err, gitstate.ErrNoBranch) {
		facts.BranchDeleted, err = true, nil
	} else if err == nil {
		record, _, _ := session.Read(snapshot.View()) // Other commands name what is wrong with it.
		facts.Replaced = record != nil && !record.Continues(r.participant.StartedAt)
	}
	facts.BranchRewritten = engine.Known().Rewritten
	return err
}

// finishInterrupted asks each feature what a command has left half done in a healthy clone.
func (r *recovering) finishInterrupted(ctx context.Context) error {
	for _, feature := range r.client.Service.Features {
		if feature.Unfinished == nil {
			continue
		}
		repair, err := feature.Unfinished(ctx, r.client)
		switch {
		case err != nil:
			return err
		case repair == nil, repair.Finding == "" && !r.Yes:
			continue
		case repair.Finding != "":
			r.result.Diagnosis = recovery.Diagnosis{Class: recovery.Class(repair.Class), Remedy: "settle", Finding: repair.Finding, Plan: repair.Plan}
			r.result.Applied = r.confirmed()
			if !r.result.Applied {
				return nil
			}
		}
		notes, err := repair.Apply(ctx)
		if err != nil {
			return err
		}
		r.result.Notes = append(r.result.Notes, notes...)
	}
	return nil
}

func sayRecovered(p *words.Printer, r RecoverResult) {
	p.Line("%s: %s", r.Class, r.Finding)
	if r.Applied {
		p.Line("Done: %s", r.Plan)
	} else if r.Remedy != recovery.None {
		again := "collab recover --yes"
		if r.abandon {
			again += " --abandon"
		}
		p.Line("Remedy: %s", r.Plan)
		p.Line("Nothing was changed. To apply it: %s", again)
	}
	p.Optional("Released %s.", text.List(r.Released, 10))
	p.Lines(r.Notes)
}
