package landings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// A Commit is one of those that a landing squashes. Its author is written "Name <address>".
type Commit struct {
	Author, Message string
	Merge           bool
}

// Squash is what a squash commit's message is made of.
type Squash struct {
	Task, Title, Landing string
	// Message, if set, is used in place of the commits' own.
	Message string
	// Source is the last commit, and Commits are all of them, oldest first. There is at least one.
	Source  string
	Commits []Commit
}

// own leaves out the merges, unless there is nothing else.
func (s Squash) own() []Commit {
	if own := list.Keep(s.Commits, func(c Commit) bool { return !c.Merge }); len(own) > 0 {
		return own
	}
	return s.Commits
}

// Author is whoever wrote the most commits.
func (s Squash) Author() (author string) {
	written := map[string]int{}
	for _, commit := range s.own() {
		written[address(commit.Author)]++
		if author == "" || written[address(commit.Author)] > written[address(author)] {
			author = commit.Author
		}
	}
	return author
}

// Text credits the other authors too. One commit keeps its message; several are listed under the title.
func (s Squash) Text() string {
	var trailers []string
	author := s.Author()
	credited := map[string]bool{coauthorTrailer + address(author): true}
	credit := func(trailer string, people ...string) {
		for _, person := range people {
			if key := trailer + address(person); !credited[key] {
				credited[key], trailers = true, append(trailers, trailer+" "+person)
			}
		}
	}
	for _, commit := range slices.Concat(s.own(), []Commit{{Author: author, Message: s.Message}}) {
		credit(coauthorTrailer, commit.Author)
		credit(coauthorTrailer, TrailerValues(commit.Message, coauthorTrailer)...)
		credit(signOffTrailer, TrailerValues(commit.Message, signOffTrailer)...)
	}
	body := cmp.Or(prose(text.Newlines(s.Message)), s.summary(), s.Task)
	if closing := Closing(s.Task, body); closing != "" {
		body += "\n\n" + closing
	}
	return body + "\n\n" + strings.Join(append(trailers, s.trailers()), "\n")
}

// UnderFirstSubject lists the commits under the first one's subject, in place of the title.
func (s Squash) UnderFirstSubject() (_ Squash, differs bool) {
	before := s.Text()
	s.Title, _, _ = strings.Cut(prose(s.own()[0].Message), "\n")
	return s, s.Text() != before
}

// Sealed puts the landing's own trailers back last, whatever a hook did to them.
func (s Squash) Sealed(edited string) string {
	if strings.Contains(edited, "\n"+s.trailers()) {
		return edited
	}
	return withoutTrailers(edited, TaskTrailer, LandingTrailer, SourceTrailer) + "\n\n" + s.trailers()
}

func address(person string) string {
	return strings.ToLower(person[strings.LastIndexByte(person, '<')+1:])
}

func (s Squash) summary() string {
	commits := s.own()
	if len(commits) == 1 {
		return prose(commits[0].Message)
	}
	var summary strings.Builder
	summary.WriteString(prose(text.Line(s.Title, 200)))
	for i, commit := range commits {
		if summary.Len() > text.MaxText {
			fmt.Fprintf(&summary, "\n\n* and %s more", text.Count(len(commits)-i, "commit"))
			break
		}
		summary.WriteString("\n\n* " + prose(commit.Message))
	}
	return strings.TrimSpace(summary.String())
}

func (s Squash) trailers() string {
	return fmt.Sprintf("%s %s\n%s %s\n%s %s\n", TaskTrailer, s.Task, LandingTrailer, s.Landing, SourceTrailer, s.Source)
}
