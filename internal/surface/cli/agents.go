package cli

func agentCommands() []*command { return nil }
