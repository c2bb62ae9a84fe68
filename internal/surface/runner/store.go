package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"collab/internal/domain/attempts"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
	"collab/internal/runtime/ops"
)

// A store is the folder that a clone's runners share.
type store struct{ dir string }

func storeOf(c *ops.Client) store { return store{c.Service.Local.Path("run")} }

func (s store) ledgerPath() string { return filepath.Join(s.dir, "ledger.json") }

func (s store) ledger() attempts.Ledger {
	return disk.Load[attempts.Ledger](s.ledgerPath()) // Without the file, nothing was spent.
}

func (s store) changeLedger(change func(*attempts.Ledger)) error {
	return disk.Update(s.ledgerPath(), change)
}

// A jobEntry says which process runs a job, and which client that has started last.
type jobEntry struct {
	Runner proc.Process `json:"runner"`
	Client proc.Process `json:"client"`
}

func (s store) changeJobs(change func(map[string]jobEntry)) error {
	return disk.Update(filepath.Join(s.dir, "jobs.json"), func(jobs *map[string]jobEntry) {
		if *jobs == nil {
			*jobs = map[string]jobEntry{}
		}
		change(*jobs)
	})
}

// enlist takes the first names that no living runner has, so that a restart is the same agents
// again. It ends any client that was left running under them.
func (s store) enlist(count int) (names []string, err error) {
	var left []proc.Process
	err = s.changeJobs(func(jobs map[string]jobEntry) {
		for n := 1; len(names) < count; n++ {
			name := fmt.Sprint("run-", n)
			if entry := jobs[name]; !entry.Runner.Alive() {
				names, left = append(names, name), append(left, entry.Client)
				jobs[name] = jobEntry{Runner: proc.Self(), Client: entry.Client}
			}
		}
	})
	for _, client := range left {
		client.Stop(proc.Grace)
	}
	return names, err
}

// adoptOrphans takes the jobs of dead runners, and returns their clients.
func (s store) adoptOrphans() map[string]proc.Process {
	clients := map[string]proc.Process{}
	// If this cannot be stored, the clients must still end.
	_ = s.changeJobs(func(jobs map[string]jobEntry) {
		for name, entry := range jobs {
			if !entry.Runner.Alive() {
				clients[name], jobs[name] = entry.Client, jobEntry{Runner: proc.Self(), Client: entry.Client}
			}
		}
	})
	return clients
}

func (s store) noteClient(name string, client proc.Process) error {
	return s.changeJobs(func(jobs map[string]jobEntry) { jobs[name] = jobEntry{Runner: proc.Self(), Client: client} })
}

func (s store) discharge(names ...string) {
	// An entry that stays is swept later.
	_ = s.changeJobs(func(jobs map[string]jobEntry) {
		for _, name := range names {
			delete(jobs, name)
		}
	})
}

func (s store) logs() string { return filepath.Join(s.dir, "logs") }

// newLog makes the task's next log: T4.1.log, T4.2.log.
func (s store) newLog(task string) (*os.File, error) {
	if err := disk.Mkdir(s.logs()); err != nil {
		return nil, err
	}
	for n := 1; ; n++ {
		file, err := os.OpenFile(filepath.Join(s.logs(), fmt.Sprintf("%s.%d.log", task, n)), os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return file, disk.Failure(err)
		}
	}
}
