package lease

import (
	"testing"
	"time"
)

func TestStanding(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, test := range map[string]struct {
		stamped, judged Source
		age, stood      time.Duration
		want            Standing
	}{
		"host clock, within the lease":          {HostClock, HostClock, 9 * time.Minute, 0, Live},
		"host clock, past the lease":            {HostClock, HostClock, 11 * time.Minute, 0, Expired},
		"our clock is an hour ahead":            {HostClock, OwnClock, time.Hour, time.Minute, PossiblyExpired},
		"the holder's clock is an hour behind":  {OwnClock, HostClock, time.Hour, time.Minute, PossiblyExpired},
		"our clock is an hour behind, and dead": {OwnClock, OwnClock, -time.Hour, 11 * time.Minute, Expired},
		"our clock is an hour behind, and live": {OwnClock, OwnClock, -time.Hour, 9 * time.Minute, Live},
		"stamped far in the future by hand":     {HostClock, HostClock, -1000 * time.Hour, 11 * time.Minute, Expired},
	} {
		renewal := Now{Time: start, Clock: test.stamped}.Stamp(Default)
		now := Now{Time: start.Add(test.age), Clock: test.judged, Stood: func(Lease) time.Duration { return test.stood }}
		if got := renewal.Standing(now); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestTheTimeLeftToWatchIsNeverUnderstated(t *testing.T) {
	for stood, want := range map[time.Duration]time.Duration{
		0: Default, 6*time.Minute + 50*time.Second: 4 * time.Minute, Default - 1100*time.Millisecond: 2 * time.Second,
	} {
		if got := (Lease{}).LeftToWatch(Now{Stood: func(Lease) time.Duration { return stood }}); got != want {
			t.Errorf("after %s: got %s, want %s", stood, got, want)
		}
	}
}
