package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"collab/gitstate/git"
	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

const (
	// MaxPack is the most that one fetch may bring.
	MaxPack = 256 << 20
	// A pack within these bounds is unpacked here, which saves starting git.
	smallPack   = 256 << 10
	smallObject = 256 << 10
)

// Ingest stores a pack from the remote, which may be thin. An error from reading it is
// returned as it is.
func (s *Store) Ingest(ctx context.Context, pack io.Reader) error {
	source := &cappedReader{from: pack, room: MaxPack}
	head, err := io.ReadAll(io.LimitReader(source, smallPack))
	if err != nil {
		return err
	}
	if len(head) < smallPack {
		if objects, err := s.unpack(head, looseLimit); err == nil {
			return s.Put(ctx, objects)
		}
	}
	err = s.indexPack(ctx, io.MultiReader(bytes.NewReader(head), source))
	if source.err != nil {
		return source.err
	}
	return err
}

// Inflate reads a pack of small objects into memory, and stores nothing.
func (s *Store) Inflate(pack io.Reader) ([]Object, error) {
	const mostObjects = 1000
	data, err := io.ReadAll(pack)
	if err != nil {
		return nil, err
	}
	return s.unpack(data, mostObjects)
}

// unpack inflates a small pack, commits last and oldest first, so that a kill halfway through
// storing them leaves no commit without its files or its parents.
func (s *Store) unpack(pack []byte, mostObjects uint32) ([]Object, error) {
	scanner := packfile.NewScanner(bytes.NewReader(pack))
	_, count, err := scanner.Header()
	if err != nil || count > mostObjects {
		return nil, errors.Join(err, ErrTooLarge)
	}
	var files, commits []Object
	byOffset := map[int64]Object{}
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return nil, err
		}
		object, err := inflate(scanner, header, smallObject, func() (Object, error) {
			if base, ok := byOffset[header.OffsetReference]; ok && header.Type == plumbing.OFSDeltaObject {
				return base, nil
			}
			return s.object(header.Reference, smallObject)
		})
		if err != nil {
			return nil, err
		}
		object = NewObject(object.Type, object.Data)
		byOffset[header.Offset] = object
		if object.Type == plumbing.CommitObject {
			commits = append(commits, object)
		} else {
			files = append(files, object)
		}
	}
	slices.Reverse(commits)
	return append(files, commits...), nil
}

func (s *Store) indexPack(ctx context.Context, pack io.Reader) error {
	_, err := s.addPack(ctx, nil, pack, "index-pack", "--stdin", "--fix-thin")
	return err
}

// addPack runs a git that writes a pack in a scratch repository, and moves that into the store.
func (s *Store) addPack(ctx context.Context, boundary []Hash, input io.Reader, args ...string) (string, error) {
	scratch, err := s.Scratch(boundary)
	if err != nil {
		return "", err
	}
	defer scratch.Remove()
	command := scratch.Command(args...)
	command.Stdin = input
	out, err := command.Run(ctx)
	if err != nil {
		return "", Explain(err)
	}
	return out, scratch.keep()
}

// Explain names the failures of git that are about this machine or the size of a pack.
func Explain(err error) error {
	switch said := git.Stderr(err); {
	case strings.Contains(said, "over limit"):
		return packTooLarge()
	case strings.Contains(said, "No space left"), strings.Contains(said, "Out of diskspace"), strings.Contains(said, "quota exceeded"):
		return disk.Failure(err)
	default:
		return err
	}
}

func packTooLarge() error {
	return fault.New(fault.TooLarge, "The state branch holds more than collab will fetch (%s at once).", text.Size(MaxPack)).
		WithHint("Someone has probably committed large files to it. Delete them with plain git.")
}

type cappedReader struct {
	from io.Reader
	room int
	err  error
}

func (r *cappedReader) Read(into []byte) (int, error) {
	n, err := r.from.Read(into)
	if r.room -= n; r.room < 0 {
		err = packTooLarge()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = fmt.Errorf("reading a pack: %w", err)
	}
	return n, err
}
