package setup

import (
	"context"
	"path/filepath"
	"strings"

	"collab/gitstate/git"
	"collab/internal/adapter/codebase"
)

// RemoveGuard undoes `setup git-hook` where the hook is this clone's alone. One that is committed,
// or that lies outside the clone, serves others too.
func RemoveGuard(ctx context.Context, repo git.Repo) ([]codebase.Remnant, error) {
	hook, _, err := preCommitFile(ctx, repo.Dir())
	if script, _, _ := read(hook); err != nil || !strings.Contains(script, hookMark) {
		return nil, err
	}
	name, _ := filepath.Rel(repo.Dir(), hook)
	committed, _ := repo.Run(ctx, "cat-file", "blob", "HEAD:"+filepath.ToSlash(name)) // It fails for a file that no commit has.
	if strings.Contains(committed, hookMark) || !filepath.IsLocal(name) && !strings.HasPrefix(hook, repo.Common+string(filepath.Separator)) {
		return []codebase.Remnant{{Path: hook, Reason: "other clones run it too; `collab setup git-hook --undo` takes collab's line out"}}, nil
	}
	_, err = Run(ctx, Request{Target: "git-hook", Dir: repo.Dir(), Undo: true})
	return []codebase.Remnant{{Path: hook, Line: true}}, err
}
