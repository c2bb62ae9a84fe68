//go:build unix

package runner

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"collab/internal/domain/attempts"
	"collab/internal/leaf/proc"
	"collab/internal/testkit/testhost"
)

var (
	chaosTasks = flag.Int("tasks", 6, "how many tasks TestChaos builds")
	chaosSeed  = flag.Uint64("seed", 1, "what TestChaos draws its graph and its faults from")
)

// chaosAgent needs the code of the tasks before its own. It tells the test when it begins, and goes
// on when it is let, so that faults fall among the work however fast the machine is.
const chaosAgent = `for need in $(grep -o 'needs \[[^]]*' | head -1 | cut -c8-); do test -e $need || exit 1; done
	touch "$GATE/$COLLAB_TASK.$$"; while test -e "$GATE/$COLLAB_TASK.$$"; do sleep 0.05; done
	echo built >$COLLAB_TASK && git add . && { git diff --cached --quiet || git commit -qm "Build $COLLAB_TASK"; }`

// A laptop has a runner that is started again whenever it is killed, as by a service manager.
type laptop struct {
	*testhost.Machine
	run *running
}

// TestChaos kills runners, agents and daemons and cuts the network while a graph is built. Nobody
// helps, and every task must land once. The seed fixes the graph and the order of the faults.
func TestChaos(t *testing.T) {
	t.Parallel()
	team, gate, random := testhost.NewTeam(t), testhost.TempDir(t), rand.New(rand.NewPCG(*chaosSeed, 0))
	laptops := []*laptop{{Machine: team.Machine("ana")}, {Machine: team.Machine("ben")}}
	for _, l := range laptops {
		l.Setenv("GATE", gate)
		l.Collab("start")
		l.Collab("config", "verify", "test -e README.md")
	}
	laptops[0].Collab("config", "lease", "20s")
	laptops[0].Stdin(randomGraph(random, *chaosTasks)).Collab("task", "import", "-")
	launch := func(l *laptop) { l.run = start(t, l.Machine, chaosAgent, "--jobs", "2") }
	for _, l := range laptops {
		launch(l)
	}

	kills, struck := map[string]int{}, map[string]int{}
	faults := map[string]func(l *laptop, task string, agent int){
		"runner": func(l *laptop, _ string, _ int) {
			_ = l.run.Process.Kill()
			<-l.run.ended
			launch(l)
		},
		"agent": func(_ *laptop, task string, agent int) {
			// A crash is the agent's own doing, so a third would rightly fail the task.
			if kills[task]++; kills[task] < attempts.MostFailures {
				_ = syscall.Kill(agent, syscall.SIGKILL)
			}
		},
		"daemon": func(l *laptop, _ string, _ int) {
			var daemon struct{ PID int }
			l.JSON(&daemon, "daemon", "status")
			if daemon.PID != 0 {
				_ = syscall.Kill(daemon.PID, syscall.SIGKILL)
			}
		},
		"network": func(l *laptop, _ string, _ int) {
			heal := team.Host.Partition(l.Name)
			team.Host.DropConnections()
			time.AfterFunc(time.Duration(200+random.IntN(2000))*time.Millisecond, heal)
		},
		"answer": func(*laptop, string, int) {
			team.Host.SetFault(testhost.Once(testhost.Push, testhost.Fault{LoseAnswer: true}))
		},
	}
	var deck []string
	for {
		var waiting []os.DirEntry
		until(t, "an agent has begun, or all runs have ended", func() bool {
			waiting, _ = os.ReadDir(gate)
			return len(waiting) > 0 || laptops[0].run.over() && laptops[1].run.over()
		})
		if len(waiting) == 0 {
			break
		}
		task, number, _ := strings.Cut(waiting[0].Name(), ".")
		agent, _ := strconv.Atoi(number)
		if _, alive := proc.Find(agent); alive && struck["all"] < *chaosTasks {
			if len(deck) == 0 {
				deck = []string{"runner", "agent", "daemon", "network", "answer"}
				random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
			}
			faults[deck[0]](laptops[random.IntN(len(laptops))], task, agent)
			struck[deck[0]]++
			struck["all"]++
			deck = deck[1:]
		}
		_ = os.Remove(filepath.Join(gate, waiting[0].Name()))
	}

	t.Logf("faults: %v", struck)
	for _, l := range laptops {
		l.run.result(t, 0)
	}
	var backlog struct{ Counts map[string]int }
	laptops[0].JSON(&backlog, "task", "list", "--fresh")
	trailers := "\n" + team.Git("log", "--format=%B", "main") + "\n"
	for n := 1; n <= *chaosTasks; n++ {
		if landings := strings.Count(trailers, fmt.Sprintf("\nCollab-Task: T%d\n", n)); landings != 1 || team.Git("show", fmt.Sprint("main:T", n)) != "built" {
			t.Errorf("T%d landed %d times", n, landings)
		}
	}
	if backlog.Counts["done"] != *chaosTasks || len(struck) != len(faults)+1 {
		t.Errorf("the backlog is %v, after the faults %v", backlog.Counts, struck)
	}
}

// randomGraph gives each task up to two of those before it to come after, and names them in its title.
func randomGraph(random *rand.Rand, size int) string {
	type task struct {
		ID    string   `json:"id"`
		Title string   `json:"title"`
		After []string `json:"after,omitempty"`
	}
	var graph []task
	for n := 1; n <= size; n++ {
		var after []string
		for _, before := range random.Perm(n - 1)[:min(n-1, random.IntN(3))] {
			after = append(after, fmt.Sprint("T", before+1))
		}
		graph = append(graph, task{fmt.Sprint("T", n), fmt.Sprintf("Part %d needs [%s]", n, strings.Join(after, " ")), after})
	}
	data, _ := json.Marshal(graph)
	return string(data)
}
