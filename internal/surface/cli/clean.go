package cli

import (
	"collab/internal/feature/landing"
	"collab/internal/feature/membership"
	"collab/internal/runtime/ops"
	"collab/internal/surface/setup"
)

// runClean joins the three parts of --all: the code's, the membership's and the git hook's.
func runClean(in *invocation, request landing.CleanRequest) error {
	result, err := ops.Do(in.ctx, in.client, landing.Clean, request)
	if err != nil {
		return err
	}
	if !request.All {
		return in.report(landing.Clean, result)
	}
	rest, err := membership.Remove(in.ctx, in.client, request.Yes)
	if err != nil {
		return err
	}
	result.Add(rest...)
	main, err := in.client.Caller.Repo.Main(in.ctx)
	if err != nil {
		return err
	}
	guard, err := setup.RemoveGuard(in.ctx, main)
	if err != nil {
		return err
	}
	result.Add(guard...)
	return in.report(landing.Clean, result)
}
