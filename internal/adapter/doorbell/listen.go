package doorbell

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"collab/internal/domain/landings"
	"collab/internal/leaf/proc"
)

const (
	connectTimeout = 15 * time.Second
	// longestSilence covers two missed keepalives.
	longestSilence = 130 * time.Second
	// steadyStream is how long a stream must last for its loss to count as a first failure.
	steadyStream = 30 * time.Second
	// Anyone who knows the channel can ring, so rings cause at most ringBurst calls at once,
	// and then one each ringInterval: about what polling would cost.
	ringBurst    = 10
	ringInterval = time.Second
)

// Listen calls onRing with each announced tip until ctx ends, one call at a time. The tip is a
// hint: it may be old, or made up. After each (re)connection, and in place of several rings,
// the tip is "": look at the remote. The last ring is never dropped.
func (b *Bell) Listen(ctx context.Context, onRing func(tip string)) {
	rings := make(chan string, 1)
	var delivery sync.WaitGroup
	defer delivery.Wait()
	delivery.Go(func() { deliver(ctx, rings, onRing) })
	heard := func(tip string) {
		select {
		case waiting := <-rings:
			// Rings from several machines come in no order, so neither can stand for both.
			if waiting != tip {
				tip = ""
			}
		default:
		}
		rings <- tip
	}
	for failures := 1; ; failures++ {
		began := time.Now()
		err := b.stream(ctx, heard)
		b.setListenFailure(b.explain("listen to", err))
		if time.Since(began) > steadyStream {
			failures = 1
		}
		if !proc.Sleep(ctx, pause(failures, err)) {
			return
		}
	}
}

func deliver(ctx context.Context, rings <-chan string, onRing func(tip string)) {
	// paidUntil moves on by one interval a call, and may run a burst ahead of the clock.
	var paidUntil time.Time
	for proc.Sleep(ctx, time.Until(paidUntil.Add(-(ringBurst-1)*ringInterval))) {
		select {
		case tip := <-rings:
			if now := time.Now(); paidUntil.Before(now) {
				paidUntil = now
			}
			paidUntil = paidUntil.Add(ringInterval)
			onRing(tip)
		case <-ctx.Done():
		}
	}
}

func (b *Bell) setListenFailure(reason string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listenFailure = reason
}

// stream follows one connection, and returns why it ended.
func (b *Bell) stream(ctx context.Context, heard func(tip string)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(connectTimeout, func() { cancel(errors.New("the server has gone silent")) })
	defer watchdog.Stop()
	response, err := b.request(ctx, http.MethodGet, b.service.subscribe, "")
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return errors.New("the answer is not an event stream; check the address, and any captive portal")
	}
	watchdog.Reset(longestSilence)
	b.setListenFailure("")
	heard("")
	err = readEvents(response.Body, func() { watchdog.Reset(longestSilence) }, heard)
	return cmp.Or(context.Cause(ctx), err)
}

// readEvents reads server-sent events until the stream fails or ends.
func readEvents(stream io.Reader, alive func(), heard func(tip string)) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxEvent)
	var event string
	var data []byte
	for lines.Scan() {
		alive()
		name, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch {
		case string(name) == "event":
			event = string(value)
		case string(name) == "data" && len(data) < maxEvent:
			data = append(append(data, value...), '\n')
		case len(lines.Bytes()) == 0:
			if event == "error" {
				return fmt.Errorf("the server ended the stream: %s", decode(data).complaint())
			}
			if tip := decode(data).tip(); (event == "" || event == "message") && landings.IsCommitID(tip) {
				heard(tip)
			}
			event, data = "", data[:0]
		}
	}
	return cmp.Or(lines.Err(), errors.New("the server closed the stream"))
}
