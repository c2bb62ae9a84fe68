package gitstate

import (
	"sync"
	"time"

	"collab/internal/leaf/disk"
	"collab/internal/leaf/proc"
)

// Moment is one reading of this machine's two clocks.
type Moment struct {
	Wall time.Time `json:"wall"`
	// Uptime is shared by all processes, cannot be set, and may stand still during sleep.
	Uptime time.Duration `json:"uptime"`
}

// Clock reads the time. Tests inject clocks that are wrong, jump or sleep.
type Clock func() Moment

// SystemClock is the real one.
func SystemClock() Moment { return Moment{Wall: time.Now().Round(0), Uptime: proc.Uptime()} }

// Follows reports whether both clocks ran evenly since an earlier moment: there was no sleep,
// no restart, and nobody set the time.
func (m Moment) Follows(earlier Moment) bool {
	const drift = 2 * time.Second
	return m.Uptime >= earlier.Uptime && (m.Wall.Sub(earlier.Wall)-(m.Uptime-earlier.Uptime)).Abs() < drift
}

// hostClock extends the last Date header by the time that has passed here since.
type hostClock struct {
	path  string
	clock Clock

	mu     sync.Mutex
	loaded bool
	sample hostSample
}

type hostSample struct {
	Host time.Time `json:"host"`
	At   Moment    `json:"at"`
}

func (s hostSample) at(now Moment) (time.Time, bool) {
	const trusted = time.Hour
	passed := now.Uptime - s.At.Uptime
	return s.Host.Add(passed), !s.Host.IsZero() && now.Follows(s.At) && passed < trusted
}

// read returns the host's time if it is known, and whether the host has ever told it.
func (c *hostClock) read() (host time.Time, known, everKnown bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.loaded {
		c.loaded = true
		c.sample = disk.Load[hostSample](c.path) // Absent until the host has answered once.
	}
	host, known = c.sample.at(c.clock())
	return host, known, !c.sample.Host.IsZero()
}

// hear takes in a Date header. It has whole seconds, so an estimate that fits it is kept.
func (c *hostClock) hear(date time.Time) {
	const resolution, refresh = time.Second, 10 * time.Minute
	estimate, known, _ := c.read()
	now := c.clock()
	if !known {
		estimate = now.Wall
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	fits := !estimate.Before(date) && estimate.Before(date.Add(2*resolution))
	if fits && known && now.Uptime-c.sample.At.Uptime < refresh {
		return
	}
	if !fits {
		estimate = date.Add(resolution / 2)
	}
	c.sample = hostSample{Host: estimate, At: now}
	_ = disk.CacheJSON(c.path, c.sample) // Without it, the next process asks the host first.
}
