package local

import (
	"maps"
	"os"
	"path/filepath"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// CommandKind is a shell command that a team may propose. Its value is the key of the local setting.
type CommandKind string

// The kinds.
const (
	Verify CommandKind = "verify"
	Setup  CommandKind = "setup"
)

// Choice is the command of one kind that applies on a clone. Without one, Command is empty.
type Choice struct {
	Kind    CommandKind `json:"kind"`
	Command string      `json:"command"`
	// Team says that it is the team's proposal, and not the clone's own setting.
	Team     bool `json:"team"`
	Approved bool `json:"approved"`
}

// approvals has digests of the commands that a clone may run. It is kept outside the clone, since
// an agent in a sandbox can write to the clone, and these commands run outside the sandbox.
type approvals struct {
	// Own are the local settings, as `collab config` stored them.
	Own  map[CommandKind]string `json:"own"`
	Team map[CommandKind]string `json:"team"`
}

// Command returns the command in force: this clone's own, or else the one that the team proposes.
// It is empty if there is none. One that nobody here has approved is neither run nor skipped.
func (c Clone) Command(kind CommandKind, proposed string) (string, error) {
	choice, err := c.Choose(kind, proposed)
	if err != nil || choice.Approved {
		return choice.Command, err
	}
	refusal := fault.New(fault.Untrusted, "The team's %s command is new or has changed, and has not been approved on this clone.", kind)
	if !choice.Team {
		refusal = fault.New(fault.Untrusted, "This clone's %s command was written straight into %s, and has not been approved.", kind, c.settingsPath())
	}
	return "", refusal.WithHint("A person can read and approve it, in a terminal of their own: `collab trust`.")
}

// Choose says which command applies, and whether it may run.
func (c Clone) Choose(kind CommandKind, proposed string) (Choice, error) {
	if err := c.CheckSettings(); err != nil {
		return Choice{}, err
	}
	own := c.Settings()[string(kind)]
	if own == "" && proposed == "" {
		return Choice{Kind: kind, Approved: true}, nil
	}
	approved := c.approvals()
	if own != "" {
		return Choice{Kind: kind, Command: own, Approved: approved.Own[kind] == ownDigest(own)}, nil
	}
	return Choice{Kind: kind, Command: proposed, Team: true, Approved: approved.Team[kind] == c.teamDigest(proposed)}, nil
}

// Approve lets a command run on this clone, in place of the last one of its kind.
func (c Clone) Approve(choice Choice) error {
	if c.sandboxed {
		return fault.New(fault.Untrusted, "The %s command runs outside the sandbox, so it cannot be chosen inside it.", choice.Kind).WithHint("A person can run this in a terminal of their own.")
	}
	return c.changeApprovals(func(approved approvals) {
		if choice.Team {
			approved.Team[choice.Kind] = c.teamDigest(choice.Command)
		} else {
			approved.Own[choice.Kind] = ownDigest(choice.Command)
		}
	})
}

// PinCommands starts the record of a clone that has none, from its settings as they are. From then
// on, a command that is written straight into them needs approval.
func (c Clone) PinCommands() {
	if !c.sandboxed && !c.pinned() {
		_ = c.changeApprovals(func(approvals) {}) // Where no record can be kept, the settings count as they are.
	}
}

// approveOwn vouches for a local setting. It needs no record where there is none and can be none.
func (c Clone) approveOwn(kind CommandKind, command string) error {
	if err := c.Approve(Choice{Kind: kind, Command: command}); err != nil && (c.sandboxed || c.pinned()) {
		return err
	}
	return nil
}

func ownDigest(command string) string { return text.Digest(command, 32) }

// teamDigest includes the clone's id, so that a new clone in the same folder starts with no approval.
func (c Clone) teamDigest(command string) string {
	id := ""
	if participant, _ := c.Markers.Participant(); participant != nil {
		id = participant.Clone
	}
	return text.Digest(id+"\n"+command, 32)
}

func (c Clone) approvalsPath() string {
	home, err := os.UserHomeDir()
	if err != nil || os.Getenv("COLLAB_HOME") != "" {
		return c.Path("approved.json")
	}
	// Not by XDG_CONFIG_HOME, which some clients keep from their MCP servers.
	return filepath.Join(home, ".config", "collab", "approved", text.Digest(c.repo.Common, 16)+".json")
}

func (c Clone) pinned() bool { return disk.Exists(c.approvalsPath()) }

func (c Clone) approvals() approvals {
	approved := approvals{Own: map[CommandKind]string{}, Team: map[CommandKind]string{}}
	if !c.pinned() {
		for _, kind := range []CommandKind{Verify, Setup} {
			approved.Own[kind] = ownDigest(c.Settings()[string(kind)])
		}
		return approved
	}
	stored := disk.Load[approvals](c.approvalsPath()) // A damaged record approves nothing.
	maps.Copy(approved.Own, stored.Own)
	maps.Copy(approved.Team, stored.Team)
	return approved
}

func (c Clone) changeApprovals(change func(approvals)) error {
	return disk.Locked(c.approvalsPath()+".lock", func() error {
		approved := c.approvals()
		change(approved)
		return disk.WriteJSON(c.approvalsPath(), approved)
	})
}
