package cli

import "collab/internal/feature/membership"

// configCommand also takes `config get KEY` and `config set KEY VALUE`, which people who know git type.
func configCommand() *command {
	return &command{
		Op:  membership.Config.Spec(),
		run: func(in *invocation, request any) error { return in.do(membership.Config, request) },
		tidy: func(args []string) []string {
			if len(args) > 0 && (args[0] == "get" || args[0] == "set" || args[0] == "list") {
				return args[1:]
			}
			return args
		},
	}
}
