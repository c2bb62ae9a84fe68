package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"collab/gitstate"
	"collab/internal/surface/cli"
	"collab/internal/testkit/testhost"
)

func TestMain(m *testing.M) {
	testhost.KeepFilesInMemory()
	// Some scripts only wait for a timer, which would leave a core idle. -parallel still overrides this.
	_ = flag.Set("test.parallel", strconv.Itoa(runtime.GOMAXPROCS(0)+1))
	testscript.Main(m, map[string]func(){"collab": func() { os.Exit(cli.Main(shiftedClock)) }})
}

// shiftedClock is the real clock plus the shifts in the machine's clock file, which scripts change.
func shiftedClock() gitstate.Moment {
	var wall, uptime time.Duration
	shifts, _ := os.ReadFile(filepath.Join(os.Getenv("HOME"), clockFile))
	_, _ = fmt.Sscan(string(shifts), &wall, &uptime)
	now := gitstate.SystemClock()
	return gitstate.Moment{Wall: now.Wall.Add(wall), Uptime: now.Uptime + uptime}
}

// TestScenarios runs every script twice: the two ways must not differ.
func TestScenarios(t *testing.T) {
	for _, mode := range []string{"direct", "daemon"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			daemon := mode == "daemon"
			testscript.Run(t, testscript.Params{
				Dir:   filepath.Join("..", "..", "testdata", "script"),
				Cmds:  scriptCommands(),
				Setup: func(env *testscript.Env) error { return setUpWorld(env, daemon) },
				Condition: func(condition string) (bool, error) {
					if condition != "daemon" {
						return false, fmt.Errorf("unknown condition %q", condition)
					}
					return daemon, nil
				},
			})
		})
	}
}
