package membership

import (
	"context"
	"fmt"
	"strings"
	"time"

	"collab/gitstate"
	"collab/gitstate/git"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/proc"
	"collab/internal/leaf/text"
	"collab/internal/leaf/words"
	"collab/internal/runtime/ops"
	"collab/internal/runtime/spec"
	"collab/internal/state/team"
	recovery "collab/recover"
)

// Doctor checks everything that collab depends on, and names the fix for each fault.
var Doctor = ops.Flow(spec.Op{Name: "doctor", Summary: "check git, the remote, access, the clock and the daemon", ReadOnly: true}, doctor, sayDoctor)

// health runs in the process that polls and listens.
var health = ops.Hosted(spec.Op{Name: "health", ReadOnly: true}, checkRealtime, nil)

// The oldest git that works, and the oldest that can land and predict conflicts.
const oldestGitMinor, mergeTreeMinor = 31, 38

// Verdict is how a check came out.
type Verdict string

// Only a failure stops collab from working.
const (
	Pass Verdict = "ok"
	Warn Verdict = "warn"
	Fail Verdict = "fail"
)

// Finding is the outcome of one check.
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
	r.Checks, r.OK = append(r.Checks, Finding{name, verdict, detail, fix}), r.OK && verdict != Fail
}

// passes adds a check that passed if err is nil.
func (r *DoctorResult) passes(name, detail string, err error) bool {
	if known := fault.From(err); known != nil {
		r.add(name, Fail, known.Message, known.Hint)
	} else {
		r.add(name, Pass, detail, "")
	}
	return err == nil
}

// Failure sets the exit status.
func (r DoctorResult) Failure() fault.Code {
	if r.OK {
		return ""
	}
	return fault.Internal
}

func doctor(ctx context.Context, c *ops.Client, _ ops.None) (DoctorResult, error) {
	result := DoctorResult{OK: true}
	result.checkGit(ctx)
	participant, facts := c.Service.Local.Facts()
	ended := false
	if call, err := c.Service.Reach(ctx, c.Caller, participant); err != nil {
		result.passes("remote", "", err)
	} else {
		result.passes("remote", call.Link.String(), nil)
		facts.Repointed = call.Repointed
		if participant != nil && c.Caller.Means(participant) && !call.Repointed {
			call.Participant = participant
		}
		ended = result.checkRemote(ctx, call)
	}
	switch diagnosis := recovery.Classify(facts); diagnosis.Class {
	case recovery.Healthy:
		result.passes("markers", "joined as "+participant.Handle, c.Service.Local.CheckSettings())
		if ended {
			break // No daemon runs, and no work lands.
		}
		result.checkDaemon(ctx, c)
		result.checkWorkflow(ctx, c)
		if realtime, err := ops.Do(ctx, c, health, ops.None{}); err == nil {
			result.Checks = append(result.Checks, realtime)
		}
	case recovery.Inactive:
		result.add("markers", Warn, diagnosis.Finding, ops.NotJoined("").Hint)
	default:
		result.passes("markers", "", ops.NeedsRecovery(diagnosis))
	}
	return result, nil
}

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
		r.add("git", Fail, version+" is too old", fmt.Sprintf("Install git 2.%d or newer.", mergeTreeMinor))
	}
}

// checkRemote reports whether it found a session that has ended.
func (r *DoctorResult) checkRemote(ctx context.Context, call *ops.Call) (ended bool) {
	started := time.Now()
	snapshot, err := call.Link.Engine.Sync(ctx)
	if call.GoHome(snapshot) {
		r.passes("home", call.Link.String(), nil)
		return r.checkRemote(ctx, call)
	}
	var state *team.Reader
	if err == nil {
		state, err = call.Reader(snapshot.View(), team.Identity{})
	}
	err = call.Explain(err)
	if fault.Is(err, fault.NoSession) && call.Participant == nil {
		r.add("read", Warn, err.Error(), fault.From(err).Hint)
	} else if !r.passes("read", fmt.Sprintf("answered in %s", time.Since(started).Round(time.Millisecond)), err) {
		return false
	}
	r.checkHost(ctx, call, snapshot)
	ended = err == nil && state.Session.Ended()
	if ended {
		refusal := fault.From(state.Session.CheckOpen())
		r.add("session", Warn, refusal.Message, refusal.Hint)
	}
	return ended
}

// checkHost takes a nil snapshot where there is no branch yet.
func (r *DoctorResult) checkHost(ctx context.Context, call *ops.Call, snapshot *gitstate.Snapshot) {
	engine := call.Link.Engine
	if remote, err := engine.Transport(ctx); err == nil {
		direct, how := remote.Name() == "http", "system git"
		if direct {
			how = "smart HTTP, spoken directly"
		}
		if snapshot != nil || direct {
			r.passes("write", "the host lets you push; a rule on the branch would show only at the first write", remote.CheckWrite(ctx, snapshot.Tip()))
		}
		r.passes("transport", how, nil)
	}
	if engine.OffersRefused() {
		r.add("offers", Warn, "the host refuses refs under refs/collab/, so writes that start together take one push each",
			"Nothing is wrong for a small team. Otherwise allow those refs on the host; collab tries again each day.")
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

func (r *DoctorResult) checkDaemon(ctx context.Context, c *ops.Client) {
	const manual = "leases are renewed only by your own writes"
	if c.Daemon == nil {
		r.add("daemon", Warn, "off, so "+manual, "Unset COLLAB_NO_DAEMON.")
		return
	}
	err := c.Daemon.Start(ctx)
	switch info := c.Daemon.Info(ctx); {
	case info.Running:
		r.add("daemon", Pass, fmt.Sprintf("running as process %d", info.PID), "")
	case info.Disarmed:
		r.add("daemon", Warn, "disarmed, so "+manual, "Run `collab daemon start`.")
	default:
		r.add("daemon", Warn, fmt.Sprintf("not running (%v), so %s", err, manual), "Read "+info.Log)
	}
}

func checkRealtime(ctx context.Context, call *ops.Call, _ ops.None) (Finding, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	mode, trouble := "polling", ""
	if bell, err := call.Link.Bell(); err != nil {
		trouble = err.Error()
	} else if bell != nil {
		call.Link.Follow()
		mode, trouble = bell.Name(), bell.Trouble()
		for trouble != "" && proc.Sleep(ctx, 20*time.Millisecond) {
			trouble = bell.Trouble()
		}
	}
	every := call.Link.PollInterval().Round(100 * time.Millisecond)
	if trouble == "" {
		return Finding{"realtime", Pass, fmt.Sprintf("%s; asking the remote every %s", mode, every), ""}, nil
	}
	return Finding{
		"realtime", Warn, fmt.Sprintf("polling every %s, because %s", every, strings.TrimSuffix(trouble, ".")),
		"Check ABLY_KEY or COLLAB_NTFY, then run `collab daemon stop` so that the next command picks it up.",
	}, nil
}

func sayDoctor(p *words.Printer, r DoctorResult) {
	for _, check := range r.Checks {
		p.Line("%-4s  %-9s  %s", check.Verdict, check.Name, check.Detail)
		p.Optional("                 %s", check.Fix)
	}
}
