package codebase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"collab/gitstate/git"
	"collab/internal/domain/landings"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/text"
)

const (
	taskTrailer     = "Collab-Task:"
	landingTrailer  = "Collab-Landing:"
	sourceTrailer   = "Collab-Source:"
	coauthorTrailer = "Co-authored-by:"
	signOffTrailer  = "Signed-off-by:"
)

// trailerValues looks on every line, because hosts reflow and indent what they squash.
func trailerValues(message, trailer string) []string {
	var values []string
	for line := range strings.Lines(message) {
		if value, ok := cutTrailer(line, trailer); ok {
			values = append(values, value)
		}
	}
	return values
}

func cutTrailer(line, trailer string) (string, bool) {
	line = strings.TrimSpace(line)
	if len(line) < len(trailer) || !strings.EqualFold(line[:len(trailer)], trailer) {
		return "", false
	}
	return strings.TrimSpace(line[len(trailer):]), true
}

// withoutTrailers drops the lines that a squash writes anew at its end.
func withoutTrailers(message string, trailers ...string) string {
	var kept strings.Builder
	for line := range strings.Lines(message) {
		if !slices.ContainsFunc(trailers, func(trailer string) bool { _, is := cutTrailer(line, trailer); return is }) {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}

func prose(message string) string {
	return withoutTrailers(message, taskTrailer, landingTrailer, sourceTrailer, coauthorTrailer, signOffTrailer)
}

// Description is the part of a squash commit that does not depend on where it lands.
type Description struct {
	Task, Title string
	// Landing is unique to one run of land.
	Landing string
	// Message, if set, is used in place of the commits' own.
	Message string
	// AllowMarkers lets conflict markers through, for files that are meant to have them.
	AllowMarkers bool
	// Trial asks only for the merged result, to verify it: the commit is never pushed.
	Trial bool
}

// compose credits whoever wrote the most commits as the author, and the rest as co-authors. One
// commit keeps its message; several are listed under the task's title.
func (d Description) compose(delta Delta) (author git.Person, message string) {
	commits := slices.DeleteFunc(slices.Clone(delta.Commits), func(c git.LogEntry) bool { return len(c.Parents) > 1 })
	if len(commits) == 0 {
		commits = slices.Clone(delta.Commits)
	}
	slices.Reverse(commits)
	written := map[string]int{}
	for _, commit := range commits {
		email := strings.ToLower(commit.Author.Email)
		if written[email]++; author == (git.Person{}) || written[email] > written[strings.ToLower(author.Email)] {
			author = commit.Author
		}
	}

	var trailers []string
	credited := map[string]bool{coauthorTrailer + address(author.String()): true}
	credit := func(trailer string, people ...string) {
		for _, person := range people {
			if key := trailer + address(person); !credited[key] {
				credited[key], trailers = true, append(trailers, trailer+" "+person)
			}
		}
	}
	for _, commit := range append(slices.Clone(commits), git.LogEntry{Author: author, Message: d.Message}) {
		credit(coauthorTrailer, commit.Author.String())
		credit(coauthorTrailer, trailerValues(commit.Message, coauthorTrailer)...)
		credit(signOffTrailer, trailerValues(commit.Message, signOffTrailer)...)
	}
	body := cmp.Or(prose(text.Newlines(d.Message)), d.summary(commits), d.Task)
	if closing := landings.Closing(d.Task, body); closing != "" {
		body += "\n\n" + closing
	}
	return author, body + "\n\n" + strings.Join(append(trailers, d.trailers(delta)), "\n")
}

func address(person string) string {
	return strings.ToLower(person[strings.LastIndexByte(person, '<')+1:])
}

func (d Description) summary(commits []git.LogEntry) string {
	if len(commits) == 1 {
		return prose(commits[0].Message)
	}
	var summary strings.Builder
	summary.WriteString(prose(text.Line(d.Title, 200)))
	for i, commit := range commits {
		if summary.Len() > text.MaxText {
			fmt.Fprintf(&summary, "\n\n* and %s more", text.Count(len(commits)-i, "commit"))
			break
		}
		summary.WriteString("\n\n* " + prose(commit.Message))
	}
	return strings.TrimSpace(summary.String())
}

func (d Description) trailers(delta Delta) string {
	return fmt.Sprintf("%s %s\n%s %s\n%s %s\n", taskTrailer, d.Task, landingTrailer, d.Landing, sourceTrailer, delta.head)
}

// commitMsg lets the user's commit-msg hook check and change a message. The landing's own
// trailers are put back last, whatever the hook did to them.
func (c Code) commitMsg(ctx context.Context, hooks git.Hooks, message, trailers string) (string, error) {
	if !hooks.Has("commit-msg") {
		return message, nil
	}
	file, err := os.CreateTemp("", "collab-message-")
	if err != nil {
		return "", disk.Failure(err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(message)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", disk.Failure(err)
	}
	if err := hooks.Run(ctx, "commit-msg", "", c.Output, file.Name()); err != nil {
		return "", hookFault("commit-msg", err, "Give a message that it accepts: "+c.landAgain()+" --message TEXT")
	}
	edited, err := os.ReadFile(file.Name())
	if err != nil {
		return "", disk.Failure(err)
	}
	if strings.Contains(string(edited), "\n"+trailers) {
		return string(edited), nil
	}
	return withoutTrailers(string(edited), taskTrailer, landingTrailer, sourceTrailer) + "\n\n" + trailers, nil
}
