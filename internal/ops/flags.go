package ops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"collab/brainstorm"
	"collab/claims"
	"collab/flags"
	"collab/gitstate"
	"collab/internal/domain/inbox"
	"collab/internal/domain/presence"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

func flagOps() []Operation { return []Operation{FlagAdd, FlagList, FlagShow, FlagAck, Override} }

// FlagView is a flag as users see it.
type FlagView = flags.Flag

// maxNoticeText is how much of a decision or reason a notice repeats.
const maxNoticeText = 1000

// taskGraph is the board as the flags package sees it.
type taskGraph struct{ board claims.Board }

func (g taskGraph) Dependents(id string) []string { return claims.IDs(g.board.Dependents(id)) }

func (g taskGraph) Dependencies(id string) []string {
	if task := g.board.Find(id); task != nil {
		return task.After
	}
	return nil
}

func (g taskGraph) Started(id string) bool {
	task := g.board.Find(id)
	return task != nil && task.Status != claims.Cancelled && (!task.Open() || task.Generation > 0 || g.board.Claim(id) != nil)
}

// RankedFlags returns the flags that keep accepts, open ones first and then by what rests on them.
func (s *State) RankedFlags(keep func(*flags.Flag) bool) []flags.Ranked {
	kept := slices.DeleteFunc(slices.Clone(flags.Load(s.View).All), func(flag *flags.Flag) bool { return !keep(flag) })
	return flags.Rank(taskGraph{s.Board()}, kept)
}

// statusFlags are the flags that still wait for someone: a reviewer, or a holder.
func statusFlags(s *State) (views []FlagView) {
	board := s.Board()
	held := func(task string) bool { return board.Claim(task) != nil }
	for _, ranked := range s.RankedFlags(func(flag *flags.Flag) bool {
		return flag.Status == flags.Open || slices.ContainsFunc(flag.Awaiting, held)
	}) {
		views = append(views, ranked.Flag)
	}
	return views
}

// decisionsFor are the decisions in force for whoever works on a task.
func decisionsFor(s *State, task *claims.Task) (views []FlagView) {
	for _, flag := range flags.Load(s.View).InForce(taskGraph{s.Board()}, task.ID) {
		views = append(views, flag.AsDecision())
	}
	return views
}

// FlagAddRequest is a choice that the caller has made, and goes on with.
type FlagAddRequest struct {
	Task         string   `json:"task"                   jsonschema:"a task that you hold, like T4"`
	Decision     string   `json:"decision"               jsonschema:"what you chose"`
	Why          string   `json:"why,omitempty"`
	Alternatives []string `json:"alternatives,omitempty" jsonschema:"what else you considered"`
}

func (r *FlagAddRequest) draft() flags.Draft {
	return flags.Draft{Task: r.Task, Decision: r.Decision, Why: r.Why, Alternatives: r.Alternatives}
}

// Validate checks the texts.
func (r *FlagAddRequest) Validate() error { return r.draft().Check() }

// FlagAddResult is a flag that the remote has, or that is queued.
type FlagAddResult struct {
	Receipt
	Task     string   `json:"task"`
	Notified []string `json:"notified"`
}

// FlagAdd records a decision on a task that the caller holds.
var FlagAdd = queued("flag add", func(s *State, request FlagAddRequest) (FlagAddResult, error) {
	task, _, err := s.Board().Fence(s.Me.Actor, request.Task, 0)
	if err != nil && (s.Delivery == nil || s.Delivery.Attended) {
		return FlagAddResult{}, outsideTask(err, task)
	}
	draft := request.draft()
	if task != nil {
		draft.Task, draft.Reviewers = task.ID, s.reviewers(task, request.Decision)
	}
	flag, err := s.RaiseFlag(draft)
	if err != nil {
		return FlagAddResult{}, err
	}
	return FlagAddResult{Receipt: Receipt{ID: flag.ID}, Task: flag.Task, Notified: flag.Reviewers}, nil
})

func outsideTask(err error, task *claims.Task) error {
	if !fault.Is(err, fault.NotHeld, fault.Held, fault.Finished) {
		return err
	}
	return fault.From(err).WithHint("A flag is for a choice made while working on a task that you hold. Claim %s first, or ask a person: collab ask auto \"...\"", task.ID)
}

// reviewers are a task's contributors or, if none is in the session, the best stand-in.
func (s *State) reviewers(task *claims.Task, decision string) []string {
	people := s.candidates("")
	present := func(handle string) bool {
		return slices.ContainsFunc(people, func(person brainstorm.Candidate) bool { return person.Handle == handle })
	}
	contributors := make([]string, len(task.Contributors))
	for i, contributor := range task.Contributors {
		contributors[i] = presence.Handle(presence.Normal(contributor))
	}
	if slices.ContainsFunc(contributors, present) {
		return contributors
	}
	if _, scores := brainstorm.Route(s.View, string(task.Title)+"\n"+decision, s.candidates(s.Me.Handle)); len(scores) > 0 && scores[0].Score > 0 {
		return []string{scores[0].Handle}
	}
	if creator := presence.Handle(task.CreatedBy); creator != s.Me.Handle && present(creator) {
		return []string{creator}
	}
	return []string{presence.Everyone}
}

// RaiseFlag records a decision by the caller within a transaction, and tells its reviewers. It
// does not check that the caller holds the task.
func (s *State) RaiseFlag(draft flags.Draft) (*flags.Flag, error) {
	at := s.Now.Second()
	if s.Delivery != nil {
		draft.Alias, at = s.Delivery.Ref, s.Delivery.At
	}
	if draft.Author = cmp.Or(draft.Author, s.Me.Agent); len(draft.Reviewers) > 0 {
		draft.Notice = inbox.Last(s.View) + 1
	}
	flag, err := flags.Add(s.Tx, draft, at)
	if err != nil || len(draft.Reviewers) == 0 {
		return flag, err
	}
	notice := inbox.Message{Kind: inbox.Flag, To: draft.Reviewers, Subject: flag.ID, Text: gitstate.Text(fmt.Sprintf(
		"Decided and went on (%s): %s\nA person can accept it with `collab flag ack %s`, or change it with `collab override %s DECISION`.", flag.Label(), ruling(flag), flag.ID, flag.ID))}
	if draft.Persona {
		notice.Via = "persona"
	}
	s.Post(notice)
	return flag, nil
}

// ruling is the decision in force and its reason, for a notice.
func ruling(flag *flags.Flag) string {
	if flag.Why == "" {
		return text.Line(string(flag.Decision), maxNoticeText)
	}
	return text.Line(string(flag.Decision), maxNoticeText) + "\nWhy: " + text.Line(string(flag.Why), maxNoticeText)
}

// FlagListRequest narrows the list.
type FlagListRequest struct {
	Task string `json:"task,omitempty" jsonschema:"only the flags on this task"`
	Open bool   `json:"open,omitempty" jsonschema:"only those that nobody has reviewed"`
}

// FlagListResult is flags, open ones first and then by how much work rests on them.
type FlagListResult struct {
	Flags []flags.Ranked `json:"flags"`
	Freshness
}

// FlagList lists flags.
var FlagList = read("flags", func(s *State, request FlagListRequest) (FlagListResult, error) {
	if request.Task != "" {
		if _, err := s.Board().Task(request.Task); err != nil {
			return FlagListResult{}, err
		}
	}
	return FlagListResult{Freshness: s.Freshness(), Flags: s.RankedFlags(func(flag *flags.Flag) bool {
		return (!request.Open || flag.Status == flags.Open) && (request.Task == "" || claims.Key(flag.Task) == claims.Key(request.Task))
	})}, nil
})

// FlagRequest names a flag.
type FlagRequest struct {
	ID string `json:"id" jsonschema:"a flag's id, like F1"`
}

// FlagDetail is a flag, with what an override would send back for rework now.
type FlagDetail struct {
	FlagView
	Title       string   `json:"title"`
	WouldRework []string `json:"would_rework"`
	// PrivateWhy is the persona's reason, which only its owner's clone has.
	PrivateWhy string `json:"private_why,omitempty"`
	Freshness
}

// FlagShow describes one flag.
var FlagShow = read("flag show", func(s *State, request FlagRequest) (FlagDetail, error) {
	flag, err := flags.Load(s.View).Find(request.ID)
	if err != nil {
		return FlagDetail{}, err
	}
	detail := FlagDetail{FlagView: *flag, WouldRework: claims.IDs(s.restingOn(flag)), PrivateWhy: s.personaReason(flag), Freshness: s.Freshness()}
	if task := s.Board().Find(flag.Task); task != nil {
		detail.Title = string(task.Title)
	}
	return detail, nil
})

// FlagAckRequest names one or more flags.
type FlagAckRequest struct {
	IDs []string `json:"ids" jsonschema:"ids of flags, like F1"`
}

// Validate refuses an empty list.
func (r *FlagAckRequest) Validate() error {
	if strings.TrimSpace(strings.Join(r.IDs, "")) == "" {
		return fault.New(fault.Invalid, "Name the flag to acknowledge.").WithHint("`collab flags` lists them.")
	}
	return nil
}

// FlagAckResult is the flags as they now stand. ID is the first one's.
type FlagAckResult struct {
	Receipt
	Flags []FlagView `json:"flags"`
	// Cleared are the caller's tasks for which it has now acknowledged an override.
	Cleared []string `json:"cleared"`
}

// FlagAck is a person's acceptance of open flags, or a holder's word that it has taken in an override.
var FlagAck = write("flag ack", func(s *State, request FlagAckRequest) (FlagAckResult, error) {
	result := FlagAckResult{Cleared: []string{}}
	inPerson := !s.Me.ByModel && s.call.Caller.Agent == ""
	for _, id := range request.IDs {
		flag, err := flags.Load(s.View).Find(id)
		if err == nil {
			mine := s.awaitingMe(flag)
			result.Cleared = append(result.Cleared, mine...)
			flag, err = flags.Acknowledge(s.Tx, flag, flags.Ack{By: s.Me.Agent, InPerson: inPerson, Held: mine})
		}
		if err != nil {
			return FlagAckResult{}, err
		}
		s.ackNotices(flag)
		result.ID, result.Flags = cmp.Or(result.ID, flag.ID), append(result.Flags, *flag)
	}
	return result, nil
})

// ackNotices takes what was said about a flag out of the caller's inbox.
func (s *State) ackNotices(flag *flags.Flag) {
	numbers, reader := []int{flag.Notice}, s.Reader()
	for _, change := range flag.History {
		numbers = append(numbers, change.Notice)
	}
	for _, number := range numbers {
		if notice := inbox.Get(s.View, number).Value; notice != nil && notice.Subject == flag.ID {
			if _, concerns := notice.RankFor(reader); concerns {
				inbox.Ack(s.Tx, reader, notice)
			}
		}
	}
}
