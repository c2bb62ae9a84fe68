package transport

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"collab/gitstate/store"
)

// alongPush is the part of a push with code that a lost race on the state leaves as it is. With it
// at hand, another try is one request, like any other write's.
type alongPush struct {
	updates []RefUpdate
	objects []store.Object
	// small is false if system git is to push the code.
	small bool
	made  time.Time
}

// errNeedsGit is one push that is left to system git. Nothing was sent.
var errNeedsGit = errors.New("this push needs system git")

// pushAlong moves the branch and refs of the code in one atomic request.
func (t *smartHTTP) pushAlong(ctx context.Context, request Push) error {
	const keptFor = time.Minute
	along := t.along.Load()
	if along == nil || !slices.Equal(along.updates, request.Along) || time.Since(along.made) > keptFor {
		var err error
		if along, err = t.prepareAlong(ctx, request.Along); err != nil {
			return err
		}
		t.along.Store(along)
	}
	if !along.small {
		return errNeedsGit
	}
	_, err := t.update(ctx, t.updates(request), slices.Concat(request.Objects, along.objects), "atomic")
	if rejected, is := errors.AsType[*Rejection](err); !is || len(rejected.Stale) == 0 {
		t.along.Store(nil) // If the host did not say which ref has moved, its next list of them does.
	}
	return err
}

// prepareAlong reads what the remote lacks of the code, while it asks whether the push can be atomic:
// a host that cannot do that would ignore the word, and move the refs one by one.
func (t *smartHTTP) prepareAlong(ctx context.Context, updates []RefUpdate) (*alongPush, error) {
	const mostBytes = 512 << 10
	along := &alongPush{updates: updates, made: time.Now()}
	var tips, known []string
	for _, update := range updates {
		if !update.New.IsZero() {
			tips = append(tips, update.New.String())
		}
		if !update.Old.IsZero() {
			known = append(known, update.Old.String())
		}
	}
	if len(tips) == 0 || len(known) == 0 {
		return along, nil
	}
	var reading errgroup.Group
	reading.Go(func() error {
		objects, small, err := t.Repo.NewObjects(ctx, tips, known, mostBytes)
		for _, object := range objects {
			kind, _ := plumbing.ParseObjectType(object.Type) // It is git's own word.
			along.objects = append(along.objects, store.Object{Hash: plumbing.NewHash(object.ID), Type: kind, Data: object.Data})
		}
		along.small = small
		return err
	})
	var listed []string
	err := t.call(ctx, receivePack, nil, func(answer io.Reader) error {
		if lines, err := readAdvertisement(answer); err == nil {
			listed = lines
		}
		return nil
	})
	unreadable := reading.Wait()
	if err != nil {
		return nil, beforePush(err)
	}
	// Whatever is unusual is system git's to deal with, and to put into words.
	if !along.small || unreadable != nil || !advertises(listed, "atomic") || !advertises(listed, "delete-refs") {
		along.small = false
		return along, nil
	}
	refs, _ := parseRefs(listed) // A shallow repository also lists where its history ends.
	var stale []string
	for _, update := range updates {
		if refs[update.Ref] != update.Old {
			stale = append(stale, update.Ref)
		}
	}
	if len(stale) > 0 {
		return nil, &Rejection{Stale: stale, Words: strings.Join(stale, ", ") + " has moved"}
	}
	return along, nil
}

func advertises(lines []string, capability string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		_, capabilities, _ := strings.Cut(line, "\x00")
		return slices.Contains(strings.Fields(capabilities), capability)
	})
}
