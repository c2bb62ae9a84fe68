package ops

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"collab/claims"
	"collab/flags"
	"collab/gitstate"
	"collab/internal/domain/presence"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

func logOps() []Operation { return []Operation{Log} }

// mostLogged bounds the events that one call looks through.
const mostLogged = 20_000

// LogRequest chooses events.
type LogRequest struct {
	Since string `json:"since,omitempty" jsonschema:"a length like 8h or 2d, or a time like 23:00 or 2030-05-04; adds a digest of what happened since"`
	About string `json:"about,omitempty" jsonschema:"only what happened to this task or flag"`
	By    string `json:"by,omitempty"    jsonschema:"only what this person or agent did"`
	Limit int    `json:"limit,omitempty" jsonschema:"at most this many events, the latest; 50 by default, or all with since"`
}

// Validate turns a local time into an absolute one while it is still in the caller's time zone.
// A length stays one, to be counted back from the host's clock.
func (r *LogRequest) Validate() (err error) {
	r.Since, err = normalSince(strings.TrimSpace(r.Since), time.Now())
	return cmp.Or(err, (&ListRequest{Limit: r.Limit}).Validate())
}

// normalSince returns nothing, a Go duration or an RFC 3339 time.
func normalSince(since string, now time.Time) (string, error) {
	const day, mostDays = 24 * time.Hour, 10_000
	if length, err := time.ParseDuration(since); since == "" || err == nil && length > 0 {
		return since, nil
	}
	if digits, inDays := strings.CutSuffix(since, "d"); inDays {
		if days, err := strconv.Atoi(digits); err == nil && days > 0 {
			return (time.Duration(min(days, mostDays)) * day).String(), nil
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, since, now.Location()); err == nil {
			if at.After(now) {
				return "", fault.New(fault.Invalid, "--since %s is in the future.", since).WithHint("Give a time that has passed, or a length like 8h.")
			}
			return at.Format(time.RFC3339), nil
		}
	}
	clock, err := time.Parse("15:04", since)
	if err != nil {
		return "", fault.New(fault.Invalid, "--since cannot be %q.", text.Line(since, 40)).
			WithHint(`Give a length (8h, 2d), a local time (23:00, "2030-05-04 23:00") or an RFC 3339 time.`)
	}
	at := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
	if at.After(now) {
		at = at.AddDate(0, 0, -1)
	}
	return at.Format(time.RFC3339), nil
}

func (r *LogRequest) start(now time.Time) time.Time {
	if length, err := time.ParseDuration(r.Since); err == nil {
		return now.Add(-length)
	}
	at, _ := time.Parse(time.RFC3339, r.Since) // Validated: if it is no time, it is empty.
	return at.UTC()
}

func (r *LogRequest) wants(update Update) bool {
	by := presence.Normal(r.By)
	return (r.About == "" || claims.Key(update.Subject) == claims.Key(r.About)) && (by == "" || update.By == by || presence.Handle(update.By) == by)
}

// unknown tells a mistyped filter from one that only has no events.
func (r *LogRequest) unknown(s *State) error {
	if r.About != "" && s.Board().Find(r.About) == nil {
		if flag, _ := flags.Load(s.View).Find(r.About); flag == nil {
			return fault.New(fault.NotFound, "There is no task or flag %s.", text.Line(r.About, 40)).WithHint("See them with `collab task list` and `collab flags`.")
		}
	}
	if r.By == "" {
		return nil
	}
	_, err := s.Roster().Known(presence.Normal(r.By))
	return err
}

// LogResult is events, oldest first.
type LogResult struct {
	Events []Update `json:"events"`
	// Earlier says that the limit left out older events.
	Earlier bool      `json:"earlier"`
	Since   time.Time `json:"since,omitzero"`
	// Digest sums up the events since then, whatever the limit.
	Digest      *Digest            `json:"digest,omitempty"`
	Stale       bool               `json:"stale"`
	StaleReason gitstate.Staleness `json:"stale_reason,omitempty"`
	SyncedAt    time.Time          `json:"synced_at"`
}

// Log reads the branch's history.
var Log = hosted("log", func(ctx context.Context, c *Call, request LogRequest) (result LogResult, err error) {
	err = c.Read(ctx, func(s *State) error {
		result = LogResult{Since: request.start(s.Now.Second()), Stale: s.Stale, StaleReason: s.StaleReason, SyncedAt: s.SyncedAt()}
		limit, scanned := min(cmp.Or(request.Limit, defaultItems), mostLogged), mostLogged
		if request.Since != "" {
			limit = cmp.Or(request.Limit, mostLogged)
		} else if request.About+request.By == "" {
			scanned = limit + 1
		}
		updates := s.Updates(ctx, scanned, result.Since)
		cut := len(updates) == mostLogged
		updates = slices.DeleteFunc(updates, func(update Update) bool { return !request.wants(update) })
		if len(updates) == 0 {
			if err := request.unknown(s); err != nil {
				return err
			}
		}
		for i, update := range updates {
			updates[i], _ = s.withWorkerWords(update)
		}
		result.Events, result.Earlier = updates[max(len(updates)-limit, 0):], cut || len(updates) > limit
		if request.Since != "" {
			result.Digest = s.digest(updates)
		}
		return nil
	})
	return result, err
}).reading()
