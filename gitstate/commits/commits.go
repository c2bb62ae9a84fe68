// Package commits writes and reads the commits of the state branch, whose messages are the audit log.
package commits

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/gitstate/store"
	"collab/gitstate/tree"
	"collab/internal/leaf/text"
)

const (
	// SkipMarks keep builds and deploys away; Cloudflare Pages wants its own as a prefix.
	SkipMarks      = "[CF-Pages-Skip] [skip ci] "
	eventTrailer   = "Collab-Event: "
	opTrailer      = "Collab-Op: "
	machineTrailer = "Collab-Machine: "
	carriedTrailer = "Collab-Carried: "
	// MaxSize is the largest commit that is read.
	MaxSize = 1 << 20
	// maxTime is within the years that JSON can hold.
	maxTime      = 1 << 37
	maxEventText = 240
)

// Commit is one entry of the branch's history.
type Commit struct {
	Hash    store.Hash
	Tree    store.Hash
	Parents []store.Hash
	Time    time.Time
	// Machine is the clone whose operations it holds, and empty for a commit made with plain git.
	Machine string
	Ops     []string
	Events  []tree.Event

	// Carried is set if another machine made the commit, and pushed it together with its parent.
	Carried *Carried
}

// Carried names an offer, and the tree that it led to before the carrier finished the push.
type Carried struct{ Offer, Tree store.Hash }

// Trailer is the line that ends such a commit's message.
func (c Carried) Trailer() string { return fmt.Sprintf("%s%s %s\n", carriedTrailer, c.Offer, c.Tree) }

// hostInert keeps a host from closing issues or notifying accounts that a teammate's text
// happens to name. Parsing takes the joiner out again.
var (
	hostInert   = strings.NewReplacer("#", "#\u2060", "@", "@\u2060", "://", ":\u2060//", "GH-", "GH\u2060-")
	hostRestore = strings.NewReplacer("\u2060", "")
)

// Message lists what happened, the operations that did it, and whose they are.
func Message(events []tree.Event, ops []string, machine string) string {
	subject := "routine update: renewals and receipts"
	if len(events) > 0 {
		subject = events[0].By + " " + events[0].Text
	}
	var message strings.Builder
	message.WriteString(SkipMarks + hostInert.Replace(text.Line(subject, 72)))
	if len(events) > 1 {
		fmt.Fprintf(&message, " (+%d)", len(events)-1)
	}
	message.WriteString("\n\n")
	for _, event := range events {
		line := fmt.Sprintf("%s %s [%s] %s", event.Kind, event.By, event.Subject, text.Line(event.Text, maxEventText))
		message.WriteString(eventTrailer + hostInert.Replace(text.Line(line, 2*maxEventText)) + "\n")
	}
	for _, op := range ops {
		message.WriteString(opTrailer + op + "\n")
	}
	message.WriteString(machineTrailer + machine + "\n")
	return message.String()
}

// Draft is a commit that has no author yet. Parent is zero for a branch's first.
type Draft struct {
	Tree, Parent store.Hash
	When         time.Time
	Message      string
}

// Encode makes the commit. The author and the committer are each a name and an address in angle brackets.
func (d Draft) Encode(author, committer string) store.Object {
	var data bytes.Buffer
	fmt.Fprintf(&data, "tree %s\n", d.Tree)
	if !d.Parent.IsZero() {
		fmt.Fprintf(&data, "parent %s\n", d.Parent)
	}
	fmt.Fprintf(&data, "author %s %d +0000\ncommitter %s %[2]d +0000\n\n%[4]s", author, d.When.Unix(), committer, d.Message)
	return store.NewObject(plumbing.CommitObject, data.Bytes())
}

// Decode reads only what is needed. go-git's decoder would bring OpenPGP and a diff library
// into the start-up of every command.
func Decode(hash store.Hash, data []byte) (*Commit, error) {
	headers, message, _ := strings.Cut(string(data), "\n\n")
	commit, author := &Commit{Hash: hash}, ""
	for line := range strings.SplitSeq(headers, "\n") {
		switch name, value, _ := strings.Cut(line, " "); name {
		case "tree":
			commit.Tree = plumbing.NewHash(value)
		case "parent":
			commit.Parents = append(commit.Parents, plumbing.NewHash(value))
		case "author":
			author, _, _ = strings.Cut(value, " <")
		case "committer":
			var seconds int64
			_, _ = fmt.Sscan(value[strings.LastIndexByte(value, '>')+1:], &seconds) // An odd time counts as long ago.
			commit.Time = time.Unix(min(max(seconds, 0), maxTime), 0).UTC()
		}
	}
	if commit.Tree.IsZero() {
		return nil, store.ErrMalformed
	}
	for line := range strings.SplitSeq(message, "\n") {
		if op, ok := strings.CutPrefix(line, opTrailer); ok {
			commit.Ops = append(commit.Ops, op)
		} else if machine, ok := strings.CutPrefix(line, machineTrailer); ok {
			commit.Machine = machine
		} else if hashes, ok := strings.CutPrefix(line, carriedTrailer); ok && len(commit.Parents) == 1 {
			offer, files, _ := strings.Cut(hashes, " ")
			commit.Carried = &Carried{plumbing.NewHash(offer), plumbing.NewHash(files)}
		} else if event, ok := strings.CutPrefix(line, eventTrailer); ok {
			if words := strings.SplitN(hostRestore.Replace(event), " ", 4); len(words) == 4 {
				commit.Events = append(commit.Events, tree.Event{Kind: words[0], By: words[1], Subject: strings.Trim(words[2], "[]"), Text: words[3]})
			}
		}
	}
	if commit.Machine == "" {
		subject, _, _ := strings.Cut(message, "\n")
		commit.Events = []tree.Event{{Kind: "commit", By: text.Line(author, 40), Text: "committed with plain git: " + text.Line(subject, maxEventText)}}
	}
	return commit, nil
}
