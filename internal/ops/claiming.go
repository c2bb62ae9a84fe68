package ops

import (
	"cmp"
	"time"

	"collab/claims"
	"collab/internal/adapter/codebase"
	"collab/internal/domain/inbox"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/lease"
	"collab/internal/leaf/text"
)

// ClaimView is a claim as users see it.
type ClaimView struct {
	Task       string         `json:"task"`
	Title      string         `json:"title"`
	Holder     string         `json:"holder"`
	Generation int            `json:"generation"`
	RenewedAt  time.Time      `json:"renewed_at"`
	ExpiresAt  time.Time      `json:"expires_at"`
	Standing   lease.Standing `json:"standing"`
	// Lease says the same in words: "renewed 40s ago, 9m left".
	Lease string `json:"lease"`
}

func (s *State) viewClaim(board claims.Board, claim *claims.Claim) ClaimView {
	view := ClaimView{
		Task: claim.Task, Holder: claim.Holder, Generation: claim.Generation, RenewedAt: claim.RenewedAt.UTC().Truncate(time.Second),
		ExpiresAt: claim.ExpiresAt(), Standing: claim.Standing(s.Now), Lease: claim.Describe(s.Now),
	}
	if task := board.Find(claim.Task); task != nil {
		view.Title = string(task.Title)
	}
	return view
}

func (s *State) claimViews() []ClaimView {
	board := s.Board()
	views := make([]ClaimView, len(board.Claims()))
	for i, claim := range board.Claims() {
		views[i] = s.viewClaim(board, claim)
	}
	return views
}

// ClaimsResult lists the claims on the branch, expired ones too.
type ClaimsResult struct {
	Claims []ClaimView `json:"claims"`
	Freshness
}

// Claims lists who holds what.
var Claims = read("claims", func(s *State, _ None) (ClaimsResult, error) {
	return ClaimsResult{Claims: s.claimViews(), Freshness: s.Freshness()}, nil
})

// ClaimRequest asks for one task.
type ClaimRequest struct {
	ID    string `json:"id"              jsonschema:"a task's id, like T4"`
	Steal bool   `json:"steal,omitempty" jsonschema:"take it from its holder; only if the user says so"`
	TTL   string `json:"ttl,omitempty"   jsonschema:"how long the claim lasts without a renewal, like 30m"`
}

// Validate checks the length.
func (r *ClaimRequest) Validate() error { return checkTTL(r.TTL) }

func checkTTL(ttl string) error {
	length, err := parseDuration("--ttl", ttl)
	if err != nil || ttl == "" {
		return err
	}
	return session.CheckLease(length)
}

// ClaimResult is a claim that the remote has accepted.
type ClaimResult struct {
	ClaimView
	PreviousHolder string `json:"previous_holder"`
	// Renewed says that the caller already held the task.
	Renewed bool `json:"renewed"`
	// Guidance says that `task show` has a description, notes, inputs or decisions to read first.
	Guidance bool `json:"guidance"`
}

// Claim takes a task, or renews the caller's claim on it.
var Claim = write("claim", (*State).Claim)

// Claim takes a task within a transaction.
func (s *State) Claim(request ClaimRequest) (ClaimResult, error) {
	board := s.Board()
	task, err := board.Task(request.ID)
	if err != nil {
		return ClaimResult{}, err
	}
	ttl, _ := parseDuration("", request.TTL) // Validated with the request.
	if held := board.Claim(task.ID); held.HeldBy(s.Me.Actor) {
		ttl = cmp.Or(ttl, held.Length())
	}
	grant, err := claims.Take(s.Tx, s.Now, s.Me.Actor, task.ID, claims.Terms{TTL: cmp.Or(ttl, s.Session.Lease), Steal: request.Steal, Floor: s.Session.GenerationFloor})
	if err == nil && !grant.Renewed {
		err = guardTakeover(s, task)
	}
	if err != nil {
		return ClaimResult{}, err
	}
	switch displaced := grant.Displaced; {
	case displaced != nil:
		how := "took"
		if displaced.Standing(s.Now) == lease.Expired {
			how = "took over the expired"
		}
		s.Event("took", task.ID, "%s %s from %s", how, task.ID, displaced.Holder)
		s.Notify(displaced.Holder, inbox.LeaseLost, task.ID, "You no longer hold %s. %s has taken it; stop work on it.", task.Label(), s.Me.Agent)
		claimEnded(s, task, displaced)
	case !grant.Renewed:
		s.Event("claimed", task.ID, "claimed %s", task.Label())
	}
	return s.viewGrant(board, grant), nil
}

func (s *State) viewGrant(board claims.Board, grant claims.Grant) ClaimResult {
	task := grant.Task
	guidance := task.Body != "" || len(task.Notes)+len(task.Rework)+len(decisionsFor(s, task))+len(board.Inputs(task)) > 0
	return ClaimResult{ClaimView: s.viewClaim(board, grant.Claim), PreviousHolder: grant.Previous, Renewed: grant.Renewed, Guidance: guidance}
}

// NextRequest asks for the best ready task.
type NextRequest struct {
	TTL string `json:"ttl,omitempty" jsonschema:"how long the claim lasts without a renewal, like 30m"`
}

// Validate checks the length.
func (r *NextRequest) Validate() error { return checkTTL(r.TTL) }

// Next picks and claims the best ready task, in one transaction.
var Next = write("next", (*State).Next)

// Next picks and claims within a transaction.
func (s *State) Next(request NextRequest) (ClaimResult, error) {
	board := s.Board()
	for task := range preferred(s, board.Ready()) {
		if !pathsTaken(s, task) {
			return s.Claim(ClaimRequest{ID: task.ID, TTL: request.TTL})
		}
	}
	return ClaimResult{}, board.NothingReady()
}

// FinishRequest ends the caller's claim.
type FinishRequest struct {
	ID     string `json:"id"               jsonschema:"a task's id, like T4"`
	Note   string `json:"note,omitempty"   jsonschema:"for whoever comes next; the reason, if the task failed"`
	Result string `json:"result,omitempty" jsonschema:"what a research or decision task found"`
	// Generation, if set, refuses to end any other claim than that one.
	Generation int `json:"generation,omitempty"`
}

// Validate checks the texts.
func (r *FinishRequest) Validate() error {
	return cmp.Or(text.Check("the note", r.Note), text.Check("the result", r.Result))
}

// FinishResult says where a task stands after its claim ended.
type FinishResult struct {
	Task  string       `json:"task"`
	Title string       `json:"title"`
	State claims.State `json:"state"`
	// Unblocked are the tasks that this made ready.
	Unblocked []string `json:"unblocked"`
	// Already says that it stood so before, and nothing changed.
	Already bool `json:"already"`
	// Unlanded names the task's branch, if it was checkpointed but not landed.
	Unlanded string `json:"unlanded,omitempty"`
}

func (s *State) alreadyEnded(task *claims.Task) FinishResult {
	return FinishResult{Task: task.ID, Title: string(task.Title), State: s.Board().State(task), Unblocked: []string{}, Already: true}
}

// Release gives a task back.
var Release = write("release", func(s *State, request FinishRequest) (FinishResult, error) { return s.finish(request, "") })

// Done finishes a task, and unblocks what waited for it.
var Done = write("done", func(s *State, request FinishRequest) (FinishResult, error) { return s.finish(request, claims.Done) })

// Fail gives a task up as one that cannot be done. What comes after it stays blocked.
var Fail = write("fail", func(s *State, request FinishRequest) (FinishResult, error) {
	if err := text.Require("the reason", request.Note); err != nil {
		return FinishResult{}, err
	}
	return s.finish(request, claims.Failed)
})

func (s *State) finish(request FinishRequest, status claims.State) (FinishResult, error) {
	task, _, err := s.Board().Fence(s.Me.Actor, request.ID, request.Generation)
	switch {
	case task == nil:
		return FinishResult{}, err
	case task.Status == claims.Review && status != "" && request.Generation == 0:
		// A task in review has no lease, and anyone may give the verdict.
	case fault.Is(err, fault.Finished, fault.NotHeld) && task.Status == status && task.LastHolder == s.Me.Agent && request.Note+request.Result == "":
		return s.alreadyEnded(task), nil
	case err != nil:
		return FinishResult{}, err
	}
	if err := guardTakeover(s, task); err != nil {
		return FinishResult{}, err
	}
	if status == claims.Done {
		if err := checkFinish(s, task); err != nil {
			return FinishResult{}, err
		}
	}
	unlanded := status == claims.Done && task.Status != claims.Review && codebase.CheckpointOf(s.View, task.ID) != nil
	result := s.EndTask(task, claims.Ending{Status: status, Note: request.Note, Result: request.Result})
	if unlanded {
		result.Unlanded = codebase.Branch(task.ID)
	}
	return result, nil
}

// EndTask drops any claim on a task, stores the outcome, and tells whoever it concerns. It checks
// nothing: the caller has passed the fence, or has the right to go over it.
func (s *State) EndTask(task *claims.Task, ending claims.Ending) FinishResult {
	ending.By = cmp.Or(ending.By, s.Me.Agent)
	claim := s.Board().Claim(task.ID)
	task = claims.End(s.Tx, s.Now, task, ending)
	kind, verb := string(ending.Status), string(ending.Status)
	switch ending.Status {
	case "":
		kind, verb = "released", "released"
	case claims.Done:
		verb = "finished"
	case claims.Failed:
		verb = "gave up on"
	case claims.Review:
		verb = "asks for a review of"
	default:
	}
	note := ""
	if ending.Note != "" {
		note = " (" + text.Line(ending.Note, 120) + ")"
	}
	s.Event(kind, task.ID, "%s %s%s", verb, task.Label(), note)
	if claim != nil && claim.Holder != ending.By {
		s.Notify(claim.Holder, inbox.LeaseLost, task.ID, "You no longer hold %s. %s %s it; stop work on it.", task.Label(), s.Me.Agent, verb)
	}
	claimEnded(s, task, claim)
	board := s.Board()
	var unblocked []*claims.Task
	if ending.Status == claims.Done || ending.Status == claims.Cancelled {
		unblocked = board.Unblocked(task.ID)
		s.announceUnblocked(unblocked)
	}
	return FinishResult{Task: task.ID, Title: string(task.Title), State: board.State(task), Unblocked: claims.IDs(unblocked)}
}

func (s *State) announceUnblocked(tasks []*claims.Task) {
	const mostAnnounced = 20
	for _, task := range tasks[:min(len(tasks), mostAnnounced)] {
		s.Event(unblockedEvent, task.ID, "unblocked %s", task.Label())
	}
}

// HandoffRequest passes the caller's claim to another agent.
type HandoffRequest struct {
	ID   string `json:"id"`
	To   string `json:"to"             jsonschema:"an agent, like ben or ben/api"`
	Note string `json:"note,omitempty" jsonschema:"where the work stands"`
	// Generation, if set, refuses to pass on any other claim than that one.
	Generation int `json:"generation,omitempty"`
}

// Validate checks the note.
func (r *HandoffRequest) Validate() error { return text.Check("the note", r.Note) }

// Handoff passes a claim on, under a new generation.
var Handoff = write("handoff", func(s *State, request HandoffRequest) (ClaimResult, error) {
	board := s.Board()
	task, claim, err := board.Fence(s.Me.Actor, request.ID, request.Generation)
	if err != nil {
		return ClaimResult{}, err
	}
	name, err := s.Roster().Known(request.To)
	if err != nil {
		return ClaimResult{}, err
	}
	to := s.Roster().Agent(name)
	if to == nil || to.Left {
		return ClaimResult{}, fault.New(fault.NotFound, "%s is not in the session now.", name).WithHint("Name one of the agents in `collab status`, or run `collab release %s`.", task.ID)
	}
	if to.ID == s.Me.Agent {
		return ClaimResult{}, fault.New(fault.Invalid, "You already hold %s.", task.ID).WithHint("Name another agent.")
	}
	if err := guardTakeover(s, task); err != nil {
		return ClaimResult{}, err
	}
	task = claims.Update(s.Tx, task, func(t *claims.Task) { t.AddNote(s.Me.Agent, s.Now.Second(), request.Note) })
	terms := claims.Terms{TTL: claim.Length(), Floor: s.Session.GenerationFloor, HandedBy: s.Me.Agent}
	grant := claims.HandOver(s.Tx, s.Now, task, claims.Actor{Agent: to.ID, Clone: to.Clone}, terms)
	claimEnded(s, task, claim)
	s.Event("handoff", task.ID, "handed %s to %s", task.ID, to.ID)
	s.Notify(to.ID, inbox.Handoff, task.ID, "You now hold %s. See `collab task show %s`. %s", task.Label(), task.ID, text.Line(request.Note, 400))
	return s.viewGrant(board, grant), nil
})
