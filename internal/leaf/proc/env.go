package proc

import (
	"slices"
	"strings"

	"collab/internal/leaf/list"
)

// EnvWithout returns an environment less the variables with these names.
func EnvWithout(env []string, names ...string) []string {
	return list.Keep(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(names, name)
	})
}
