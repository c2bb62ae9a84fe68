// Package demo shows collab at work: it makes a temporary remote and clones, and runs this very
// program in them.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"collab/gitstate/git"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

const plan = `# Pizza tracker
- Order API
- Live map (after Order API)
- Landing page
`

// Result is how the race came out, and how many tasks the agents landed.
type Result struct {
	Winner string   `json:"winner"`
	Losers []string `json:"losers"`
	Landed int      `json:"landed"`
}

// stage is the temporary world. After the first failure, its methods do nothing.
type stage struct {
	ctx     context.Context
	out     io.Writer
	root    string
	program string
	env     []string
	err     error
}

// Run plays the demo, and removes all that it made.
func Run(ctx context.Context, out io.Writer) (Result, error) {
	program, err := os.Executable()
	if err != nil {
		return Result{}, err
	}
	root, err := os.MkdirTemp("", "collab-demo-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(root)
	s := &stage{ctx: ctx, out: out, root: root, program: program, env: []string{
		// None of the user's own settings, sessions or doorbells take part.
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "COLLAB_NO_DAEMON=1", "HOME=" + root, "USERPROFILE=" + root,
		"COLLAB_AGENT=", "COLLAB_HOME=", "COLLAB_NTFY=", "ABLY_KEY=", "CLAUDE_PID=",
	}}
	result := s.play()
	return result, s.err
}

func (s *stage) play() Result {
	people := []string{"ana", "ben", "cai"}
	s.git("", "init", "--quiet", "--bare", "--initial-branch=main", "app.git")
	for _, name := range people {
		s.git("", "clone", "--quiet", "app.git", name)
		s.git(name, "config", "user.name", name)
		s.git(name, "config", "user.email", name+"@example.com")
	}
	s.git("ana", "symbolic-ref", "HEAD", "refs/heads/main")
	s.git("ana", "commit", "--quiet", "--allow-empty", "--message=Start")
	s.git("ana", "push", "--quiet", "origin", "HEAD")
	s.err = errors.Join(s.err, os.WriteFile(filepath.Join(s.root, "ana", "plan.md"), []byte(plan), 0o600))

	s.say("Three people have cloned one repository. There is no server but that git remote.")
	s.show("ana", "start")
	s.show("ana", "task", "import", "plan.md")
	s.show("ben", "join")
	s.quietly("cai", "join")

	s.say("cai has joined too. Now all three go for the same task, in three processes at once.")
	result := s.race(people, "T1")
	if s.err != nil {
		return result
	}

	s.say("The remote accepted exactly one of them. The others move on, and talk.")
	asker := result.Losers[0]
	s.show(asker, "next")
	s.show(asker, "ask", result.Winner, "REST or GraphQL?")
	s.show(result.Winner, "inbox")
	s.show(result.Winner, "answer", "M1", "REST, see /orders")
	s.show(result.Winner, "done", "T1")
	s.show(result.Losers[1], "next")
	s.show("ana", "status")

	s.say("All of it is plain files on a branch, and the branch's history is the audit log.")
	s.print("$ git show collab-state:claims/T2.yaml", s.git("app.git", "show", "collab-state:claims/T2.yaml"))

	s.say("It is late, so they give their tasks back and leave the rest to agents. These follow a script, and land through the queue.")
	s.quietly(asker, "release", "T3")
	s.quietly(result.Losers[1], "release", "T2")
	result.Landed = s.build()
	s.say("That was a temporary remote, and it is gone now. In your own repository: collab start")
	return result
}

func (s *stage) race(people []string, task string) (result Result) {
	said, failures := make([]string, len(people)), make([]error, len(people))
	var racers sync.WaitGroup
	for i, name := range people {
		racers.Go(func() { said[i], failures[i] = s.collab(name, "claim", task) })
	}
	racers.Wait()
	for i, name := range people {
		const held = 3
		s.print(name+"$ collab claim "+task, said[i])
		if exited, ok := errors.AsType[*exec.ExitError](failures[i]); ok && exited.ExitCode() == held {
			result.Losers = append(result.Losers, name)
		} else if failures[i] == nil {
			result.Winner = name
		}
	}
	if s.err == nil && (result.Winner == "" || len(result.Losers) != len(people)-1) {
		s.err = fmt.Errorf("the race did not have exactly one winner: %q", said)
	}
	return result
}

func (s *stage) collab(name string, args ...string) (string, error) {
	if s.err != nil {
		return "", s.err
	}
	cmd := exec.CommandContext(s.ctx, s.program, args...)
	cmd.Dir, cmd.Env = filepath.Join(s.root, name), slices.Concat(git.WithoutRepository(os.Environ()), s.env)
	said, err := cmd.CombinedOutput()
	return string(said), err
}

func (s *stage) quietly(name string, args ...string) string {
	said, err := s.collab(name, args...)
	if s.err == nil && err != nil {
		s.err = fmt.Errorf("the demo's `collab %s` failed: %w: %s", args[0], err, said)
	}
	return said
}

func (s *stage) show(name string, args ...string) {
	s.print(name+"$ collab "+strings.Join(list.Map(args, text.ShellWord), " "), s.quietly(name, args...))
}

func (s *stage) git(dir string, args ...string) (said string) {
	if s.err == nil {
		said, s.err = git.Command{Dir: filepath.Join(s.root, dir), Args: args, Env: s.env, Foreign: true}.Run(s.ctx)
	}
	return said
}

func (s *stage) say(narration string) {
	if s.err == nil {
		_, s.err = fmt.Fprintf(s.out, "# %s\n\n", narration)
	}
}

func (s *stage) print(typed, said string) {
	if s.err == nil {
		indented := strings.ReplaceAll(strings.TrimRight(said, "\n"), "\n", "\n  ")
		_, s.err = fmt.Fprintf(s.out, "%s\n  %s\n\n", typed, strings.ReplaceAll(indented, "\n  \n", "\n\n"))
	}
}
