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
	command := r.Command("cat-file", "--batch").Given(lines("", revisions))
	command.Stdout = &out
	if err := command.Do(ctx); err != nil {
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
	listed, err := r.Command("rev-list", "--objects", "--no-object-names", "--stdin").Given(lines("", tips) + lines("^", known)).Run(ctx)
	ids := strings.Fields(listed)
	if err != nil || len(ids) == 0 || len(ids) > mostObjects {
		return nil, err == nil && len(ids) == 0, err
	}
	sizes, err := r.Command("cat-file", "--batch-check=%(objectsize)").Given(lines("", ids)).Run(ctx)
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
func (r Repo) WriteCommit(ctx context.Context, data string) (string, error) {
	return r.Command("hash-object", "-t", "commit", "-w", "--stdin").Given(data).Run(ctx)
}

// Unpack stores the objects of a pack.
func (r Repo) Unpack(ctx context.Context, pack []byte) error {
	return r.Command("unpack-objects", "-q").Given(string(pack)).Do(ctx)
}
