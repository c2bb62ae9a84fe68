package ops

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"collab/internal/domain/presence"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
)

// shellLiveness is how long a person at a shell counts as there after their last command.
const shellLiveness = 4 * time.Hour

// seat is a place in this clone from which one agent acts. The branch says which agent that is.
type seat struct {
	Key  string `json:"key"`
	Name string `json:"name,omitempty"`
	Nth  int    `json:"nth,omitempty"`
	// Process is the model client that sits here. While it is set, it alone decides liveness.
	Process *proc.Process `json:"process,omitempty"`
	// Exited says that Process had ended when last looked for. A command in a sandbox cannot look,
	// and goes by what the hooks, which run outside it, have stored.
	Exited  bool      `json:"exited,omitempty"`
	ShellAt time.Time `json:"shell_at,omitzero"`
	// Worktrees are those that `collab work` made from this seat.
	Worktrees []string `json:"worktrees,omitempty"`
	// Held is what the agent held after its last command, to notice a loss.
	Held []string `json:"held,omitempty"`
	// FirstTip is the commit from which the agent's news starts.
	FirstTip string `json:"first_tip,omitempty"`
	Left     bool   `json:"left,omitempty"`
}

type seats []*seat

func (s *seat) occupied() bool { return s.Process != nil && !s.Exited }

// lookForClient brings Exited up to date. A client that sat down from a sandbox has only its id
// so far, and gets its start time here.
func (s *seat) lookForClient() {
	if s.Process == nil {
		return
	}
	found, running := proc.Find(s.Process.PID)
	if running && !s.Exited && s.Process.Started == "" {
		s.Process = &found
	}
	s.Exited = !running || found != *s.Process
}

func (s *seat) live(now time.Time) bool {
	if s.Process != nil {
		return !s.Left && !s.Exited
	}
	return !s.Left && now.Sub(s.ShellAt).Abs() < shellLiveness
}

func (all seats) find(matches func(*seat) bool) *seat {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}

func (all *seats) at(key, name string, nth int) *seat {
	if nth > 1 {
		key = fmt.Sprintf("%s#%d", key, nth)
	}
	found := all.find(func(s *seat) bool { return s.Key == key })
	if found == nil {
		found = &seat{Key: key, Name: name, Nth: nth}
		*all = append(*all, found)
	}
	return found
}

// choose finds a caller's seat. A model client keeps its first seat wherever it goes in the clone,
// since its shell moves between worktrees while its hooks and MCP server stay put.
func (all *seats) choose(caller Caller, process *proc.Process) (*seat, error) {
	if caller.Agent != "" {
		name, err := presence.ParseName("the value of COLLAB_AGENT", caller.Agent)
		if err != nil {
			return nil, err
		}
		return all.at("env:"+name, name, 1), nil
	}
	if own := all.find(func(s *seat) bool {
		return process != nil && s.occupied() && s.Process.PID == process.PID && !strings.HasPrefix(s.Key, "env:")
	}); own != nil {
		return own, nil
	}
	if maker := all.find(func(s *seat) bool { return slices.Contains(s.Worktrees, caller.Repo.GitDir) }); maker != nil {
		return maker, nil
	}
	key, name := "main", ""
	if worktree := caller.Repo.Worktree(); worktree != "" {
		key, name = "tree:"+worktree, presence.AgentName(worktree)
	}
	for nth := 1; ; nth++ {
		if candidate := all.at(key, name, nth); process == nil || !candidate.occupied() {
			return candidate, nil
		}
	}
}

func (s *Service) seatsPath() string { return filepath.Join(s.Dir, "seats.json") }

func (s *Service) seats() seats {
	all, _ := disk.ReadJSON[seats](s.seatsPath()) // Without the file, nobody is seated.
	return s.checked(all)
}

// checked is the stored seats as they stand now.
func (s *Service) checked(all seats) seats {
	all = slices.DeleteFunc(all, func(entry *seat) bool { return entry == nil })
	if !s.Sandboxed {
		for _, entry := range all {
			entry.lookForClient()
		}
	}
	return all
}

// ClientProcess is the running model client with this id. In a sandbox it is the id alone, on trust.
func (s *Service) ClientProcess(pid int) (proc.Process, bool) {
	if s.Sandboxed {
		return proc.Process{PID: pid}, pid > 0
	}
	return proc.Find(pid)
}

func (s *Service) changeSeats(change func(*seats) error) error {
	return disk.Update(s.seatsPath(), func(all *seats) error {
		*all = s.checked(*all)
		return change(all)
	})
}

// sit finds the caller's seat, and notes that someone is in it.
func (s *Service) sit(caller Caller) (seat, error) {
	var process *proc.Process
	if found, running := s.ClientProcess(caller.PID); running {
		process = &found
	}
	var chosen *seat
	var refused error
	take := func(all *seats) error {
		if chosen, refused = all.choose(caller, process); refused != nil || caller.Background || chosen.occupied() {
			return refused
		}
		// Coarse, so that most commands leave the file alone.
		chosen.ShellAt = s.Clock().Wall.UTC().Truncate(time.Minute)
		chosen.Process, chosen.Exited = process, false
		return nil
	}
	// A full disk must not stop anyone from reading, so only a refusal counts.
	if caller.Background || s.changeSeats(take) != nil && chosen == nil && refused == nil {
		all := s.seats()
		_ = take(&all)
	}
	if refused != nil {
		return seat{}, refused
	}
	return *chosen, nil
}

// changeSeat updates the caller's own seat.
func (c *Call) changeSeat(change func(*seat)) error {
	return c.Service.changeSeats(func(all *seats) error {
		if own := all.find(func(s *seat) bool { return s.Key == c.seat.Key }); own != nil {
			change(own)
			c.seat = *own
		}
		return nil
	})
}

// BindWorktree makes whoever works in a linked worktree, named by its git directory, the calling agent.
func (c *Call) BindWorktree(gitDir string) error {
	return c.Service.changeSeats(func(all *seats) error {
		for _, s := range *all {
			if s.Worktrees = slices.DeleteFunc(s.Worktrees, func(dir string) bool { return dir == gitDir }); s.Key == c.seat.Key {
				s.Worktrees = append(s.Worktrees, gitDir)
			}
		}
		return nil
	})
}
