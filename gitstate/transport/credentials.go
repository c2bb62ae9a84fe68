package transport

import (
	"context"
	"encoding/base64"
	"strings"
	"sync"
	"time"

	"collab/gitstate/git"
	"collab/internal/leaf/text"
)

type login struct {
	username, password string
	// filled is all that git said, which may include a refresh token and an expiry. It is empty
	// for a password in the URL.
	filled string
	// slow says that git's helpers took long enough for a person to notice.
	slow bool
}

func (l *login) same(other *login) bool {
	return l != nil && other != nil && l.username == other.username && l.password == other.password
}

func (l *login) header() string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(l.username+":"+l.password))
}

// checksum tells a changed login from the one before. At 16 bits it cannot give a password away.
func (l *login) checksum() string { return text.Digest(l.filled, 2) }

// credentials come from git's helpers, and are kept in memory only. They are never erased.
type credentials struct {
	repo git.Repo
	url  string
	// fixed is a password in the URL itself.
	fixed *login

	mu    sync.Mutex
	known *login
	// failedAt is when git last had no login, or one that the host turned down.
	failedAt time.Time
}

func newCredentials(options Options) *credentials {
	c := &credentials{repo: options.Repo, url: options.Endpoint.URL}
	user := parse(c.url).User
	if password, ok := user.Password(); ok {
		c.fixed = &login{username: user.Username(), password: password}
	}
	return c
}

// get returns git's login, or nil. The challenges are the host's WWW-Authenticate headers, by
// which a helper may choose among accounts.
func (c *credentials) get(ctx context.Context, challenges []string) *login {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil {
		c.known = c.fill(ctx, challenges)
	}
	if c.known == nil && ctx.Err() == nil {
		c.failedAt = time.Now()
	}
	return c.known
}

// offer is get for a request that may do without: after a failure, git is left alone for a while.
func (c *credentials) offer(ctx context.Context, challenges []string) *login {
	const rest = time.Minute
	c.mu.Lock()
	resting := c.known == nil && time.Since(c.failedAt) < rest
	c.mu.Unlock()
	if resting {
		return nil
	}
	return c.get(ctx, challenges)
}

// forget makes the next request ask git again, as the user may since have stored a better token.
func (c *credentials) forget(rejected *login) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == rejected {
		c.known, c.failedAt = nil, time.Now()
	}
}

func (c *credentials) fill(ctx context.Context, challenges []string) *login {
	const noticeable = 100 * time.Millisecond
	if c.fixed != nil {
		return c.fixed
	}
	var fields strings.Builder
	for _, challenge := range challenges {
		fields.WriteString("wwwauth[]=" + challenge + "\n")
	}
	started := time.Now()
	out, err := c.run(ctx, "fill", fields.String())
	if err != nil {
		return nil
	}
	found := login{filled: out + "\n", slow: time.Since(started) > noticeable}
	for line := range strings.SplitSeq(out, "\n") {
		switch name, value, _ := strings.Cut(line, "="); name {
		case "username":
			found.username = value
		case "password":
			found.password = value
		}
	}
	return &found
}

// approve tells the helpers that a login worked. One that refreshes tokens keeps the new one only then.
func (c *credentials) approve(ctx context.Context, worked *login) error {
	if worked == c.fixed {
		return nil
	}
	_, err := c.run(context.WithoutCancel(ctx), "approve", worked.filled)
	return err
}

func (c *credentials) run(ctx context.Context, action, fields string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	command := c.repo.Command("credential", action)
	command.Unattended, command.Stdin = true, strings.NewReader("url="+c.url+"\n"+fields+"\n")
	return command.Run(ctx)
}
