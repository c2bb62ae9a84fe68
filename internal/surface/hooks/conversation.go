package hooks

import (
	"slices"

	"collab/internal/domain/presence"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
	"collab/internal/runtime/ops"
)

// A conversation is what one running client's hooks, monitor and shell tell each other. It is
// kept in the clone's private folder for as long as that process lives.
type conversation struct {
	Client proc.Process `json:"client"`
	// Idle says that the model's turn has ended.
	Idle bool `json:"idle,omitempty"`
	// Working says that /collaborate work is under way.
	Working bool `json:"working,omitempty"`
	// Pushes counts how often it was kept from stopping while it held the task PushedTo.
	PushedTo string `json:"pushed_to,omitempty"`
	Pushes   int    `json:"pushes,omitempty"`
	// Typed holds the arguments of a /collaborate that has not been carried out yet.
	Typed *string `json:"typed,omitempty"`
	// Heard is the number that the team's latest message had when the user was last there.
	Heard int `json:"heard,omitempty"`
	// Escalated are the questions that were left to an absent user, and that they have not answered here.
	Escalated []string `json:"escalated,omitempty"`
	// Redirected is the worktree that the model was last sent to, when it edited elsewhere.
	Redirected string `json:"redirected,omitempty"`
	// Wakes are the monitor's.
	Wakes presence.Wakes `json:"wakes,omitempty"`
}

func conversationsPath(c *ops.Client) string {
	return c.Service.Local.Path("conversations.json")
}

// indexOfCaller finds the caller's conversation. In a sandbox the client's id has to do. That is
// enough, as hooks begin each conversation from outside, and drop an earlier one with the same id.
func indexOfCaller(c *ops.Client, all []conversation) int {
	client, _ := c.Service.Local.ClientProcess(c.Caller.PID)
	return slices.IndexFunc(all, func(talk conversation) bool {
		return talk.Client == client || c.Service.Sandboxed && talk.Client.PID == client.PID
	})
}

// recall returns the caller's conversation.
func recall(c *ops.Client) conversation {
	all := disk.Load[[]conversation](conversationsPath(c)) // Without the file, nothing was said.
	if i := indexOfCaller(c, all); i >= 0 {
		return all[i]
	}
	return conversation{}
}

// remember changes the caller's conversation.
func remember(c *ops.Client, change func(*conversation)) error {
	return disk.Update(conversationsPath(c), func(all *[]conversation) {
		i := indexOfCaller(c, *all)
		if i < 0 {
			client, _ := c.Service.Local.ClientProcess(c.Caller.PID)
			*all = slices.DeleteFunc(*all, func(talk conversation) bool { return !talk.Client.Alive() })
			i, *all = len(*all), append(*all, conversation{Client: client})
		}
		change(&(*all)[i])
	})
}
