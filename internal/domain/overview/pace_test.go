package overview

import (
	"testing"
	"time"
)

func TestThePaceIsHeldAgainstTheDeadline(t *testing.T) {
	now := time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)
	in := func(hours float64) time.Time { return now.Add(time.Duration(hours * float64(time.Hour))) }
	two := []time.Time{in(-1), in(-0.1)}
	for _, c := range []struct {
		left              int
		finished          []time.Time
		started, deadline time.Time
		want              Pace
	}{
		{0, two, in(-2), in(1), Pace{}},
		{3, two, in(-2), time.Time{}, Pace{Text: "3 left: 3h at this pace"}},
		{3, two, in(-2), in(4), Pace{Text: "3 left: 3h at this pace, 1h to spare"}},
		{3, two, in(-2), in(1), Pace{Text: "3 left: 3h at this pace, 2h too late", Late: true}},
		{3, two, in(-2), in(-1), Pace{Text: "3 left, and the deadline has passed", Late: true}},
		{1, append(two, in(-30)), in(-100), in(13), Pace{Text: "1 left: 12h at this pace, 1h to spare"}},
		{3, two[:1], in(-2), in(1), Pace{Text: "3 left; too few done lately to tell the pace"}},
		{3, two, in(-0.1), in(1), Pace{Text: "3 left; too few done lately to tell the pace"}},
	} {
		if got := NewPace(c.left, c.finished, c.started, now, c.deadline); got != c.want {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}
