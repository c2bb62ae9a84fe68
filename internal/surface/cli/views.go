package cli

func viewCommands() []*command { return nil }
