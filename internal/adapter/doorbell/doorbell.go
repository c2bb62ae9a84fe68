// Package doorbell tells teammates that the state branch has moved, through Ably or ntfy.
// A ring carries a commit hash and nothing else. Git stays the only authority, so a dead or
// lying doorbell costs only delay.
package doorbell

import (
	"cmp"
	"net/http"
	"strings"
	"sync"
	"time"
)

// Config names a service. It comes from local settings or the environment, never from the branch.
type Config struct {
	// AblyKey is an Ably API key. It wins over Ntfy.
	AblyKey string
	// AblyURL replaces Ably's main address.
	AblyURL string
	// Ntfy is an ntfy server's URL, with user:password@ or :token@ if it needs them.
	Ntfy string
}

// A Bell rings and listens on one channel. Its methods may be called at once.
type Bell struct {
	service service
	client  *http.Client

	mu sync.Mutex
	// pending is the newest tip that has not been sent.
	pending string
	// settled is closed when the pending tip has been sent or has failed; nil if none is on its way.
	settled                    chan struct{}
	sending                    bool
	listenFailure, ringFailure string
}

// New returns the configured bell, or nil if there is none. It contacts nobody.
func New(cfg Config, channel string) (*Bell, error) {
	var chosen service
	var err error
	switch key, ntfyURL := strings.TrimSpace(cfg.AblyKey), strings.TrimSpace(cfg.Ntfy); {
	case key != "":
		chosen, err = ably(key, cmp.Or(cfg.AblyURL, ablyURL), topic(channel))
	case ntfyURL != "":
		chosen, err = ntfy(ntfyURL, topic(channel))
	default:
		return nil, nil //nolint:nilnil // Having no doorbell is the default, not a failure.
	}
	if err != nil {
		return nil, err
	}
	client := &http.Client{
		Transport: &http.Transport{
			Proxy:             http.ProxyFromEnvironment,
			ForceAttemptHTTP2: true,
			IdleConnTimeout:   5 * time.Minute,
			// Without pings, a new stream could be put on a connection that died in a laptop's sleep.
			HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute},
		},
		// The key goes to the configured address only.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Bell{service: chosen, client: client, listenFailure: "not connected yet"}, nil
}

// Name is "Ably" or "ntfy".
func (b *Bell) Name() string { return b.service.name }

// Trouble says why rings are not arriving or leaving, and holds no key. It is empty while Listen
// has an open stream and this machine's last ring was accepted.
func (b *Bell) Trouble() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return cmp.Or(b.ringFailure, b.listenFailure)
}
