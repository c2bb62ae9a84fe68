package presence

import (
	"slices"
	"testing"
	"time"
)

func TestWakesAreLimitedByTheHour(t *testing.T) {
	const minute = time.Minute
	for _, test := range []struct {
		name          string
		before, after Wakes
		now           time.Duration
		perHour       int
		allowed       bool
	}{
		{name: "turned off"},
		{name: "the first", now: minute, perHour: 1, after: Wakes{minute}, allowed: true},
		{name: "the last of the hour", before: Wakes{0}, now: minute, perHour: 2, after: Wakes{0, minute}, allowed: true},
		{name: "one too many is not counted", before: Wakes{0, minute}, now: 59 * minute, perHour: 2, after: Wakes{0, minute}},
		{name: "an hour after the first", before: Wakes{0, minute}, now: time.Hour, perHour: 2, after: Wakes{minute, time.Hour}, allowed: true},
		{name: "the limit was lowered", before: Wakes{0, minute}, now: time.Hour, perHour: 1, after: Wakes{minute}},
	} {
		if after, allowed := test.before.Add(test.now, test.perHour); allowed != test.allowed || !slices.Equal(after, test.after) {
			t.Errorf("%s: got %v, %t", test.name, after, allowed)
		}
	}
}
