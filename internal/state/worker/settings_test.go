package worker_test

import (
	"strings"
	"testing"

	"collab/internal/state/worker"
)

func TestSettingsWithWhichAWorkerCanRun(t *testing.T) {
	for _, c := range []struct {
		change  func(*worker.Settings)
		refusal string
	}{
		{func(s *worker.Settings) { s.Budget, s.Pause = 3600, 0 }, ""},
		{func(s *worker.Settings) { s.Scope = "" }, "needs a scope"},
		{func(s *worker.Settings) { s.Scope = strings.Repeat("a", worker.MaxScope+1) }, "over the limit"},
		{func(s *worker.Settings) { s.Scope = "ghp_" + strings.Repeat("a", 36) }, "GitHub token"},
		{func(s *worker.Settings) { s.Budget = 0 }, "--budget cannot be 0"},
		{func(s *worker.Settings) { s.Budget = 3601 }, "--budget cannot be 3601"},
		{func(s *worker.Settings) { s.Timeout = 0 }, "--timeout cannot be zero"},
	} {
		settings := worker.Settings{Scope: "the API", Limits: worker.DefaultLimits()}
		c.change(&settings)
		if err := settings.Check(); (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("got %v, want %q", err, c.refusal)
		}
	}
}
