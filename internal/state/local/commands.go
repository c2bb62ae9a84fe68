package local

import (
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
)

// CommandKind is a shell command that a team may propose. Its value is the key of the local setting.
type CommandKind string

// The kinds.
const (
	Verify CommandKind = "verify"
	Setup  CommandKind = "setup"
)

// approvals has the exact text of each kind that a person last approved.
type approvals map[CommandKind]string

// Command returns the command in force: this clone's own, or else the one that the team proposes.
// It is empty if there is none. One that nobody here has approved is neither run nor skipped.
func (c Clone) Command(kind CommandKind, proposed string) (string, error) {
	if err := c.CheckSettings(); err != nil {
		return "", err
	}
	if own := c.Settings()[string(kind)]; own != "" || proposed == "" {
		return own, nil
	}
	approved, _ := disk.ReadJSON[approvals](c.Path("approved.json")) // Without the file, nothing is approved.
	if approved[kind] != proposed {
		return "", fault.New(fault.Untrusted, "The team's %s command has not been approved on this clone.", kind).WithHint("A person reads and approves it with `collab trust`.")
	}
	return proposed, nil
}
