package backoff

import (
	"math"
	"testing"
	"time"
)

func TestAWaitDoublesUpToItsLimit(t *testing.T) {
	d := Doubling{First: 2 * time.Second, Longest: 30 * time.Second}
	for failures, seconds := range map[int]float64{-1: 2, 0: 2, 1: 2, 2: 4, 4: 16, 5: 30, math.MaxInt: 30} {
		if got := d.After(failures); got.Seconds() != seconds {
			t.Errorf("after %d failures: %s", failures, got)
		}
	}
	if got := (Doubling{First: time.Hour, Longest: time.Minute}).After(1); got != time.Minute {
		t.Errorf("a first wait above the limit gives %s", got)
	}
}

func TestRandomWaitsVaryWithinBounds(t *testing.T) {
	for name, c := range map[string]struct {
		wait        func() time.Duration
		least, most time.Duration
	}{
		"Random": {func() time.Duration { return Doubling{First: 100, Longest: 1000}.Random(2) }, 0, 200},
		"Spread": {func() time.Duration { return Spread(100, 0.5) }, 50, 150},
	} {
		least, most, middle := time.Hour, -time.Hour, (c.least+c.most)/2
		for range 1000 {
			wait := c.wait()
			least, most = min(least, wait), max(most, wait)
		}
		if least < c.least || most > c.most || least >= middle || most <= middle {
			t.Errorf("%s gave %s to %s", name, least, most)
		}
	}
}
