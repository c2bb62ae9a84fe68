package testhost

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Relay passes TCP connections on to a server, with a network's delay.
type Relay struct {
	// Address is the host and port to connect to.
	Address string

	roundTrip   atomic.Int64
	connections atomic.Int64
}

// SetRoundTrip delays all data by half of d each way, and a new connection by d more.
func (r *Relay) SetRoundTrip(d time.Duration) { r.roundTrip.Store(int64(d)) }

// Connections is the number of connections accepted so far.
func (r *Relay) Connections() int { return int(r.connections.Load()) }

// NewRelay starts a relay to a host and port.
func NewRelay(tb testing.TB, target string) *Relay {
	tb.Helper()
	return newRelay(tb, func(r *Relay, client net.Conn) {
		if server, err := net.Dial("tcp", target); err == nil {
			r.join(client, server, server)
		}
	})
}

func newRelay(tb testing.TB, serve func(r *Relay, client net.Conn)) *Relay {
	tb.Helper()
	listener := listen(tb)
	r := &Relay{Address: listener.Addr().String()}
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			r.connections.Add(1)
			running.Go(func() {
				defer client.Close()
				defer context.AfterFunc(ctx, func() { client.Close() })()
				time.Sleep(time.Duration(r.roundTrip.Load()))
				serve(r, client)
			})
		}
	})
	tb.Cleanup(func() {
		stop()
		listener.Close()
		running.Wait()
	})
	return r
}

// join carries data both ways until the server has no more.
func (r *Relay) join(client net.Conn, toServer io.WriteCloser, fromServer io.Reader) {
	go r.carry(toServer, client)
	r.carry(client, fromServer)
}

// carry copies late, but without slowing the flow, and then closes.
func (r *Relay) carry(to io.WriteCloser, from io.Reader) {
	defer to.Close()
	type packet struct {
		data []byte
		due  time.Time
	}
	wire := make(chan packet, 1024)
	go func() {
		defer close(wire)
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			wire <- packet{bytes.Clone(buffer[:n]), time.Now().Add(time.Duration(r.roundTrip.Load()) / 2)}
			if err != nil {
				return
			}
		}
	}()
	for p := range wire {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data) // With nobody listening, the wire still has to drain.
	}
}
