package ops

import (
	"context"
	"time"

	"collab/brainstorm"
	"collab/internal/leaf/fault"
)

// ConsolidateByAgentRequest has a provider write the plan.
type ConsolidateByAgentRequest struct {
	ProviderChoice
	DryRun bool `json:"dry_run,omitempty"`
	Steal  bool `json:"steal,omitempty"`
}

// ConsolidateByAgentResult also has the plan, so that one that was previewed need not be paid for twice.
type ConsolidateByAgentResult struct {
	ConsolidateResult
	Plan string `json:"plan,omitempty"`
}

// ConsolidateByAgent holds the consolidation lease while a provider writes a plan, and applies it.
var ConsolidateByAgent = flow("brainstorm consolidate by agent", func(ctx context.Context, c *Client, request ConsolidateByAgentRequest) (result ConsolidateByAgentResult, err error) {
	schema, err := brainstorm.Schema()
	if err != nil {
		return result, err
	}
	begun, err := Do(ctx, c, ConsolidateBegin, ConsolidateBeginRequest{Steal: request.Steal})
	if err != nil {
		return result, err
	}
	if len(begun.Ideas) == 0 {
		result.ConsolidateResult, err = Do(ctx, c, Consolidate, ConsolidateRequest{DryRun: true})
		result.DryRun = request.DryRun
		return result, err
	}
	plan, err := askForPlan(ctx, c, request.ProviderChoice, &begun.Brief, schema, func(plan []byte) (refusal error) {
		result.ConsolidateResult, refusal = Do(ctx, c, Consolidate, ConsolidateRequest{Plan: string(plan), DryRun: request.DryRun})
		if !fault.Is(refusal, fault.Invalid, fault.Outdated) {
			return refusal
		}
		// The next attempt gets a new lease, and any ideas that have arrived meanwhile.
		renewed, err := Do(ctx, c, ConsolidateBegin, ConsolidateBeginRequest{})
		if err != nil {
			return err
		}
		begun = renewed
		return fault.New(fault.Invalid, "%w", refusal)
	})
	if result.Plan = string(plan); err != nil || request.DryRun {
		const patience = 5 * time.Second
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		_, _ = Do(ctx, c, ConsolidateCancel, None{}) // The lease ends by itself otherwise.
	}
	return result, err
})
