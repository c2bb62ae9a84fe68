package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"collab/internal/testkit/testhost"
)

// BenchmarkDelivery times a message from the start of `send` until a teammate's `wait` returns it.
func BenchmarkDelivery(b *testing.B) {
	b.Run("polling", func(b *testing.B) { deliver(newArena(b, overHTTP, 2)) })
	b.Run("ntfy", func(b *testing.B) {
		// The doorbell is as far away as the git host.
		server := testhost.NewRelay(b, strings.TrimPrefix(testhost.Ntfy(b), "http://"))
		server.SetRoundTrip(roundTrip)
		deliver(newArena(b, overHTTP, 2, "COLLAB_NTFY=http://"+server.Address))
	})
}

func deliver(a *arena) {
	b, sender, receiver := a.b, a.members[0], a.members[1]
	receiver.Collab("wait") // It is told of the ready tasks once.
	receiver.Collab("sync")
	var times []time.Duration
	for b.Loop() {
		message := fmt.Sprint("ping ", len(times))
		var arrived time.Time
		woken := make(chan testhost.Result)
		go func() {
			result := receiver.Try("wait", "--timeout", "30s")
			arrived = time.Now()
			woken <- result
		}()
		// The receiver parks, and the message meets its polling at a random phase.
		time.Sleep(300*time.Millisecond + rand.N(time.Second))
		start := time.Now()
		sent := sender.Try("send", receiver.Name, message)
		if got := <-woken; sent.Exit != 0 || !strings.Contains(got.Stdout, message) {
			b.Fatalf("%s\n%s", sent, got)
		}
		times = append(times, arrived.Sub(start))
	}
	report(b, times)
}
