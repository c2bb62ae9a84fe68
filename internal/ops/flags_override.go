package ops

import (
	"cmp"
	"fmt"
	"slices"

	"collab/claims"
	"collab/flags"
	"collab/gitstate"
	"collab/internal/domain/inbox"
	"collab/internal/leaf/text"
)

// OverrideRequest replaces a flag's decision.
type OverrideRequest struct {
	ID       string `json:"id"                jsonschema:"a flag's id, like F1"`
	Decision string `json:"decision"          jsonschema:"what is to be done instead"`
	Why      string `json:"why,omitempty"`
	Replace  int    `json:"replace,omitempty" jsonschema:"to replace someone's override on purpose: the number that the refusal gave"`
}

// Validate checks the texts.
func (r *OverrideRequest) Validate() error {
	return cmp.Or(text.Require("the decision", r.Decision), text.Check("the reason", r.Why))
}

// OverrideResult says what an override set in motion.
type OverrideResult struct {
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
}

// Override replaces a decision, and sends what rested on it back for rework.
var Override = write("override", (*State).Override)

// Override replaces a decision within a transaction.
func (s *State) Override(request OverrideRequest) (OverrideResult, error) {
	flag, err := flags.Load(s.View).Find(request.ID)
	if err != nil {
		return OverrideResult{}, err
	}
	verdict := flags.Ruling{Decision: request.Decision, Why: request.Why, By: s.Me.Agent, Seen: request.Replace, Notice: inbox.Last(s.View) + 1}
	result := OverrideResult{ID: flag.ID, Task: flag.Task, Rework: []string{}, Reopened: []string{}, Notified: []string{}}
	if result.Already = len(flag.History) > 0 && verdict.Repeats(flag); !result.Already {
		s.ackNotices(flag)
		verdict.Held = s.markForRework(flag, &result)
		if flag, err = flags.Override(s.Tx, flag, verdict, s.Now.Second()); err != nil {
			return OverrideResult{}, err
		}
		s.announceOverride(flag, &result)
	}
	result.Decision, result.Previous = string(flag.Decision), string(flag.History[len(flag.History)-1].Previous)
	return result, nil
}

// restingOn is a flag's task, if that exists, and its started dependents.
func (s *State) restingOn(flag *flags.Flag) (tasks []*claims.Task) {
	board := s.Board()
	if task := board.Find(flag.Task); task != nil {
		for _, id := range flags.Rework(taskGraph{board}, task.ID) {
			tasks = append(tasks, board.Find(id))
		}
	}
	return tasks
}

// markForRework returns the tasks among those it marks that are held. The caller is told like any
// other holder, since a person and their agent can be one and the same to collab.
func (s *State) markForRework(flag *flags.Flag, result *OverrideResult) (held []string) {
	board := s.Board()
	for _, task := range s.restingOn(flag) {
		result.Rework = append(result.Rework, task.ID)
		if task.Status == claims.Done || task.Status == claims.Review {
			task, result.Reopened = claims.Reopen(s.Tx, task), append(result.Reopened, task.ID)
		}
		if !slices.Contains(task.Rework, flag.ID) {
			claims.Update(s.Tx, task, func(t *claims.Task) { t.Rework = append(slices.Clip(t.Rework), flag.ID) })
		}
		if claim := board.Claim(task.ID); claim != nil {
			held, result.Notified = append(held, task.ID), append(result.Notified, claim.Holder)
		}
	}
	return held
}

func (s *State) announceOverride(flag *flags.Flag, result *OverrideResult) {
	if len(result.Reopened) > 0 {
		s.Event("reopened", result.Reopened[0], "reopened %s for rework after %s", text.List(result.Reopened, 10), flag.ID)
		board := s.Board()
		s.announceUnblocked(slices.DeleteFunc(s.restingOn(flag), func(task *claims.Task) bool {
			return board.State(task) != claims.Ready
		}))
	}
	if flag.Author != s.Me.Agent && flag.Author != "" || flag.Persona {
		result.Notified = append(result.Notified, flag.Author)
	}
	slices.Sort(result.Notified)
	if result.Notified = slices.Compact(result.Notified); len(result.Notified) == 0 {
		return
	}
	notice := fmt.Sprintf("%s overrode %s. In force now: %s\nNo longer: %s", flag.DecidedBy(), flag.Label(), ruling(flag), text.Line(string(flag.History[len(flag.History)-1].Previous), 200))
	if len(result.Rework) > 0 {
		notice += fmt.Sprintf("\nMarked for rework: %s. If you hold one, bring it in line and run `collab flag ack %s`; until then it cannot be finished.", text.List(result.Rework, 20), flag.ID)
	}
	s.Post(inbox.Message{Kind: inbox.Override, Agents: result.Notified, Subject: flag.ID, Text: gitstate.Text(notice)})
}

// checkFinish refuses to let the caller finish or land a task.
func checkFinish(s *State, task *claims.Task) error { return flags.Load(s.View).MayFinish(task.ID) }

// awaitingMe lists the caller's tasks for which it has yet to acknowledge a flag's override.
func (s *State) awaitingMe(flag *flags.Flag) []string {
	board := s.Board()
	return slices.DeleteFunc(slices.Clone(flag.Awaiting), func(task string) bool { return !board.Claim(task).HeldBy(s.Me.Actor) })
}

// acknowledged confirms an override if the message is the notice of the latest one. No other notice changes a flag.
func acknowledged(s *State, message *inbox.Message) (err error) {
	if message.Kind != inbox.Override {
		return nil
	}
	if flag, _ := flags.Load(s.View).Find(message.Subject); flag != nil && len(flag.History) > 0 && flag.History[len(flag.History)-1].Notice == message.Number {
		_, err = flags.Heed(s.Tx, flag, s.Me.Agent, s.awaitingMe(flag))
	}
	return err
}
