package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/text"
	"collab/internal/surface/runner"
)

// build has three scripted agents finish the project, and returns how many commits they landed.
func (s *stage) build() int {
	s.show("ana", "task", "add", "Launch page", "--after", "T2,T3")
	s.show("ana", "config", "verify", "git diff --check main")
	s.quietly("ana", "config", "verify_jobs", "3")
	agent, _ := json.Marshal([]string{s.program, "demo", "agent"}) // Strings always encode.
	said := s.quietly("ana", "run", "--agent", "command", "--command", string(agent), "--jobs", "3")
	var told []string
	for line := range strings.Lines(said) {
		if strings.Contains(line, " Took ") || strings.Contains(line, " goes back ") || strings.Contains(line, " Landed T") || strings.HasPrefix(line, "Nothing is left") {
			told = append(told, text.Line(line, 130))
		}
	}
	s.print("ana$ collab run --agent command --command SCRIPT --jobs 3    # for a model: --agent claude", strings.Join(told, "\n"))
	landed := s.git("app.git", "log", "--min-parents=1", "--format=%s", "main")
	s.print("$ git log --format=%s main", landed)
	return len(strings.Split(strings.TrimSpace(landed), "\n"))
}

// Agent is the scripted agent: it reads a brief, and commits a page that links to those of the
// tasks before its own. Its first map has a blemish for verify to find.
func Agent(ctx context.Context, in io.Reader) error {
	var brief runner.Brief
	if err := json.NewDecoder(in).Decode(&brief); err != nil {
		return err
	}
	file := func(title string) string { return text.Slug(title, 40) + ".html" }
	page := fmt.Appendf(nil, "<h1>%s</h1>", brief.Task.Title)
	if brief.Task.ID == "T2" && brief.Cause == nil {
		page = append(page, ' ')
	}
	for _, other := range brief.Around {
		if other.Relation == "before" && disk.Exists(filepath.Join(brief.Worktree, file(other.Title))) {
			page = fmt.Appendf(page, "\n<a href=%q>%s</a>", file(other.Title), other.Title)
		}
	}
	if err := os.WriteFile(filepath.Join(brief.Worktree, file(brief.Task.Title)), append(page, '\n'), 0o600); err != nil {
		return err
	}
	for _, args := range [][]string{{"add", "."}, {"commit", "--quiet", "--message=Add the " + strings.ToLower(brief.Task.Title)}} {
		if _, err := (git.Command{Dir: brief.Worktree, Args: args, Foreign: true}).Run(ctx); err != nil {
			return err
		}
	}
	return nil
}
