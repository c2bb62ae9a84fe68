package git

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// ConfigAndFiles is Config, and every file whose change can change it, also those that are empty or
// do not exist yet.
func (r Repo) ConfigAndFiles(ctx context.Context) (config Config, files []string, err error) {
	home := cmp.Or(os.Getenv("HOME"), os.Getenv("USERPROFILE"))
	files = []string{
		filepath.Join(r.Common, "config"), filepath.Join(r.GitDir, "config.worktree"),
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
		cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
	}
	prefix := ""
	if program, err := exec.LookPath("git"); err == nil {
		prefix = filepath.Dir(filepath.Dir(program))
		files = append(files, filepath.Join(prefix, "etc", "gitconfig"))
	}
	out, err := r.Run(ctx, "config", "-z", "--list", "--show-origin")
	for entry := range slices.Chunk(strings.Split(out, "\x00"), 2) {
		origin, inFile := strings.CutPrefix(entry[0], "file:")
		if inFile {
			files = append(files, origin)
		}
		for _, setting := range parseConfig(entry[len(entry)-1]) {
			config = append(config, setting)
			if key := setting.Key; key == "include.path" || strings.HasPrefix(key, "includeif.") && strings.HasSuffix(key, ".path") {
				files = append(files, includedFile(setting.Value, origin, home, prefix))
			}
			if strings.HasPrefix(setting.Key, "includeif.onbranch:") {
				files = append(files, filepath.Join(r.GitDir, "HEAD"), filepath.Join(r.GitDir, "reftable", "tables.list"))
			}
		}
	}
	for i, file := range files {
		if !filepath.IsAbs(file) {
			files[i] = filepath.Join(r.Dir(), file)
		}
	}
	return config, list.Union(files), err
}

// includedFile is where git looks for a path that the file origin includes.
func includedFile(path, origin, home, prefix string) string {
	first, rest, _ := strings.Cut(path, "/")
	switch {
	case first == "~":
		return filepath.Join(home, rest)
	case first == "%(prefix)":
		return filepath.Join(prefix, rest)
	case strings.HasPrefix(first, "~"):
		if owner, err := user.Lookup(first[1:]); err == nil {
			return filepath.Join(owner.HomeDir, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(origin), path)
}

// AddressEnv is the part of this process's environment that can change where a remote leads.
func AddressEnv() (env []string) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"} {
		env = append(env, os.Getenv(name))
	}
	matters := func(keys string) bool { return text.Mentions(keys, "url", "include") }
	if parameters := os.Getenv("GIT_CONFIG_PARAMETERS"); matters(parameters) {
		env = append(env, parameters)
	}
	var settings []string
	for _, entry := range os.Environ() {
		name, key, _ := strings.Cut(entry, "=")
		if number, isKey := strings.CutPrefix(name, "GIT_CONFIG_KEY_"); isKey && matters(key) {
			settings = append(settings, key+"="+os.Getenv("GIT_CONFIG_VALUE_"+number))
		}
	}
	slices.Sort(settings)
	return append(env, settings...)
}
