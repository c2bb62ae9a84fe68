package doorbell

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"collab/internal/leaf/backoff"
	"collab/internal/leaf/text"
)

const (
	// maxEvent is the longest line of a stream, and the most of a refusal that is read.
	maxEvent = 128 << 10
	// throttledPause is how often ntfy's default limit grants a request; it sends no Retry-After.
	throttledPause = 5 * time.Second
	longestPause   = 5 * time.Minute
)

// A refusal is an answer other than success.
type refusal struct {
	status     int
	words      string
	retryAfter time.Duration
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", r.status, http.StatusText(r.status), r.words), ": ")
}

func (b *Bell) request(ctx context.Context, method, address, body string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if method == http.MethodPost {
		request.Header = b.service.header.Clone()
	}
	if login := b.service.login; login != nil {
		password, _ := login.Password()
		request.SetBasicAuth(login.Username(), password)
	}
	response, err := b.client.Do(request)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxEvent))
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return nil, &refusal{response.StatusCode, decode(answer).complaint(), time.Duration(min(seconds, 3600)) * time.Second}
}

// explain words a failure for users. A server's complaint may repeat the key that it was sent.
func (b *Bell) explain(doing string, err error) string {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	words := err.Error()
	if login := b.service.login; login != nil {
		password, _ := login.Password()
		for _, secret := range []string{base64.StdEncoding.EncodeToString([]byte(login.Username() + ":" + password)), password, login.Username()} {
			if secret != "" {
				words = strings.ReplaceAll(words, secret, "***")
			}
		}
	}
	return fmt.Sprintf("cannot %s %s: %s", doing, b.service.name, text.Line(words, 200))
}

// pause is how long to wait after the given number of failures in a row.
func pause(failures int, err error) time.Duration {
	wait := backoff.Doubling{First: 250 * time.Millisecond, Longest: time.Minute}.After(failures + 1)
	if refused, ok := errors.AsType[*refusal](err); ok {
		switch {
		case refused.retryAfter > 0:
			return max(wait, refused.retryAfter)
		case refused.status == http.StatusTooManyRequests:
			wait = backoff.Doubling{First: throttledPause, Longest: longestPause}.After(failures)
		case refused.status < http.StatusInternalServerError:
			wait = backoff.Doubling{First: time.Minute, Longest: longestPause}.After(failures)
		}
	}
	return wait + rand.N(wait/4)
}
