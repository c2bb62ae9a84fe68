package ops

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"collab/claims"
	"collab/gitstate"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/inbox"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/text"
)

func reserveOps() []Operation {
	return []Operation{Reserve, Unreserve, Reservations, Check, reserveGlobs, unreserveGlobs, judgeChanges}
}

// ReservationView is a reservation as users see it.
type ReservationView struct {
	Glob      string         `json:"glob"`
	Holder    string         `json:"holder"`
	Task      string         `json:"task"`
	ExpiresAt time.Time      `json:"expires_at"`
	Standing  lease.Standing `json:"standing"`
}

// reservationViews lists an agent's reservations, or everyone's if agent is empty.
func (s *State) reservationViews(agent string) []ReservationView {
	views := []ReservationView{}
	for _, held := range claims.Reserved(s.View) {
		if agent == "" || held.Holder == agent {
			views = append(views, ReservationView{Glob: held.Glob.String(), Holder: held.Holder, Task: held.Task, ExpiresAt: held.ExpiresAt(), Standing: held.Standing(s.Now)})
		}
	}
	return views
}

// ReservationsResult lists the reservations on the branch, expired ones too.
type ReservationsResult struct {
	Reservations []ReservationView `json:"reservations"`
	Freshness
}

// Reservations lists who holds which paths.
var Reservations = read("reservations", func(s *State, _ None) (ReservationsResult, error) {
	return ReservationsResult{Reservations: s.reservationViews(""), Freshness: s.Freshness()}, nil
})

// ReserveRequest asks for paths.
type ReserveRequest struct {
	Globs []string `json:"globs"           jsonschema:"files, folders or globs, like src/api/**"`
	Task  string   `json:"task,omitempty"  jsonschema:"the task they are for; by default the one you are working on"`
	Steal bool     `json:"steal,omitempty" jsonschema:"take them from their holders; only if the user says so"`
}

// ReserveResult says what a command changed, and all that the caller holds now.
type ReserveResult struct {
	Reserved   []string `json:"reserved"`
	Unreserved []string `json:"unreserved"`
	// Task is the task with which the new reservations end, if any.
	Task         string            `json:"task"`
	Reservations []ReservationView `json:"reservations"`
}

// globChange is a request whose paths start at the repository's root.
type globChange struct {
	ReserveRequest
	// Here is the task of the caller's worktree.
	Here string `json:"here,omitempty"`
	All  bool   `json:"all,omitempty"`
}

func locateGlobs(ctx context.Context, c *Client, request ReserveRequest) (globChange, error) {
	change := globChange{ReserveRequest: ReserveRequest{Task: request.Task, Steal: request.Steal}}
	switch {
	case len(request.Globs) == 0 || slices.ContainsFunc(request.Globs, func(typed string) bool { return strings.TrimSpace(typed) == "" }):
		return change, fault.New(fault.Invalid, "A path is missing or empty.").WithHint("Give a file, a folder or a quoted glob, such as 'src/api/**'.")
	case len(request.Globs) > claims.MaxReserved:
		return change, claims.TooManyReserved()
	}
	locator, err := codebase.Code{Repo: c.Caller.Repo}.Locator(ctx, c.Caller.Dir)
	if err != nil {
		return change, err
	}
	for _, typed := range request.Globs {
		if err := text.Check("the path", typed); err != nil {
			return change, err
		}
		worktree, name, err := locator.Locate(typed)
		if err != nil {
			return change, err
		}
		glob, err := claims.CleanGlob(name, os.DirFS(worktree.Path))
		if err != nil {
			return change, err
		}
		if change.Here = codebase.TaskOf(worktree.Branch); !slices.Contains(change.Globs, glob.String()) {
			change.Globs = append(change.Globs, glob.String())
		}
	}
	return change, nil
}

func (c globChange) parse() (globs []claims.Glob, err error) {
	globs = make([]claims.Glob, len(c.Globs))
	for i := 0; i < len(globs) && err == nil; i++ {
		globs[i], err = claims.ParseGlob(c.Globs[i])
	}
	return globs, err
}

// Reserve takes paths, all or none.
var Reserve = flow("reserve", func(ctx context.Context, c *Client, request ReserveRequest) (ReserveResult, error) {
	change, err := locateGlobs(ctx, c, request)
	if err != nil {
		return ReserveResult{}, err
	}
	return Do(ctx, c, reserveGlobs, change)
})

var reserveGlobs = write("reserve globs", func(s *State, change globChange) (ReserveResult, error) {
	globs, err := change.parse()
	if err != nil {
		return ReserveResult{}, err
	}
	id := change.Task
	if here := s.Board().Find(change.Here); id == "" && here != nil && here.Open() {
		id = here.ID
	}
	if held := claims.HeldBy(s.View, s.Me.Actor); id == "" && len(held) == 1 {
		id = held[0].Task
	}
	if id != "" {
		task, _, err := s.Board().Fence(s.Me.Actor, id, 0)
		if err != nil {
			return ReserveResult{}, err
		}
		id = task.ID
	}
	displaced, err := claims.Reserve(s.Tx, s.Now, s.Me.Actor, id, globs, claims.Terms{TTL: s.Session.Lease, Steal: change.Steal})
	if err != nil {
		return ReserveResult{}, err
	}
	for len(displaced) > 0 {
		var lost []string
		holder := displaced[0].Holder
		for ; len(displaced) > 0 && displaced[0].Holder == holder; displaced = displaced[1:] {
			lost = append(lost, displaced[0].Glob.String())
		}
		s.Notify(holder, inbox.Conflict, id, "You no longer hold %s: %s has reserved %s.", text.List(lost, 10), s.Me.Agent, text.List(change.Globs, 10))
	}
	s.Event("reserved", id, "reserved %s", text.List(change.Globs, 5))
	return ReserveResult{Reserved: change.Globs, Unreserved: []string{}, Task: id, Reservations: s.reservationViews(s.Me.Agent)}, nil
})

// UnreserveRequest gives paths back.
type UnreserveRequest struct {
	Globs []string `json:"globs,omitempty" jsonschema:"as reserved, or a folder that holds them"`
	All   bool     `json:"all,omitempty"`
}

// Unreserve ends some or all of the caller's reservations.
var Unreserve = flow("unreserve", func(ctx context.Context, c *Client, request UnreserveRequest) (ReserveResult, error) {
	if request.All {
		return Do(ctx, c, unreserveGlobs, globChange{All: true})
	}
	change, err := locateGlobs(ctx, c, ReserveRequest{Globs: request.Globs})
	if err != nil {
		return ReserveResult{}, err
	}
	return Do(ctx, c, unreserveGlobs, change)
})

var unreserveGlobs = write("unreserve globs", func(s *State, change globChange) (ReserveResult, error) {
	globs, err := change.parse()
	if err != nil {
		return ReserveResult{}, err
	}
	ended := claims.Unreserve(s.Tx, s.Me.Agent, globs)
	if change.All {
		ended = claims.UnreserveAll(s.Tx, s.Me.Agent)
	}
	if len(ended) > 0 {
		s.Event("unreserved", "", "gave back %s", text.List(ended, 5))
	}
	return ReserveResult{Reserved: []string{}, Unreserved: ended, Reservations: s.reservationViews(s.Me.Agent)}, nil
})

// reservationLeases are renewed, and watched for expiry, along with claims.
func reservationLeases(v *gitstate.View) (leases []heldLease) {
	for _, held := range claims.Reserved(v) {
		holder := claims.Actor{Agent: held.Holder, Clone: held.Clone}
		if held.Task == "" && (len(leases) == 0 || leases[len(leases)-1].Holder != holder) {
			leases = append(leases, heldLease{Lease: held.Lease, Holder: holder, Renew: func(tx *gitstate.Tx, now lease.Now) {
				claims.RenewReservations(tx, now, holder, held.Length())
			}})
		}
	}
	return leases
}

// pathsTaken has `next` skip a task.
func pathsTaken(s *State, task *claims.Task) bool {
	return len(task.Paths) > 0 && claims.Reserved(s.View).Against(s.Me.Agent, s.Now).InTheWayOf(task)
}

// claimEnded runs in the transaction that ends or moves a claim. ended is nil if a task ended unclaimed.
func claimEnded(s *State, task *claims.Task, ended *claims.Claim) {
	if ended != nil {
		heir := ""
		if next := s.Board().Claim(task.ID); next != nil && next.HandedBy == ended.Holder {
			heir = next.Holder
		}
		claims.EndReservations(s.Tx, ended, heir)
	}
	if !task.Open() && task.Status != claims.Review {
		codebase.DropCheckpoint(s.Tx, task.ID, false)
	}
	for _, landing := range codebase.Landings(s.View, task.ID) {
		if landing.Stage == codebase.InReview {
			landing.Close(s.Tx)
		}
	}
}

// agentLeft runs in the transaction that takes State.Me out of the session.
func agentLeft(s *State) { claims.UnreserveAll(s.Tx, s.Me.Agent) }

// brokenCodeRecords names the reservations, checkpoints and landings that were set aside.
func brokenCodeRecords(v *gitstate.View) []gitstate.Broken {
	return append(claims.BrokenReservations(v), codebase.Broken(v)...)
}
