package ops

import (
	"context"
	"fmt"
	"strings"
	"time"

	"collab/gitstate/git"
	"collab/internal/domain/session"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
	recovery "collab/recover"
)

// The oldest git that works, and the oldest that can land and predict conflicts.
const oldestGitMinor, mergeTreeMinor = 31, 38

// Verdict is how a check came out.
type Verdict string

// Only a failure stops collab from working.
const (
	Pass    Verdict = "ok"
	Warn    Verdict = "warn"
	Failure Verdict = "fail"
)

// Finding is one check of the doctor's.
type Finding struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	Fix     string  `json:"fix,omitempty"`
}

// DoctorResult is every check that could be made.
type DoctorResult struct {
	OK     bool      `json:"ok"`
	Checks []Finding `json:"checks"`
}

func (r *DoctorResult) add(name string, verdict Verdict, detail, fix string) {
	r.Checks, r.OK = append(r.Checks, Finding{name, verdict, detail, fix}), r.OK && verdict != Failure
}

// passes adds a check that passed if err is nil.
func (r *DoctorResult) passes(name, detail string, err error) bool {
	if known := fault.From(err); known != nil {
		r.add(name, Failure, known.Message, known.Hint)
	} else {
		r.add(name, Pass, detail, "")
	}
	return err == nil
}

// Doctor checks everything that collab depends on, and names the fix for each fault.
var Doctor = flow("doctor", func(ctx context.Context, c *Client, _ None) (DoctorResult, error) {
	result := DoctorResult{OK: true}
	result.checkGit(ctx)
	participant, facts := c.Service.facts()
	remote, branch := c.Service.locate(ctx, c.Caller, participant)
	call, err := c.Service.reach(ctx, c.Caller, remote, branch)
	if err != nil {
		result.passes("remote", "", err)
	} else {
		result.passes("remote", call.link.String(), nil)
		call.participant = participant
		facts.Repointed = participant != nil && c.Caller.means(participant) && repointed(participant, call.link.endpoint)
		result.checkRemote(ctx, call)
	}
	switch diagnosis := recovery.Classify(facts); diagnosis.Class {
	case recovery.Healthy:
		result.passes("markers", "joined as "+participant.Handle, c.Service.checkSettings())
		result.checkDaemon(ctx, c)
	case recovery.Inactive:
		result.add("markers", Warn, diagnosis.Finding, "Run `collab join`, or `collab start` if your team has no session yet.")
	default:
		result.passes("markers", "", needsRecovery(diagnosis))
	}
	return result, nil
}).reading()

func (r *DoctorResult) checkGit(ctx context.Context) {
	version, err := git.Run(ctx, "", "version")
	var major, minor int
	_, _ = fmt.Sscanf(version, "git version %d.%d", &major, &minor) // What cannot be read counts as too old.
	switch {
	case err != nil || major > 2 || major == 2 && minor >= mergeTreeMinor:
		r.passes("git", version, err)
	case major == 2 && minor >= oldestGitMinor:
		r.add("git", Warn, version+" is too old for `land` and `conflicts`", fmt.Sprintf("Install git 2.%d or newer.", mergeTreeMinor))
	default:
		r.add("git", Failure, version+" is too old", fmt.Sprintf("Install git 2.%d or newer.", mergeTreeMinor))
	}
}

func (r *DoctorResult) checkRemote(ctx context.Context, call *Call) {
	engine, started := call.link.engine, time.Now()
	snapshot, err := engine.Sync(ctx)
	if call.goHome(snapshot) {
		r.passes("home", call.link.String(), nil)
		r.checkRemote(ctx, call)
		return
	}
	if err == nil {
		if record, _, unread := session.Read(snapshot.View()); unread == nil {
			err = call.checkHome(record)
		}
	}
	if err = call.explain(err); fault.Is(err, fault.NoSession) && call.participant == nil {
		r.add("read", Warn, err.Error(), fault.From(err).Hint)
	} else if !r.passes("read", fmt.Sprintf("answered in %s", time.Since(started).Round(time.Millisecond)), err) {
		return
	}
	remote, err := engine.Transport(ctx)
	if err == nil && (snapshot != nil || remote.Name() == "http") {
		r.passes("write", "the host lets you push; a rule on the branch would show only at the first write", remote.CheckWrite(ctx, snapshot.Tip()))
	}
	if how := "system git"; err == nil {
		if remote.Name() == "http" {
			how = "smart HTTP, spoken directly"
		}
		r.passes("transport", how, nil)
	}
	host, known := engine.HostTime()
	switch offset := call.Service.Clock().Wall.Sub(host).Abs(); {
	case !known:
		r.add("clock", Pass, "this transport does not tell the host's time, so a lease expires once this machine has seen it go unrenewed", "")
	case offset > time.Minute:
		r.add("clock", Warn, fmt.Sprintf("this machine's clock is %s off the host's; leases go by the host's", text.Span(offset)), "Turn on automatic time setting.")
	default:
		r.add("clock", Pass, fmt.Sprintf("%s off the host's", text.Span(offset)), "")
	}
}

func (r *DoctorResult) checkDaemon(ctx context.Context, c *Client) {
	const manual = "leases are renewed only by your own writes"
	if c.Daemon == nil {
		r.add("daemon", Warn, "off, so "+manual, "Unset COLLAB_NO_DAEMON.")
	} else if err, info := c.Daemon.Start(ctx), c.Daemon.Info(ctx); info.Running {
		r.add("daemon", Pass, fmt.Sprintf("running as process %d", info.PID), "")
	} else if info.Disarmed {
		r.add("daemon", Warn, "disarmed, so "+manual, "Run `collab daemon start`.")
	} else {
		r.add("daemon", Warn, fmt.Sprintf("not running (%v), so %s", err, manual), "Read "+info.Log)
	}
	switch health, err := Do(ctx, c, Health, None{}); {
	case err != nil:
	case health.DoorbellFault != "":
		r.add("realtime", Warn, fmt.Sprintf("polling every %s, because %s", health.PollEvery, strings.TrimSuffix(health.DoorbellFault, ".")),
			"Check ABLY_KEY or COLLAB_NTFY, then run `collab daemon stop` so that the next command picks it up.")
	default:
		r.add("realtime", Pass, fmt.Sprintf("%s; asking the remote every %s", health.Mode, health.PollEvery), "")
	}
}

// HealthResult is how the process that holds the state is keeping up.
type HealthResult struct {
	// Mode is "polling", or the name of a doorbell that is connected.
	Mode          string    `json:"mode"`
	DoorbellFault string    `json:"doorbell_fault,omitempty"`
	PollEvery     string    `json:"poll_every"`
	SyncedAt      time.Time `json:"synced_at,omitzero"`
	LastError     string    `json:"last_error,omitempty"`
}

// Health reports on polling and the doorbell.
var Health = hosted("health", func(ctx context.Context, c *Call, _ None) (HealthResult, error) {
	const connectPatience, glance = 2 * time.Second, 20 * time.Millisecond
	l := c.link
	health := HealthResult{Mode: "polling"}
	if bell, err := l.bell(); err != nil {
		health.DoorbellFault = err.Error()
	} else if bell != nil {
		l.follow()
		for waited := time.Duration(0); waited < connectPatience && ctx.Err() == nil && !bell.Status().Connected; waited += glance {
			time.Sleep(glance)
		}
		if status := bell.Status(); status.Connected {
			health.Mode = bell.Name()
		} else {
			health.DoorbellFault = status.Reason
		}
	}
	contact := l.engine.Contact()
	health.PollEvery, health.SyncedAt = l.demand().Interval().Round(100*time.Millisecond).String(), contact.At.Wall.UTC().Truncate(time.Second)
	if contact.Err != nil {
		health.LastError = c.explain(contact.Err).Error()
	}
	return health, nil
}).reading()
