package local

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"collab/gitstate/git"
	"collab/internal/domain/presence"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/list"
	"collab/internal/leaf/proc"
)

// ShellLiveness is how long a person at a shell counts as there after their last command.
const ShellLiveness = 4 * time.Hour

// Slot is a place in this clone from which one agent acts. The branch says which agent that is.
type Slot struct {
	Key  string `json:"key"`
	Name string `json:"name,omitempty"`
	Nth  int    `json:"nth,omitempty"`
	// Process is the model client that uses it. While it is set, it alone decides liveness.
	Process *proc.Process `json:"process,omitempty"`
	// Exited says that Process had ended when last looked for. A command in a sandbox cannot look,
	// and goes by what the hooks, which run outside it, have stored.
	Exited bool `json:"exited,omitempty"`
	// IdleUntil is when a client that has ended its turn with a task in hand stops counting as there.
	IdleUntil time.Time `json:"idle_until,omitzero"`
	ShellAt   time.Time `json:"shell_at,omitzero"`
	// Worktrees are those that `collab work` made from this slot.
	Worktrees []string `json:"worktrees,omitempty"`
	// Held is what the agent held after its last command, to notice a loss.
	Held []string `json:"held,omitempty"`
	// FirstTip is the commit from which the agent's news starts.
	FirstTip string `json:"first_tip,omitempty"`
	Left     bool   `json:"left,omitempty"`
}

func (s *Slot) occupied() bool { return s.Process != nil && !s.Exited }

// lookForClient brings Exited up to date. A client that took the slot from a sandbox has only its
// id so far, and gets its start time here.
func (s *Slot) lookForClient() {
	if s.Process == nil {
		return
	}
	found, running := proc.Find(s.Process.PID)
	if running && !s.Exited && s.Process.Started == "" {
		s.Process = &found
	}
	s.Exited = !running || found != *s.Process
}

func (s *Slot) live(now time.Time) bool {
	if s.Process != nil {
		return !s.Left && !s.Exited && (s.IdleUntil.IsZero() || now.Before(s.IdleUntil))
	}
	return !s.Left && now.Sub(s.ShellAt).Abs() < ShellLiveness
}

// Slots are all of a clone's.
type Slots []*Slot

// Find returns the slot with a key, or nil.
func (all Slots) Find(key string) *Slot {
	return list.Find(all, func(s *Slot) bool { return s.Key == key })
}

// Live lists the keys of the slots that a running client, or lately a person, uses.
func (all Slots) Live(now time.Time) (keys []string) {
	for _, slot := range all {
		if slot.live(now) {
			keys = append(keys, slot.Key)
		}
	}
	return keys
}

func (all *Slots) findOrAdd(key, name string, nth int) *Slot {
	if nth > 1 {
		key = fmt.Sprintf("%s#%d", key, nth)
	}
	if all.Find(key) == nil {
		*all = append(*all, &Slot{Key: key, Name: name, Nth: nth})
	}
	return all.Find(key)
}

// User is whoever needs a slot.
type User struct {
	// Agent is the value of COLLAB_AGENT, and PID the model client's process. Both may be absent.
	Agent string
	PID   int
	Repo  git.Repo
}

// choose finds a user's slot. A model client keeps its first slot wherever it goes in the clone,
// since its shell moves between worktrees while its hooks and MCP server stay put.
func (all *Slots) choose(user User, client *proc.Process) *Slot {
	if user.Agent != "" {
		return all.findOrAdd("env:"+user.Agent, user.Agent, 1)
	}
	own := list.Find(*all, func(s *Slot) bool {
		return client != nil && s.occupied() && s.Process.PID == client.PID && !strings.HasPrefix(s.Key, "env:")
	})
	if own != nil {
		return own
	}
	// A worktree's name outlasts a move of the clone.
	isHere := func(gitDir string) bool { return filepath.Base(gitDir) == user.Repo.Worktree() }
	if maker := list.Find(*all, func(s *Slot) bool { return slices.ContainsFunc(s.Worktrees, isHere) }); maker != nil {
		return maker
	}
	key, name := "main", ""
	if worktree := user.Repo.Worktree(); worktree != "" {
		key, name = "tree:"+worktree, presence.AgentName(worktree)
	}
	for nth := 1; ; nth++ {
		if candidate := all.findOrAdd(key, name, nth); client == nil || !candidate.occupied() {
			return candidate
		}
	}
}

func (c Clone) slotsPath() string { return c.Path("seats.json") }

// Slots reads the slots as they stand now.
func (c Clone) Slots() Slots { return c.checked(disk.Load[Slots](c.slotsPath())) }

func (c Clone) checked(stored Slots) Slots {
	all := list.Without(stored, nil)
	if !c.sandboxed {
		for _, slot := range all {
			slot.lookForClient()
		}
	}
	return all
}

// ChangeSlots stores a change, under a lock.
func (c Clone) ChangeSlots(change func(*Slots)) error {
	return disk.Update(c.slotsPath(), func(all *Slots) {
		*all = c.checked(*all)
		change(all)
	})
}

// ClientProcess is the running model client with this id. In a sandbox it is the id alone, on trust.
func (c Clone) ClientProcess(pid int) (proc.Process, bool) {
	if c.sandboxed {
		return proc.Process{PID: pid}, pid > 0
	}
	return proc.Find(pid)
}

func (c Clone) clientOf(user User) *proc.Process {
	if found, running := c.ClientProcess(user.PID); running {
		return &found
	}
	return nil
}

// PeekSlot finds a user's slot, and stores nothing.
func (c Clone) PeekSlot(user User) Slot {
	all := c.Slots()
	return *all.choose(user, c.clientOf(user))
}

// TakeSlot finds a user's slot, and notes that someone is in it.
func (c Clone) TakeSlot(user User, now time.Time) Slot {
	var taken *Slot
	client := c.clientOf(user)
	// A full disk must not stop anyone from reading.
	_ = c.ChangeSlots(func(all *Slots) {
		taken = all.choose(user, client)
		if !taken.occupied() {
			// Coarse, so that most commands leave the file alone.
			taken.ShellAt, taken.Process, taken.Exited = now.UTC().Truncate(time.Minute), client, false
			taken.IdleUntil = time.Time{}
		}
	})
	if taken == nil {
		return c.PeekSlot(user)
	}
	return *taken
}

// StopClient notes that a client is idle: if it holds a task, it is no longer there after until.
// A zero time says that it is at work again.
func (c Clone) StopClient(pid int, until time.Time) error {
	return c.ChangeSlots(func(all *Slots) {
		for _, slot := range *all {
			if slot.occupied() && slot.Process.PID == pid && (until.IsZero() || slot.IdleUntil.IsZero() && len(slot.Held) > 0) {
				slot.IdleUntil = until.UTC()
			}
		}
	})
}

// BindWorktree makes whoever works in a linked worktree, named by its git directory, a slot's agent.
func (c Clone) BindWorktree(key, gitDir string) error {
	return c.ChangeSlots(func(all *Slots) {
		for _, slot := range *all {
			slot.Worktrees = slices.DeleteFunc(slot.Worktrees, func(bound string) bool { return filepath.Base(bound) == filepath.Base(gitDir) })
			if slot.Key == key {
				slot.Worktrees = append(slot.Worktrees, gitDir)
			}
		}
	})
}
