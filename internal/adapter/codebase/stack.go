package codebase

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"collab/internal/domain/queue"
)

// PointAt looks up a commit's tree.
func (c Code) PointAt(ctx context.Context, revision string) (queue.Point, error) {
	ids, err := c.Repo.Resolve(ctx, revision+"^{commit}", revision+"^{tree}")
	return queue.Point{Commit: ids[0], Tree: ids[1]}, err
}

// Stack puts a queued change on top of another commit. A change that is in there already, or does
// not merge, leaves it as it is; why it does not is for its own lander to report.
func (c Code) Stack(ctx context.Context, onto queue.Point, change string) queue.Point {
	merge, err := c.Repo.MergeTree(ctx, onto.Commit, change)
	if err != nil || !merge.Clean || merge.Tree == onto.Tree {
		return onto
	}
	commit, _, err := c.recommit(ctx, change, merge.Tree, onto.Commit)
	if err != nil {
		return onto
	}
	return queue.Point{Commit: commit, Tree: merge.Tree}
}

// Moved is a squash commit on another base.
type Moved struct {
	queue.Point
	// Merges is false if it conflicts there, or adds nothing. Final says that the commit may land as
	// it is; otherwise it needs a new signature or message.
	Merges, Final bool
}

// Move makes the squash of a source as it would be on another base.
func (c Code) Move(ctx context.Context, onto queue.Point, source Source, squash Squash) (Moved, error) {
	if onto.Commit == squash.Base {
		return Moved{Point: squash.Point, Merges: true, Final: true}, nil
	}
	merged, err := c.merge(ctx, "the base", onto.Commit, source)
	if err != nil || !merged.changes(onto.Tree) {
		return Moved{}, err
	}
	commit, signed, err := c.recommit(ctx, squash.Commit, merged.Tree, onto.Commit)
	return Moved{Point: queue.Point{Commit: commit, Tree: merged.Tree}, Merges: true, Final: !signed && len(merged.Commits) == squash.Commits}, err
}

// recommit copies a commit with another tree and parent, and without its signature. Every machine
// gets the same id for the copy, so those behind in the queue have a landing before it is pushed.
func (c Code) recommit(ctx context.Context, original, tree, parent string) (id string, signed bool, err error) {
	raw, err := c.Repo.ReadObjects(ctx, original, parent)
	if err != nil {
		return "", false, err
	}
	header, message, _ := strings.Cut(string(raw[0].Data), "\n\n")
	signed = strings.Contains(header, "\ngpgsig")
	place := fmt.Sprintf("tree %s\nparent %s\n", tree, parent)
	if strings.HasPrefix(header, place+"author ") {
		return raw[0].ID, signed, nil
	}
	who, when, zone := committer(header)
	_, before, _ := committer(string(raw[1].Data))
	// git's walks of history count on a commit being no older than its parent.
	copied := fmt.Sprintf("%sauthor %s\ncommitter %s %d %s\n", place, headerField(header, "author"), who, max(when, before), zone)
	if encoding := headerField(header, "encoding"); encoding != "" {
		copied += "encoding " + encoding + "\n"
	}
	id, err = c.Repo.WriteCommit(ctx, copied+"\n"+message)
	return id, signed, err
}

func headerField(header, name string) string {
	_, rest, _ := strings.Cut(header, "\n"+name+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

func committer(header string) (who string, when int64, zone string) {
	line := headerField(header, "committer")
	end := strings.LastIndexByte(line, '>') + 1
	_, _ = fmt.Sscan(line[end:], &when, &zone) // git refuses to store a copy that lacks them.
	return line[:end], when, zone
}

// At is the remote once its base has moved to a commit.
func (u Upstream) At(tip string) Upstream {
	u.Tip, u.tips = tip, maps.Clone(u.tips)
	u.tips[u.Branch] = tip
	return u
}
