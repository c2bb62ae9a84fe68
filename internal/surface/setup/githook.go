package setup

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
)

const (
	hookMark = "# added by collab setup git-hook"
	// Only the team's "no" stops a commit: not a missing program, session or network.
	checkLine = `if command -v collab >/dev/null 2>&1; then collab check --staged --quiet || [ $? -ne 3 ] || exit 1; fi ` + hookMark + "\n"
	shebang   = "#!/bin/sh\n"
	// A hook that is not a shell script cannot take a line, so it moves aside and is called.
	asideSuffix = ".before-collab"
	chainLine   = `exec "$0` + asideSuffix + `" "$@"` + "\n"
)

func (p *plan) gitHook(ctx context.Context) {
	hook, husky, err := preCommitFile(ctx, p.Dir)
	if err != nil {
		p.fail(err)
		return
	}
	if !p.Undo {
		p.afterwards("A commit is now refused if it touches paths that a teammate holds. To commit anyway: git commit --no-verify")
	}
	info, absent := os.Stat(hook)
	script, _, err := read(hook)
	switch {
	case absent != nil && p.Undo:
	case absent != nil:
		p.changes = append(p.changes, Change{Path: hook, Action: Created, content: shebang + checkLine, mode: 0o755})
	case fault.Is(err, fault.LocalDisk):
		p.fail(err)
	case p.Undo && script == shebang+checkLine+chainLine:
		p.changes = append(p.changes, Change{Path: hook, Action: Moved, From: hook + asideSuffix})
	case strings.Contains(script, hookMark) != p.Undo:
	case p.Undo:
		p.edit(hook, func(script string) (string, error) { return withoutCheck(script), nil })
	case !husky && info.Mode()&0o100 == 0 && runtime.GOOS != "windows":
		p.fail(fault.New(fault.Invalid, "%s is not executable, so git ignores it. Nothing was changed.", hook).
			WithHint("Make it executable if you want it to run, or else rename it. Then run this again."))
	case err == nil && (husky || isShell(script)):
		p.edit(hook, func(script string) (string, error) { return withCheck(script), nil })
	default:
		p.chain(hook)
	}
}

func (p *plan) chain(hook string) {
	aside := hook + asideSuffix
	if disk.Exists(aside) {
		p.fail(fault.New(fault.Invalid, "%s is in the way. Nothing was changed.", aside).WithHint("Delete it if %s has replaced it, then run this again.", hook))
	}
	p.changes = append(p.changes,
		Change{Path: aside, Action: Moved, From: hook},
		Change{Path: hook, Action: Created, content: shebang + checkLine + chainLine, mode: 0o755})
	p.note("Your hook is not a shell script. It still runs, after the check, as %s.", filepath.Base(aside))
}

// preCommitFile is the script that runs before a commit. Husky regenerates the folder that it
// points git at, and keeps the user's scripts one level up.
func preCommitFile(ctx context.Context, dir string) (file string, husky bool, err error) {
	repo, err := git.Discover(ctx, dir)
	if err != nil {
		return "", false, err
	}
	hooks, err := repo.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	if err != nil {
		return "", false, err
	}
	if filepath.Base(hooks) == "_" && (disk.Exists(filepath.Join(hooks, "h")) || filepath.Base(filepath.Dir(hooks)) == ".husky") {
		hooks, husky = filepath.Dir(hooks), true
	}
	return filepath.Join(hooks, "pre-commit"), husky, nil
}

func isShell(script string) bool {
	first, _, _ := strings.Cut(script, "\n")
	interpreter, named := strings.CutPrefix(first, "#!")
	return !named || slices.ContainsFunc(strings.Fields(interpreter), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "ash", "ksh", "zsh"}, path.Base(word))
	})
}

// withCheck puts the check first, because a script may end in exit or exec.
func withCheck(script string) string {
	if !strings.HasPrefix(script, "#!") {
		return checkLine + script
	}
	first, rest, _ := strings.Cut(script, "\n")
	return first + "\n" + checkLine + rest
}

func withoutCheck(script string) string {
	if script == shebang+checkLine {
		return ""
	}
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(script)), func(line string) bool { return strings.Contains(line, hookMark) })
	return strings.Join(lines, "")
}
