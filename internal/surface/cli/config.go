package cli

// dropConfigVerb lets `config` also take `get KEY` and `set KEY VALUE`, which people who know git type.
func dropConfigVerb(args []string) []string {
	if len(args) > 0 && (args[0] == "get" || args[0] == "set" || args[0] == "list") {
		return args[1:]
	}
	return args
}
