package team

import (
	"cmp"
	"fmt"
	"slices"

	"collab/claims"
	"collab/flags"
	"collab/gitstate/tree"
	"collab/internal/domain/inbox"
	"collab/internal/domain/queue"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// taskGraph is the board as the flags package sees it.
type taskGraph struct{ board claims.Board }

// Dependents includes a split task's parts, since what was decided for the whole binds them.
func (g taskGraph) Dependents(id string) []string {
	dependents := claims.IDs(g.board.Dependents(id))
	if task := g.board.Find(id); task != nil {
		return append(dependents, task.Parts...)
	}
	return dependents
}

func (g taskGraph) Dependencies(id string) []string {
	if task := g.board.Find(id); task != nil {
		return list.Without(append(slices.Clip(task.After), task.PartOf), "")
	}
	return nil
}

func (g taskGraph) Started(id string) bool {
	task := g.board.Find(id)
	return task != nil && task.Status != claims.Cancelled && (!task.Open() || task.Generation > 0 || g.board.Claim(id) != nil)
}

func (g taskGraph) Cancelled(id string) bool {
	task := g.board.Find(id)
	return task == nil || task.Status == claims.Cancelled
}

// RankedFlags returns the flags that keep accepts, open ones first and then by what rests on them.
func (r *Reader) RankedFlags(keep func(*flags.Flag) bool) []flags.Ranked {
	return flags.Rank(taskGraph{r.Board()}, list.Keep(r.Flags().All, keep))
}

// DecisionsFor are the decisions in force for whoever works on a task.
func (r *Reader) DecisionsFor(task *claims.Task) []flags.Flag {
	return list.Map(r.Flags().InForce(taskGraph{r.Board()}, task.ID), (*flags.Flag).AsDecision)
}

// RestingOn is a flag's task, if that exists, and its started dependents.
func (r *Reader) RestingOn(flag *flags.Flag) []*claims.Task {
	board := r.Board()
	if task := board.Find(flag.Task); task != nil {
		return list.Map(flags.Rework(taskGraph{board}, task.ID), board.Find)
	}
	return nil
}

// AwaitingMe lists the caller's tasks for which it has yet to acknowledge a flag's override.
func (r *Reader) AwaitingMe(flag *flags.Flag) []string {
	board := r.Board()
	return list.Keep(flag.Awaiting, func(task string) bool { return board.Claim(task).HeldBy(r.Me.Actor) })
}

// RaiseFlag records a decision, and tells its reviewers. It does not check that the caller holds the task.
func (w *Writer) RaiseFlag(draft flags.Draft) (*flags.Flag, error) {
	draft.Alias, draft.Author = cmp.Or(draft.Alias, w.Ref), cmp.Or(draft.Author, w.Me.Agent)
	if len(draft.Reviewers) > 0 {
		draft.Notice = inbox.Last(w.View) + 1
	}
	flag, err := flags.Add(w.Tx, draft, w.AskedAt)
	if err != nil || len(draft.Reviewers) == 0 {
		return flag, err
	}
	notice := inbox.Message{Kind: inbox.Flag, To: draft.Reviewers, Subject: flag.ID, Text: tree.Text(fmt.Sprintf(
		"Decided and went on (%s): %s\nA person can accept it (collab flag ack %s), or change it with `collab override %[3]s DECISION`.", flag.Label(), ruling(flag), flag.ID))}
	if draft.Persona {
		notice.Via = "persona"
	}
	w.Post(notice)
	return flag, nil
}

// ruling is the decision in force and its reason, for a notice.
func ruling(flag *flags.Flag) string {
	const longest = 1000
	if flag.Why == "" {
		return text.Line(string(flag.Decision), longest)
	}
	return text.Line(string(flag.Decision), longest) + "\nWhy: " + text.Line(string(flag.Why), longest)
}

// AckNotices takes what was said about a flag out of the caller's inbox.
func (w *Writer) AckNotices(flag *flags.Flag) {
	numbers, me := []int{flag.Notice}, w.Recipient()
	for _, change := range flag.History {
		numbers = append(numbers, change.Notice)
	}
	for _, number := range numbers {
		if notice := inbox.Get(w.View, number); notice != nil && notice.Subject == flag.ID {
			if _, concerns := notice.RankFor(me); concerns {
				inbox.Ack(w.Tx, me, notice)
			}
		}
	}
}

// Overridden says what an override set in motion.
type Overridden struct {
	ID       string `json:"id"`
	Task     string `json:"task"`
	Decision string `json:"decision"`
	Previous string `json:"previous"`
	// Rework is the flag's task and its started dependents, and Reopened those that had been handed in.
	Rework   []string `json:"rework"`
	Reopened []string `json:"reopened"`
	Notified []string `json:"notified"`
	// Already says that this override was in force before, and nothing changed.
	Already bool `json:"already"`
	// By is whose override is in force.
	By string `json:"by"`
}

// Override replaces a flag's decision with the caller's, and sends what rested on it back for rework.
func (w *Writer) Override(flag *flags.Flag, verdict flags.Ruling) (result Overridden, err error) {
	verdict.By, verdict.Notice = w.Me.Agent, inbox.Last(w.View)+1
	result = Overridden{ID: flag.ID, Task: flag.Task, Rework: []string{}, Reopened: []string{}, Notified: []string{}}
	result.Already = len(flag.History) > 0 && verdict.Repeats(flag)
	if !result.Already {
		w.AckNotices(flag)
		verdict.Held = w.markForRework(flag, &result)
		if flag, err = flags.Override(w.Tx, flag, verdict, w.Now.Second()); err != nil {
			return Overridden{}, err
		}
	}
	result.By = flag.DecidedBy()
	result.Decision, result.Previous = string(flag.Decision), string(flag.History[len(flag.History)-1].Previous)
	if !result.Already {
		w.announceOverride(flag, &result)
	}
	return result, nil
}

// markForRework returns the tasks among those it marks that are held. The caller is told like any
// other holder, since a person and their agent can be one and the same to collab.
func (w *Writer) markForRework(flag *flags.Flag, result *Overridden) (held []string) {
	board := w.Board()
	for _, task := range w.RestingOn(flag) {
		result.Rework = append(result.Rework, task.ID)
		queue.Remove(w.Tx, task.ID)
		if task.Status == claims.Done || task.Status == claims.Review {
			task, result.Reopened = claims.Reopen(w.Tx, task), append(result.Reopened, task.ID)
		}
		if !slices.Contains(task.Rework, flag.ID) {
			claims.Update(w.Tx, task, func(t *claims.Task) { t.Rework = append(slices.Clip(t.Rework), flag.ID) })
		}
		if claim := board.Claim(task.ID); claim != nil {
			held, result.Notified = append(held, task.ID), append(result.Notified, claim.Holder)
		}
	}
	return held
}

func (w *Writer) announceOverride(flag *flags.Flag, result *Overridden) {
	if len(result.Reopened) > 0 {
		w.Event("reopened", result.Reopened[0], "reopened %s for rework after %s", text.List(result.Reopened, 10), flag.ID)
		w.AnnounceReady(w.RestingOn(flag))
	}
	if flag.Author != w.Me.Agent && flag.Author != "" || flag.Persona {
		result.Notified = append(result.Notified, flag.Author)
	}
	if len(result.Notified) == 0 {
		return
	}
	result.Notified = list.Union(result.Notified)
	notice := fmt.Sprintf("%s overrode %s. In force now: %s\nNo longer: %s", flag.DecidedBy(), flag.Label(), ruling(flag), text.Line(result.Previous, 200))
	if len(result.Rework) > 0 {
		notice += fmt.Sprintf("\nMarked for rework: %s. If you hold one, bring it in line and run `collab flag ack %s`; until then it cannot be finished.", text.List(result.Rework, 20), flag.ID)
	}
	w.Post(inbox.Message{Kind: inbox.Override, Agents: result.Notified, Subject: flag.ID, Text: tree.Text(notice)})
}
