package git

import (
	"context"
	"strings"

	"collab/internal/leaf/list"
)

// LogEntry is a commit of the user's code.
type LogEntry struct {
	ID      string
	Tree    string
	Parents []string
	Author  Person
	Message string
}

// Subject is the message's first line.
func (e LogEntry) Subject() string {
	subject, _, _ := strings.Cut(e.Message, "\n")
	return subject
}

// LogQuery selects the commits that Include reaches and Exclude does not.
type LogQuery struct {
	Include, Exclude []string
	// Mentioning keeps only commits whose message has one of these texts.
	Mentioning []string
	// Touching keeps only commits that change one of these paths.
	Touching []string
}

// Log lists commits, newest first. Excluded commits that this clone lacks are ignored.
func (r Repo) Log(ctx context.Context, query LogQuery) ([]LogEntry, error) {
	const fields = 6
	command := r.Command("--literal-pathspecs", "rev-list", "--no-commit-header", "--encoding=UTF-8", "--fixed-strings",
		"--format=%H%x00%T%x00%P%x00%aN%x00%aE%x00%B%x00")
	for _, mention := range query.Mentioning {
		command.Args = append(command.Args, "--grep="+mention)
	}
	command.Args = append(append(command.Args, query.Include...), "--ignore-missing", "--stdin", "--")
	command.Args = append(command.Args, query.Touching...)
	out, err := command.Given(lines("^", query.Exclude)).Run(ctx)
	if err != nil {
		return nil, err
	}
	var entries []LogEntry
	for rest := strings.Split(out, "\x00"); len(rest) > fields; rest = rest[fields:] {
		entries = append(entries, LogEntry{
			ID: strings.TrimSpace(rest[0]), Tree: rest[1], Parents: strings.Fields(rest[2]),
			Author: Person{Name: rest[3], Email: rest[4]}, Message: strings.TrimSpace(rest[5]),
		})
	}
	return entries, nil
}

// lines is revisions for git to read, each after a prefix.
func lines(prefix string, revisions []string) string {
	return strings.Join(list.Map(revisions, func(revision string) string { return prefix + revision + "\n" }), "")
}

// Reflog lists the commits that a ref has pointed at in this clone.
func (r Repo) Reflog(ctx context.Context, ref string) ([]string, error) {
	out, err := r.Run(ctx, "rev-list", "--walk-reflogs", ref, "--")
	return strings.Fields(out), err
}

// HasWhole reports whether the commits are here with all that they reach. A commit alone proves
// nothing: a fetch that is running, or was killed, writes it before its files.
func (r Repo) HasWhole(ctx context.Context, commits []string) bool {
	return r.Command("rev-list", "--objects", "--quiet", "--missing=allow-promisor", "--stdin", "--not", "--all").Given(lines("", commits)).Do(ctx) == nil
}

// Shallow reports whether the clone lacks part of its history.
func (r Repo) Shallow(ctx context.Context) bool {
	out, _ := r.Run(ctx, "rev-parse", "--is-shallow-repository")
	return out == "true"
}
