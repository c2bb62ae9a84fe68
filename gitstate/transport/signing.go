package transport

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	"collab/internal/leaf/fault"
)

// answer is what came back for one HTTP request.
type answer struct {
	// status is zero if nothing did.
	status     int
	date       time.Time
	retryAfter time.Duration
	challenges []string
	// declined says that the host sent an ERR line of its own in place of git's answer.
	declined bool
	err      error
}

func (a answer) limited() bool { return a.declined || fault.Is(a.err, fault.Throttled) }

func (a answer) deniesLogin() bool {
	return !a.limited() && slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, a.status)
}

// exchange makes one request, with whichever login gets it through.
func (t *smartHTTP) exchange(ctx context.Context, address, service string, body []byte, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	send := func(user *login) answer { return t.send(ctx, address, service, body, user, read) }
	var last answer
	if t.headers.Get("Authorization") != "" {
		last = send(nil)
	} else {
		last = t.sign(ctx, service, send)
	}
	// Only the last answer counts: a pause for anonymous readers does not bind one who signed.
	if t.Heard != nil && last.status != 0 {
		t.Heard(last.date, last.retryAfter)
	}
	if last.status == http.StatusUnauthorized {
		return errNotCovered // System git knows further ways in: .netrc, Kerberos and NTLM.
	}
	return last.err
}

// sign sends a request until it gets through or no other login is left to try.
func (t *smartHTTP) sign(ctx context.Context, service string, send func(*login) answer) answer {
	const mostTries = 4
	var user, rejected *login
	var refusal answer
	required := service == receivePack || t.known().Private
	if required {
		user = t.credentials.get(ctx, t.known().Challenges)
	} else if t.signsPublicReads() {
		user = t.credentials.offer(ctx, t.known().Challenges)
	}
	for try := 1; ; try++ {
		got := send(user)
		if user != nil && got.deniesLogin() {
			t.credentials.forget(user)
			rejected, refusal = user, got
		}
		switch {
		case try == mostTries:
			return got
		case user != nil && got.deniesLogin() && !required:
			user = nil // An expired token must not cost a read that anyone may make.
			continue
		case got.status == http.StatusUnauthorized:
			required = true
			t.learn(func(d *discovery) { d.Private, d.Challenges = d.Private || service == uploadPack, got.challenges })
			user = t.credentials.get(ctx, got.challenges)
		case user == nil && !required && got.limited():
			t.learn(func(d *discovery) { d.LimitsAnonymous = true })
			user = t.credentials.offer(ctx, t.known().Challenges)
		default:
			t.noteLogin(ctx, user, got)
			return got
		}
		if user == nil {
			return got
		}
		if user.same(rejected) {
			t.credentials.forget(user)
			if got.limited() {
				return got
			}
			return refusal
		}
	}
}

// signsPublicReads reports whether to send a login that the host has not asked for. Hosts allow
// anonymous readers far fewer requests, but a single command is not worth a wait for a slow helper.
func (t *smartHTTP) signsPublicReads() bool {
	known := t.known()
	return known.LimitsAnonymous || t.Member != nil && t.Member() && (t.Resident || !known.SlowHelper)
}

// noteLogin approves a login that git on the other side has accepted, unless that was done before.
func (t *smartHTTP) noteLogin(ctx context.Context, user *login, got answer) {
	_, lostRace := errors.AsType[*Rejection](got.err)
	if user == nil || got.err != nil && !lostRace {
		return
	}
	isNew := false
	t.learn(func(d *discovery) {
		isNew = d.Approved != user.checksum()
		d.Approved, d.SlowHelper = user.checksum(), user.slow
	})
	if isNew && t.credentials.approve(ctx, user) != nil {
		t.learn(func(d *discovery) { d.Approved = "" })
	}
}
