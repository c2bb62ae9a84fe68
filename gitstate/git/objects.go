package git

import (
	"bytes"
	"context"
	"fmt"
	"strings"
)

// Object is a git object, inflated.
type Object struct {
	ID, Type string
	Data     []byte
}

// ReadObjects reads some objects with one run of git. It fails if any is missing.
func (r Repo) ReadObjects(ctx context.Context, revisions ...string) ([]Object, error) {
	var out bytes.Buffer
	command := r.Command("cat-file", "--batch")
	command.Stdin, command.Stdout = strings.NewReader(strings.Join(revisions, "\n")+"\n"), &out
	if _, err := command.Run(ctx); err != nil {
		return nil, err
	}
	objects := make([]Object, len(revisions))
	for i, revision := range revisions {
		size := 0
		if _, err := fmt.Fscanf(&out, "%s %s %d\n", &objects[i].ID, &objects[i].Type, &size); err != nil {
			return nil, fmt.Errorf("git has no object %s", revision)
		}
		objects[i].Data = out.Next(size)
		out.Next(1)
	}
	return objects, nil
}

// NewObjects reads the objects that tips reach and known commits do not, unless they are more than
// limit bytes.
func (r Repo) NewObjects(ctx context.Context, tips, known []string, limit int) (objects []Object, small bool, err error) {
	const mostObjects = 500
	command := r.Command("rev-list", "--objects", "--no-object-names", "--stdin")
	command.Stdin = strings.NewReader(strings.Join(tips, "\n") + "\n^" + strings.Join(known, "\n^") + "\n")
	listed, err := command.Run(ctx)
	ids := strings.Fields(listed)
	if err != nil || len(ids) == 0 || len(ids) > mostObjects {
		return nil, err == nil && len(ids) == 0, err
	}
	command = r.Command("cat-file", "--batch-check=%(objectsize)")
	command.Stdin = strings.NewReader(listed + "\n")
	sizes, err := command.Run(ctx)
	for field := range strings.FieldsSeq(sizes) {
		size := 0
		_, _ = fmt.Sscan(field, &size) // A missing object is reported below.
		limit -= size
	}
	if err != nil || limit < 0 {
		return nil, false, err
	}
	objects, err = r.ReadObjects(ctx, ids...)
	return objects, err == nil, err
}

// WriteCommit stores a commit as it is given.
func (r Repo) WriteCommit(ctx context.Context, data []byte) (string, error) {
	command := r.Command("hash-object", "-t", "commit", "-w", "--stdin")
	command.Stdin = bytes.NewReader(data)
	return command.Run(ctx)
}

// Unpack stores the objects of a pack.
func (r Repo) Unpack(ctx context.Context, pack []byte) error {
	command := r.Command("unpack-objects", "-q")
	command.Stdin = bytes.NewReader(pack)
	_, err := command.Run(ctx)
	return err
}

// ListRefs asks a remote where the refs that match some patterns point.
func (r Repo) ListRefs(ctx context.Context, remote string, unattended bool, patterns ...string) (map[string]string, error) {
	command := r.Command(append([]string{"ls-remote", "--", remote}, patterns...)...)
	command.Unattended = unattended
	out, err := command.Run(ctx)
	refs := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		id, ref, _ := strings.Cut(line, "\t")
		refs[ref] = id
	}
	return refs, err
}
