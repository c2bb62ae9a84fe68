package gitstate

import (
	"time"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/fault"
)

const (
	// pollPatience is how long after it was due a poll may go unanswered before the state is stale.
	pollPatience = 7 * time.Second
	// syncedResolution is how far Known.SyncedAt may lag, which spares the disk a write for each poll.
	syncedResolution = 30 * time.Second
)

// Contact is how this process's latest exchange with the remote went.
type Contact struct {
	// At is when the tip was last confirmed.
	At Moment
	// Err is the latest failure, or says that a poll is overdue.
	Err error
}

// Contact reports on the latest exchange with the remote.
func (e *Engine) Contact() Contact {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.contactNow()
}

func (e *Engine) contactNow() Contact {
	contact := e.contact
	if contact.Err == nil && !e.due.IsZero() && min(time.Since(e.due), time.Since(e.answered)) >= e.patience {
		contact.Err = e.ErrSilent()
	}
	return contact
}

// ErrSilent is the error for a remote that has neither answered nor failed.
func (e *Engine) ErrSilent() error {
	return fault.New(fault.Unreachable, "%s did not answer in time.", e.options.Endpoint).WithHint("Check your network, then try again.")
}

// expectPoll says when the next poll is due. Planning another does not excuse one that is overdue.
func (e *Engine) expectPoll(due time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.contact, e.due = e.contactNow(), due
}

func (e *Engine) answeredWithin(span time.Duration) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.contact.Err == nil && time.Since(e.answered) < span
}

func (e *Engine) noteContact(err error) {
	now := e.options.Clock()
	e.mu.Lock()
	before := e.contactNow()
	e.contact.Err = err
	if err == nil {
		e.contact.At, e.answered = now, time.Now()
	}
	e.mu.Unlock()
	if StalenessAfter(err) != StalenessAfter(before.Err) || err == nil && !now.confirms(before) {
		e.Announce()
	}
}

// confirms reports whether the remote has answered since the process began and the machine last slept.
func (m Moment) confirms(contact Contact) bool {
	return !contact.At.Wall.IsZero() && m.Follows(contact.At)
}

// Polled reports whether a poll has succeeded or failed since the machine last slept.
func (e *Engine) Polled() bool {
	contact := e.Contact()
	return contact.Err != nil || e.options.Clock().confirms(contact)
}

// Staleness is why the cached state may be out of date.
type Staleness string

// The reasons. Unconfirmed is the only one in which nothing has gone wrong: nobody has asked lately.
const (
	Fresh       Staleness = ""
	Unconfirmed Staleness = "unconfirmed"
	Unreachable Staleness = "unreachable"
	Denied      Staleness = "denied"
	Throttled   Staleness = "throttled"
	DiskFailed  Staleness = "local_disk"
)

// StalenessAfter is what the outcome of a request means for the cached state.
func StalenessAfter(err error) Staleness {
	switch {
	case err == nil:
		return Fresh
	case fault.Is(err, fault.Denied):
		return Denied
	case fault.Is(err, fault.Throttled):
		return Throttled
	case fault.Is(err, fault.LocalDisk):
		return DiskFailed
	default:
		return Unreachable
	}
}

// Label names the reason in a word or two.
func (s Staleness) Label() string { return s.words()[0] }

// Sentence explains the reason.
func (s Staleness) Sentence() string { return s.words()[1] }

func (s Staleness) words() [2]string {
	return map[Staleness][2]string{
		Unconfirmed: {"Not synced", "The remote has not confirmed this yet."},
		Unreachable: {"Offline", "The remote is not answering."},
		Denied:      {"Access denied", "The remote does not accept your login."},
		Throttled:   {"Rate-limited", "The remote is limiting requests."},
		DiskFailed:  {"Disk error", "News cannot be stored on this machine's disk."},
	}[s]
}

// Staleness judges the cached state by the remote's last answer, without using the network.
func (e *Engine) Staleness() Staleness {
	e.mu.Lock()
	contact, polling := e.contactNow(), !e.due.IsZero()
	e.mu.Unlock()
	now := e.options.Clock()
	switch stale := StalenessAfter(contact.Err); {
	case stale != Fresh && e.options.Resident:
		// For a hook that cannot wait for a busy daemon. If this is not stored, age decides there.
		_ = disk.Update(knownPath(e.options.Dir), func(known *Known) { known.Stale = stale })
		return stale
	case stale != Fresh, now.confirms(contact) && (polling || now.Uptime-contact.At.Uptime < e.patience):
		return stale
	case !polling && !e.options.Resident && now.Wall.Sub(e.SyncedAt()).Abs() < e.patience+syncedResolution:
		return e.Known().Stale // Where nothing polls, recent state is fresh unless the daemon knows better.
	default:
		return Unconfirmed
	}
}

// SyncedAt is when the remote last confirmed the cached state, to any process here.
func (e *Engine) SyncedAt() time.Time {
	own, shared := e.Contact().At.Wall, e.Known().SyncedAt
	if own.After(shared) {
		return own
	}
	return shared
}
