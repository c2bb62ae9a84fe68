package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
)

// Fill checks HEAD out in an unfinished worktree. It goes on from whatever a killed run left, and
// keeps what someone has written there since.
func (r Repo) Fill(ctx context.Context) error {
	// A git whose parent was killed goes on writing.
	writer := disk.Load[proc.Process](r.writerPath()) // Without the file, none was started.
	for writer.Alive() {
		if !proc.Sleep(ctx, orphanGrace/10) {
			return ctx.Err()
		}
	}
	// From here on, the lack of an index no longer tells that it is unfinished.
	if lock := filepath.Join(r.GitDir, "locked"); !disk.Exists(lock) {
		if err := disk.Write(lock, []byte(initializing+"\n")); err != nil {
			return err
		}
	}
	for _, lock := range []string{"index.lock", "HEAD.lock", "ORIG_HEAD.lock"} {
		if err := disk.Remove(filepath.Join(r.GitDir, lock)); err != nil {
			return err
		}
	}
	if err := r.shareKeys(); err != nil {
		return err
	}
	if present, err := os.ReadDir(r.Top); err == nil && len(present) == 1 {
		// It reads HEAD and moves no ref, so a kill leaves no lock that other worktrees share.
		return r.write(ctx, "", "read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD")
	}
	if err := r.write(ctx, "", "read-tree", "--reset", "--no-recurse-submodules", "HEAD"); err != nil {
		return err
	}
	if sparse, _ := r.lookUp(ctx, "config", "--type=bool", "core.sparseCheckout"); sparse == "true" {
		if err := r.write(ctx, "", "sparse-checkout", "reapply"); err != nil {
			return err
		}
	}
	if err := r.write(ctx, "", "update-index", "-q", "--refresh"); err != nil {
		return err
	}
	differing, err := r.Command("diff-files", "-z", "--name-only", "--ignore-submodules=dirty").names(ctx)
	if err != nil {
		return err
	}
	var unwritten strings.Builder
	for _, name := range differing {
		if r.cutShort(ctx, name) {
			unwritten.WriteString(name + "\x00")
		}
	}
	return r.write(ctx, unwritten.String(), "checkout-index", "--force", "-u", "-z", "--stdin")
}

// cutShort reports whether a file is missing, or ends where a write of HEAD's content was killed.
func (r Repo) cutShort(ctx context.Context, name string) bool {
	const page = 4096
	path := filepath.Join(r.Top, name)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size()%page != 0 {
		return os.IsNotExist(err)
	}
	part, unread := os.ReadFile(path)
	whole, err := r.Run(ctx, "cat-file", "--filters", "HEAD:"+name)
	return unread == nil && err == nil && strings.HasPrefix(whole, string(part))
}

func (r Repo) writerPath() string { return filepath.Join(r.GitDir, "collab-writer") }

// write runs a git that fills the worktree, and notes its process for Fill.
func (r Repo) write(ctx context.Context, input string, args ...string) error {
	command := Command{Dir: r.Top, Args: args, Stdin: strings.NewReader(input), Foreign: true}
	command.Started = func(writer proc.Process) {
		_ = disk.CacheJSON(r.writerPath(), writer) // Only a run after a kill would miss it.
	}
	return command.Do(ctx)
}

// shareKeys gives a linked worktree the clone's git-crypt keys, which git-crypt looks for in each
// worktree's own git directory.
func (r Repo) shareKeys() error {
	const keys = "git-crypt"
	shared, own := filepath.Join(r.Common, keys), filepath.Join(r.GitDir, keys)
	if !disk.Exists(shared) || disk.Exists(own) || os.Symlink(filepath.Join("..", "..", keys), own) == nil {
		return nil
	}
	return disk.Failure(os.CopyFS(own, os.DirFS(shared))) // Most users of Windows cannot make links.
}

// Submodules lists the paths of a worktree's submodules.
func (r Repo) Submodules(ctx context.Context) (paths []string, err error) {
	if !disk.Exists(filepath.Join(r.Top, ".gitmodules")) {
		return nil, nil
	}
	entries, err := r.Command("ls-files", "-z", "--stage").names(ctx)
	for _, entry := range entries {
		_, path, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, submoduleMode) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// UpdateSubmodules checks out the submodules that the clone has turned on, or else all of them, and
// theirs. It leaves the clone's configuration alone. With force, changes to their files are lost.
func (r Repo) UpdateSubmodules(ctx context.Context, all, force bool) error {
	update := []string{"submodule", "--quiet", "update"}
	if force {
		update = append(update, "--force")
	}
	outer := update
	if all {
		outer = append([]string{"-c", "submodule.active=."}, update...)
	}
	if err := r.write(ctx, "", outer...); err != nil {
		return err
	}
	return r.write(ctx, "", "submodule", "--quiet", "foreach", "git "+strings.Join(update, " ")+" --init --recursive")
}

// Files lists the paths in a commit or tree.
func (r Repo) Files(ctx context.Context, tree string) ([]string, error) {
	return r.Command("ls-tree", "-r", "-z", "--name-only", "--full-tree", tree).names(ctx)
}

// Ignored lists the worktree's ignored files below some paths. A folder that is ignored as a whole
// is one entry, with a final slash.
func (r Repo) Ignored(ctx context.Context, below ...string) ([]string, error) {
	return r.Command(append([]string{"--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--no-empty-directory", "--"}, below...)...).names(ctx)
}

// Matching lists the untracked files that a file in the syntax of .gitignore names.
func (r Repo) Matching(ctx context.Context, patterns string) ([]string, error) {
	return r.Command("ls-files", "-z", "--others", "--ignored", "--exclude-from="+patterns).names(ctx)
}

// WouldIgnore returns those of the names that git ignores here, whether or not they exist.
func (r Repo) WouldIgnore(ctx context.Context, names []string) ([]string, error) {
	ignored, err := r.Command("check-ignore", "-z", "--stdin").Given(strings.Join(names, "\x00")).names(ctx)
	if ExitCode(err) == 1 {
		return nil, nil
	}
	return ignored, err
}
