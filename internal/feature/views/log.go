package views

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"collab/claims"
	"collab/internal/domain/presence"
	"collab/internal/feature/messages"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	"collab/internal/state/view"
)

// Log reads the branch's history.
var Log = ops.LocalRead(spec.Op{
	Name: "log", Summary: "what the team has done; with --since, what happened while you slept",
	Details: "ID keeps to one task or flag.",
}, readLog, sayLog)

// How many events a call lists by default, and the most that it looks through.
const (
	defaultLogged = 50
	mostLogged    = 20_000
)

// LogRequest chooses events.
type LogRequest struct {
	About    string `json:"about,omitempty" cli:"[ID]"`
	Since    string `json:"since,omitempty" cli:"--since WHEN" help:"sum up what landed, was decided, was overridden and is stuck since WHEN: 8h, 2d, 23:00 or a date"`
	All      bool   `json:"-"               cli:"--all"        help:"with --since, list every event instead"`
	By       string `json:"by,omitempty"    cli:"--by NAME"    help:"only what this NAME, a person or an agent, did"`
	Limit    int    `json:"limit,omitempty" cli:"--limit N"    help:"at most the latest N events" check:"the limit"`
	NoDigest bool   `json:"no_digest,omitempty"`
}

// ForPeople leaves out the digest where they want the events themselves.
func (r *LogRequest) ForPeople() { r.NoDigest = r.All || r.About != "" }

// Validate turns a local time into an absolute one while it is still in the caller's time zone.
// A length stays one, to be counted back from the host's clock.
func (r *LogRequest) Validate() (err error) {
	r.Since, err = normalSince(strings.TrimSpace(r.Since), time.Now())
	return err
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
	at, onlyClock, ok := text.ParseMoment(since, now)
	switch {
	case !ok:
		return "", fault.New(fault.Invalid, "--since cannot be %q.", text.Line(since, 40)).
			WithHint(`Give a length (8h, 2d), a local time (23:00, "2030-05-04 23:00") or an RFC 3339 time.`)
	case at.After(now) && onlyClock:
		at = at.AddDate(0, 0, -1)
	case at.After(now):
		return "", fault.New(fault.Invalid, "--since %s is in the future.", since).WithHint("Give a time that has passed, or a length like 8h.")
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

func (r *LogRequest) wants(update ops.Update) bool {
	by := presence.Normal(r.By)
	return (r.About == "" || claims.Key(update.Subject) == claims.Key(r.About)) && (by == "" || update.By == by || presence.Handle(update.By) == by)
}

// checkNames tells a mistyped filter from one that only has no events.
func (r *LogRequest) checkNames(state *team.Reader) error {
	if r.About != "" && state.Board().Find(r.About) == nil {
		if flag, _ := state.Flags().Find(r.About); flag == nil {
			return fault.New(fault.NotFound, "There is no task or flag %s.", text.Line(r.About, 40)).WithHint("See them with `collab task list` and `collab flags`.")
		}
	}
	if r.By == "" {
		return nil
	}
	_, err := state.Roster().Known(presence.Normal(r.By))
	return err
}

// LogResult is events, oldest first.
type LogResult struct {
	Events []ops.Update `json:"events"`
	// Limit is the one that was asked for, and Earlier says that older events are left out.
	Limit   int       `json:"limit,omitempty"`
	Earlier bool      `json:"earlier"`
	Since   time.Time `json:"since,omitzero"`
	// Digest sums up the events since then, whatever the limit.
	Digest *Digest `json:"digest,omitempty"`
	view.Age
}

func readLog(r *ops.Reading, request LogRequest) (LogResult, error) {
	limit, scanned := min(cmp.Or(request.Limit, defaultLogged), mostLogged), mostLogged
	if request.Since != "" {
		limit = cmp.Or(request.Limit, mostLogged)
	} else if request.About == "" && request.By == "" {
		scanned = limit + 1
	}
	since := request.start(r.Now.Second())
	all := r.Updates(scanned, since)
	updates := list.Keep(all, request.wants)
	if len(updates) == 0 {
		if err := request.checkNames(r.Reader); err != nil {
			return LogResult{}, err
		}
	}
	for i, update := range updates {
		updates[i], _ = messages.WithWorkerWords(r.Reader, update)
	}
	result := LogResult{Events: list.Last(updates, limit), Limit: request.Limit, Earlier: len(all) == mostLogged || len(updates) > limit, Since: since}
	if request.Since != "" && !request.NoDigest {
		result.Digest = digest(r.Reader, updates)
		result.Digest.Stuck = stuckNow(r.Reader)
	}
	return result, nil
}

func sayLog(p *words.Printer, r LogResult) {
	switch {
	case r.Digest != nil:
		sayDigest(p, r)
		return
	case len(r.Events) == 0:
		p.Line("No events.")
	case r.Earlier:
		p.Line("(Earlier events are left out: raise --limit, or use --since.)")
	}
	p.Lines(list.Map(r.Events, eventLine))
}

func eventLine(update ops.Update) string {
	return words.Day(update.At) + "  " + text.Line(update.By+" "+update.Text, 4*words.TitleWidth)
}
