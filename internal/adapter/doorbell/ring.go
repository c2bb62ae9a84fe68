package doorbell

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"time"

	"collab/internal/domain/landings"
)

const (
	ringTimeout = 5 * time.Second
	// ringTries ends the retries of one ring, by when polling has long found its commit.
	ringTries = 4
)

// Ring announces a new tip and returns at once. Tips that come faster than the service takes
// them collapse into the newest.
func (b *Bell) Ring(tip string) {
	if !landings.IsCommitID(tip) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pending = tip
	if !b.sending {
		b.sending, b.settled = true, make(chan struct{})
		go b.send()
	}
}

// Flush waits until the last ring has been sent, or has failed once, or ctx ends. A process
// that is about to exit calls it; it never waits out a rate limit.
func (b *Bell) Flush(ctx context.Context) {
	b.mu.Lock()
	settled := b.settled
	b.mu.Unlock()
	if settled != nil {
		select {
		case <-settled:
		case <-ctx.Done():
		}
	}
}

func (b *Bell) send() {
	for failures := 0; ; {
		b.mu.Lock()
		tip := b.pending
		b.pending = ""
		if tip == "" {
			b.sending = false
			b.settle()
			b.mu.Unlock()
			return
		}
		b.mu.Unlock()

		err := b.publish(tip)

		b.mu.Lock()
		if err == nil {
			b.ringFailure, failures = "", 0
			b.mu.Unlock()
			continue
		}
		failures++
		if failures < ringTries {
			b.pending = cmp.Or(b.pending, tip)
		}
		b.ringFailure = b.explain("ring through", err)
		b.settle()
		b.mu.Unlock()
		time.Sleep(pause(failures, err))
	}
}

func (b *Bell) settle() {
	if b.settled != nil {
		close(b.settled)
		b.settled = nil
	}
}

func (b *Bell) publish(tip string) error {
	ctx, cancel := context.WithTimeout(context.Background(), ringTimeout)
	defer cancel()
	response, err := b.request(ctx, http.MethodPost, b.service.publish, b.service.encode(tip))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// Reading the answer to its end keeps the connection warm.
	_, err = io.Copy(io.Discard, io.LimitReader(response.Body, maxEvent))
	return err
}
