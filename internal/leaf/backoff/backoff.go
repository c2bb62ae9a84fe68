// Package backoff says how long to wait before trying again.
package backoff

import (
	"math/rand/v2"
	"time"
)

// Doubling is a wait that starts at First and doubles with each failure, up to Longest.
type Doubling struct{ First, Longest time.Duration }

// After is the wait after so many failures in a row. Fewer than one count as one.
func (d Doubling) After(failures int) time.Duration {
	wait := d.First
	for ; failures > 1 && wait < d.Longest; failures-- {
		wait *= 2
	}
	return min(wait, d.Longest)
}

// Random is a wait of up to After, so that those who failed together try again apart.
func (d Doubling) Random(failures int) time.Duration { return rand.N(d.After(failures)) }

// Spread makes a wait longer or shorter at random, by up to a share of it.
func Spread(wait time.Duration, share float64) time.Duration {
	return time.Duration(float64(wait) * (1 + share*(2*rand.Float64()-1)))
}
