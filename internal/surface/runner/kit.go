package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tidwall/sjson"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/text"
	"collab/plugin"
)

// A kit gives a client collab's tools and hooks, whether or not its user has run `collab setup`.
type kit struct {
	collab, plugin string
	// path is PATH, on which "collab" is this program.
	path string
}

// gitCommands are enough to commit, and to merge the base. None of them pushes or changes branch.
func gitCommands() []string {
	return []string{"git status", "git diff", "git log", "git show", "git add", "git rm", "git mv", "git restore", "git clean", "git commit", "git merge"}
}

func (s store) unpackKit() (k kit, err error) {
	if k.collab, err = os.Executable(); err != nil {
		return k, err
	}
	dir := filepath.Join(s.dir, "kit-"+text.Digest(k.collab, 4))
	k.plugin = filepath.Join(dir, "plugin")
	for _, name := range []string{".claude-plugin/plugin.json", ".mcp.json", "hooks/hooks.json"} {
		content, err := plugin.FileFor(runtime.GOOS, name)
		if err == nil && name == ".mcp.json" { // Otherwise the model must search for the tools first.
			content, err = sjson.Set(content, "mcpServers.collab.alwaysLoad", true)
		}
		if err == nil {
			err = disk.Cache(filepath.Join(k.plugin, filepath.FromSlash(name)), []byte(content))
		}
		if err != nil {
			return k, err
		}
	}
	// A folder with only a link leaves the rest of PATH in its order. Windows may refuse the link.
	folders := []string{dir, os.Getenv("PATH")}
	if err := os.Symlink(k.collab, filepath.Join(dir, "collab")); runtime.GOOS == "windows" || err != nil && !errors.Is(err, fs.ErrExist) {
		folders[0] = filepath.Dir(k.collab)
	}
	k.path = strings.Join(folders, string(os.PathListSeparator))
	return k, nil
}
