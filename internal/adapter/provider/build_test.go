//go:build unix

package provider_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"collab/gitstate/git"
	"collab/internal/adapter/provider"
	"collab/internal/leaf/proc"
)

// Scripts stand in for the clients here. The real ones build tasks in the runner's suite.
func TestHowABuildEnds(t *testing.T) {
	const (
		claudeSpent   = `echo '{"type":"result","is_error":true,"subtype":"error_max_budget_usd","total_cost_usd":1}'; exit 1`
		claudeTooLong = `echo '{"type":"result","is_error":true,"result":"Prompt is too long","usage":{"input_tokens":9}}'; exit 1`
		cursorDenied  = `grep -q 'Shell(git:commit\*)' .cursor/cli.json || exit 1
			echo '{"type":"tool_call","tool_call":{"shellToolCall":{"args":{"command":"curl x"},"result":{"rejected":{}}}}}'; echo '{"type":"result","result":"Done."}'`
	)
	for name, c := range map[string]struct {
		agent  provider.Name
		script string
		want   provider.Ending
		denied []string
	}{
		"a silent program":         {provider.Command, "true", provider.Finished, nil},
		"a program says not now":   {provider.Command, "exit 75", provider.NotNow, nil},
		"its words do not decide":  {provider.Command, "echo the rate limit test fails >&2; exit 1", provider.Failed, nil},
		"it spends too much":       {provider.Command, `echo '{"usage":{"cost_usd":2}}'; sleep 600`, provider.OverCost, nil},
		"tokens count for dollars": {provider.OpenCode, `echo '{"type":"step_finish","part":{"tokens":{"output":100000}}}'; sleep 600`, provider.OverCost, nil},
		"a client's own cap":       {provider.Claude, claudeSpent, provider.OverCost, nil},
		"signed out":               {provider.Claude, `echo '{"type":"result","is_error":true,"result":"Not logged in · Please run /login"}'; exit 1`, provider.NotNow, nil},
		"an option that it lacks":  {provider.Claude, "echo unknown option >&2; exit 1", provider.Unusable, nil},
		"it breaks off midway":     {provider.Claude, claudeTooLong, provider.Failed, nil},
		"it is killed":             {provider.Claude, "kill -9 $$", provider.Failed, nil},
		"Cursor is refused":        {provider.Cursor, cursorDenied, provider.Finished, []string{"shell curl x"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			outcome, err := provider.Build(t.Context(), provider.Spec{Agent: c.agent, Command: []string{"/bin/sh", "-c", c.script}}, provider.Assignment{
				Worktree: git.Repo{Top: dir}, Allowed: []string{"git commit"}, MaxCost: 1, Log: io.Discard, Started: func(proc.Process) {}, Progress: func(string, float64) {},
			})
			if err != nil || outcome.Ending != c.want || !slices.Equal(outcome.Denied, c.denied) {
				t.Errorf("got %+v, %v", outcome, err)
			}
			if left, _ := os.ReadDir(filepath.Join(dir, ".cursor")); len(left) > 0 {
				t.Errorf("it left %v", left)
			}
		})
	}
}
