package git

import (
	"context"
	"slices"
	"strings"
)

// Setting is one line of git's configuration. Section and name are in lower case.
type Setting struct{ Key, Value string }

// Config is configuration in the order in which git reads it.
type Config []Setting

// Config returns everything in force in this worktree, conditional includes too.
func (r Repo) Config(ctx context.Context) (Config, error) {
	out, err := r.Run(ctx, "config", "-z", "--list")
	return parseConfig(out), err
}

// HTTPConfig returns the http settings that apply to one URL.
func (r Repo) HTTPConfig(ctx context.Context, url string) (Config, error) {
	out, err := r.lookUp(ctx, "config", "-z", "--get-urlmatch", "http", url)
	return parseConfig(out), err
}

// CommittedConfig reads a file in git's syntax from a tree. It is empty if there is no such file.
func (r Repo) CommittedConfig(ctx context.Context, tree, path string) Config {
	out, _ := r.Run(ctx, "config", "-z", "--blob", tree+":"+path, "--list")
	return parseConfig(out)
}

func parseConfig(out string) Config {
	var config Config
	for entry := range strings.SplitSeq(out, "\x00") {
		key, value, valued := strings.Cut(entry, "\n")
		if !valued {
			value = "true"
		}
		if key != "" {
			config = append(config, Setting{key, value})
		}
	}
	return config
}

// Lookup returns the value that wins, and whether there is one.
func (c Config) Lookup(key string) (string, bool) {
	for _, setting := range slices.Backward(c) {
		if setting.Key == key {
			return setting.Value, true
		}
	}
	return "", false
}

// Get returns the value that wins, or nothing.
func (c Config) Get(key string) string {
	value, _ := c.Lookup(key)
	return value
}

// IsFalse reports whether a value is one of git's ways to say no.
func IsFalse(value string) bool {
	return slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(value))
}
