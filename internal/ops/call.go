package ops

import (
	"cmp"
	"context"

	"github.com/go-git/go-git/v5/plumbing"

	"collab/gitstate/transport"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	recovery "collab/recover"
)

const defaultRemote = "origin"

// Call is one caller's access to the state, for the length of one operation.
type Call struct {
	Service *Service
	Caller  Caller

	request Request
	link    *link
	// participant is nil for someone who only reads; outsider then says why.
	participant *recovery.Participant
	outsider    error
	seat        seat
	wrote       bool
}

// means reports whether the caller asks about the session that the clone has joined.
func (c Caller) means(participant *recovery.Participant) bool {
	return cmp.Or(text.Redact(c.Remote), participant.Remote) == participant.Remote && cmp.Or(c.Branch, participant.Branch) == participant.Branch
}

// facts reads what the markers alone can tell.
func (s *Service) facts() (*recovery.Participant, recovery.Facts) {
	participant, marker := s.markers.Participant()
	facts := recovery.Facts{Participant: marker, Enabled: s.markers.Enabled()}
	facts.Copied = participant != nil && participant.Folder != s.Repo.Common && participant.FolderID != proc.FileID(s.Repo.Common)
	return participant, facts
}

func repointed(participant *recovery.Participant, endpoint transport.Endpoint) bool {
	return transport.Canonical(participant.URL) != transport.Canonical(endpoint.URL)
}

func needsRecovery(diagnosis recovery.Diagnosis) error {
	return fault.New(fault.NeedsRecovery, "%s", diagnosis.Finding).WithHint("Run `collab recover`: it shows its remedy before it acts.")
}

func errReplaced() error {
	return fault.New(fault.NeedsRecovery, "%s", recovery.Classify(recovery.Facts{Participant: recovery.Present, Enabled: true, Replaced: true}).Finding).
		WithHint("`collab recover` offers to bring the old one back; `collab join` lets it go.")
}

func notJoined(why string) *fault.Error {
	return fault.New(fault.NotJoined, "%s", why).WithHint("Run `collab join`, or `collab start` if your team has no session yet.")
}

func (s *Service) open(ctx context.Context, request Request) (*Call, error) {
	caller := request.Caller
	participant, facts := s.facts()
	remote, branch := s.locate(ctx, caller, participant)
	call, err := s.reach(ctx, caller, remote, branch)
	if err != nil {
		return nil, err
	}
	call.request = request
	ours := participant != nil && caller.means(participant)
	facts.Repointed = ours && repointed(participant, call.link.endpoint)
	switch diagnosis := recovery.Classify(facts); {
	case diagnosis.Class == recovery.Inactive:
	case diagnosis.Class == recovery.StaleParticipant:
		call.outsider = notJoined(diagnosis.Finding).WithHint("Run `collab recover` to tidy up, or `collab join` to be in the session.")
	case diagnosis.Class == recovery.SessionMismatch:
		return nil, needsRecovery(diagnosis)
	case diagnosis.Class != recovery.Healthy:
		call.outsider = needsRecovery(diagnosis)
	case !ours:
		call.outsider = notJoined("This clone has joined another session.").WithHint("Drop --remote and --branch, or run `collab leave` first.")
	default:
		return call, call.become(participant)
	}
	cached, _ := call.link.engine.Cached() // A read reports a damaged store.
	call.goHome(cached)
	return call, nil
}

// stateLocation is what the caller names, or else what the clone joined, or else the default.
func stateLocation(caller Caller, participant *recovery.Participant) (remote, branch string) {
	if participant == nil {
		participant = &recovery.Participant{Remote: defaultRemote, Branch: session.DefaultBranch}
	}
	return cmp.Or(caller.Remote, participant.Remote), cmp.Or(caller.Branch, participant.Branch)
}

// reach opens a branch without regard to the markers.
func (s *Service) reach(ctx context.Context, caller Caller, remote, branch string) (*Call, error) {
	if err := checkBranch(branch); err != nil {
		return nil, err
	}
	endpoint, err := s.endpoint(ctx, remote)
	if err != nil {
		return nil, err
	}
	return &Call{Service: s, Caller: caller, link: s.link(endpoint, branch), outsider: notJoined("This clone is not in a session.")}, nil
}

func checkBranch(branch string) error {
	if plumbing.NewBranchReferenceName(branch).Validate() != nil || len(branch) > 200 {
		return fault.New(fault.Invalid, "%q cannot be a branch's name.", text.Line(branch, 60)).WithHint("Use letters, digits and dashes, like %s.", session.DefaultBranch)
	}
	return nil
}

// become makes the call a member's.
func (c *Call) become(participant *recovery.Participant) (err error) {
	c.participant, c.outsider = participant, nil
	c.link.writeAs(participant)
	if c.seat, err = c.Service.sit(c.Caller); err != nil || c.Caller.Background {
		return err
	}
	c.Service.mu.Lock()
	c.Service.activeAt = c.Service.Clock().Uptime
	c.Service.mu.Unlock()
	c.link.poller.Nudge()
	return nil
}

// Member returns why the caller may not write, if there is a reason.
func (c *Call) Member() error {
	if c.outsider == nil && c.seat.Left && !c.Caller.Background {
		return notJoined("This agent has left the session.").WithHint("Run `collab join` to come back.")
	}
	return c.outsider
}

// Endpoint is the remote that holds the state.
func (c *Call) Endpoint() transport.Endpoint { return c.link.endpoint }
