package daemon

import (
	"context"

	"collab/internal/ops"
	"collab/internal/surface/worker"
)

// runWorker runs for as long as the daemon does.
func runWorker(ctx context.Context, service *ops.Service) { worker.Serve(ctx, service) }
