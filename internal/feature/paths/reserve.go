package paths

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"collab/claims"
	"collab/internal/adapter/locate"
	"collab/internal/domain/inbox"
	"collab/internal/domain/landings"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
)

// Reserve takes paths, all or none.
var Reserve = ops.Flow(spec.Op{
	Name: "reserve", Summary: "take paths, so that others keep off them",
	Details: "A GLOB is a file, a folder, or a quoted pattern such as 'src/**/*.{ts,css}', from this folder.",
	Tool:    spec.Tool{Name: "reserve", Action: "reserve", About: "take all of them, or none"},
}, func(ctx context.Context, c *ops.Client, request ReserveRequest) (ReserveResult, error) {
	globs, here, err := fromRoot(ctx, c.Caller, request.Globs)
	if err != nil {
		return ReserveResult{}, err
	}
	request.Globs = globs
	return ops.Do(ctx, c, reserveGlobs, locatedRequest{request, here})
}, func(p *words.Printer, r ReserveResult) {
	until := "for as long as your lease lasts"
	if r.Task != "" {
		until = "until " + r.Task + " ends"
	}
	p.Line("Reserved %s %s.", text.List(r.Reserved, 10), until)
})

// ReserveRequest asks for paths.
type ReserveRequest struct {
	Globs []string `json:"globs"           cli:"GLOB..."   help:"files, folders or globs from the repository's root, like src/api/**"`
	Task  string   `json:"task,omitempty"  cli:"--task ID" help:"the task with which they end (default: the one you are working on)" choices:"claimed"`
	Steal bool     `json:"steal,omitempty" cli:"--steal"   help:"take them from their holders, who are told" mcp:"-"`
}

// ReserveResult says what a command changed, and all that the caller holds now.
type ReserveResult struct {
	Reserved   []string `json:"reserved"`
	Unreserved []string `json:"unreserved"`
	// Task is the task with which the new reservations end, if any.
	Task         string        `json:"task"`
	Reservations []Reservation `json:"reservations"`
}

// locatedRequest has paths that start at the repository's root, and the task of their worktree.
type locatedRequest struct {
	ReserveRequest
	Here string `json:"here,omitempty"`
}

var reserveGlobs = ops.Write(spec.Op{Name: "reserve globs"}, func(w *team.Writer, request locatedRequest) (result ReserveResult, err error) {
	globs, err := parseGlobs(request.Globs)
	if err != nil {
		return result, err
	}
	task, err := request.meantTask(&w.Reader)
	if err != nil {
		return result, err
	}
	displaced, err := claims.Reserve(w.Tx, w.Now, w.Me.Actor, task, globs, claims.Terms{TTL: w.Session.Lease, Steal: request.Steal})
	if err != nil {
		return result, err
	}
	lost := map[string][]string{}
	for _, held := range displaced {
		lost[held.Holder] = append(lost[held.Holder], held.Glob.String())
	}
	for _, holder := range slices.Sorted(maps.Keys(lost)) {
		w.Notify(holder, inbox.Conflict, task, "You no longer hold %s: %s has reserved %s.", text.List(lost[holder], 10), w.Me.Agent, text.List(request.Globs, 10))
	}
	w.Event("reserved", task, "reserved %s", text.List(request.Globs, 5))
	return ReserveResult{Reserved: request.Globs, Unreserved: []string{}, Task: task, Reservations: heldBy(&w.Reader, w.Me.Agent)}, nil
}, nil)

// meantTask is the task that was named, or the worktree's, or the only one that the caller holds, or none.
func (q locatedRequest) meantTask(r *team.Reader) (string, error) {
	id := q.Task
	if here := r.Board().Find(q.Here); id == "" && here != nil && here.Open() {
		id = here.ID
	}
	if held := r.HeldIDs(); id == "" && len(held) == 1 {
		id = held[0]
	}
	if id == "" {
		return "", nil
	}
	task, _, err := r.Board().Fence(r.Me.Actor, id, 0)
	if err != nil {
		return "", err
	}
	return task.ID, nil
}

// Unreserve ends some or all of the caller's reservations.
var Unreserve = ops.Flow(spec.Op{
	Name: "unreserve", Summary: "give paths back",
	Tool: spec.Tool{Name: "reserve", Action: "release", About: "give them back early"},
}, func(ctx context.Context, c *ops.Client, request UnreserveRequest) (result ReserveResult, err error) {
	if request.All {
		return ops.Do(ctx, c, unreserveGlobs, UnreserveRequest{All: true})
	}
	if request.Globs, _, err = fromRoot(ctx, c.Caller, request.Globs); err != nil {
		return result, err
	}
	return ops.Do(ctx, c, unreserveGlobs, request)
}, func(p *words.Printer, r ReserveResult) {
	switch {
	case len(r.Unreserved) > 0:
		p.Line("Gave back %s.", text.List(r.Unreserved, 10))
	case len(r.Reservations) == 0:
		p.Line("You have nothing reserved.")
	default:
		p.Line("Nothing was given back. Name one of these, or a folder that holds it:")
		sayReservations(p, r.Reservations)
	}
})

// UnreserveRequest gives paths back: as they were reserved, or by a folder that holds them.
type UnreserveRequest struct {
	Globs []string `json:"globs,omitempty" cli:"[GLOB...]"`
	All   bool     `json:"all,omitempty"   cli:"--all" help:"all that you hold"`
}

var unreserveGlobs = ops.Write(spec.Op{Name: "unreserve globs"}, func(w *team.Writer, request UnreserveRequest) (ReserveResult, error) {
	globs, err := parseGlobs(request.Globs)
	if err != nil {
		return ReserveResult{}, err
	}
	ended := claims.Unreserve(w.Tx, w.Me.Agent, globs)
	if request.All {
		ended = claims.UnreserveAll(w.Tx, w.Me.Agent)
	}
	if len(ended) > 0 {
		w.Event("unreserved", "", "gave back %s", text.List(ended, 5))
	}
	return ReserveResult{Reserved: []string{}, Unreserved: ended, Reservations: heldBy(&w.Reader, w.Me.Agent)}, nil
}, nil)

// fromRoot turns what the caller typed into globs from the repository's root, and finds the task
// of the worktree that they are in.
func fromRoot(ctx context.Context, caller ops.Caller, typed []string) (globs []string, task string, err error) {
	switch {
	case len(typed) == 0 || slices.ContainsFunc(typed, func(path string) bool { return strings.TrimSpace(path) == "" }):
		return nil, "", fault.New(fault.Invalid, "A path is missing or empty.").WithHint("Give a file, a folder or a quoted glob, such as 'src/api/**'.")
	case len(typed) > claims.MaxReserved:
		return nil, "", claims.TooManyReserved()
	}
	locator, err := locate.From(ctx, caller.Repo, caller.Dir)
	if err != nil {
		return nil, "", err
	}
	for _, path := range typed {
		if err := text.Check("the path", path); err != nil {
			return nil, "", err
		}
		worktree, name, err := locator.Locate(path)
		if err != nil {
			return nil, "", err
		}
		glob, err := claims.CleanGlob(name, os.DirFS(worktree.Path))
		if err != nil {
			return nil, "", err
		}
		task = landings.TaskOf(worktree.Branch)
		if !slices.Contains(globs, glob.String()) {
			globs = append(globs, glob.String())
		}
	}
	return globs, task, nil
}

func parseGlobs(patterns []string) (globs []claims.Glob, err error) {
	globs = make([]claims.Glob, len(patterns))
	for i, pattern := range patterns {
		if globs[i], err = claims.ParseGlob(pattern); err != nil {
			return nil, err
		}
	}
	return globs, nil
}
