package session

import (
	"testing"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/fault"
)

func TestParseDeadline(t *testing.T) {
	now := time.Date(2030, 5, 4, 12, 0, 0, 0, time.FixedZone("", 2*60*60))
	for typed, want := range map[string]string{
		"":                     "0001-01-01T00:00:00Z",
		"8h":                   "2030-05-04T18:00:00Z",
		"17:30":                "2030-05-04T15:30:00Z",
		"09:00":                "2030-05-05T07:00:00Z",
		"2030-05-03 17:30":     "2030-05-03T15:30:00Z",
		"2030-05-06T01:00:00Z": "2030-05-06T01:00:00Z",
	} {
		if at, err := ParseDeadline(typed, now); err != nil || at.Format(time.RFC3339) != want {
			t.Errorf("%q gives %v, %v; want %s", typed, at, err, want)
		}
	}
	for _, typed := range []string{"soon", "-1h", "0s", "25:00", "2030-05-06"} {
		if _, err := ParseDeadline(typed, now); !fault.Is(err, fault.Invalid) {
			t.Errorf("%q gives %v", typed, err)
		}
	}
}

func TestAnotherHostAloneIsNoMove(t *testing.T) {
	const home = "https://example.com/team/app.git"
	s := Session{Code: Place{home, DefaultBranch}.Code()}
	for _, c := range []struct {
		address, former string
		moved           bool
	}{
		{"git@work:team/app.git", home, false},
		{"https://example.com/team/renamed.git", home, true},
		{"https://example.com/team/renamed.git", s.Code, false},
	} {
		if got := s.MovedTo(Place{c.address, DefaultBranch}, c.former); got != c.moved {
			t.Errorf("from %s to %s: moved is %v", c.former, c.address, got)
		}
	}
}

func TestARestoredSessionContinuesItsReplacement(t *testing.T) {
	other := Session{StartedAt: time.Unix(200, 0)}
	for _, replacement := range []*Session{nil, &other} {
		s := Session{Epoch: 1, StartedAt: time.Unix(100, 0)}
		s.MarkRestored(1003, replacement)
		if s.Epoch != 2 || s.GenerationFloor != 1003 || s.Continues(other.StartedAt) != (replacement != nil) {
			t.Errorf("over %v: %+v", replacement, s)
		}
	}
}

func TestReopenKeepsTheLeaseUnlessGivenOne(t *testing.T) {
	for given, want := range map[time.Duration]time.Duration{0: time.Hour, time.Minute: time.Minute} {
		s := Session{EndedBy: "ana", EndedAt: time.Unix(100, 0), Lease: time.Hour}
		s.Reopen(given)
		if s.Ended() || s.Lease != want {
			t.Errorf("with %v: %+v", given, s)
		}
	}
}

func TestAFreezeLetsOnlyFixesThrough(t *testing.T) {
	for _, c := range []struct {
		freeze         *Freeze
		isFix, refused bool
	}{{nil, false, false}, {&Freeze{By: "ana"}, false, true}, {&Freeze{By: "ana"}, true, false}} {
		s := Session{Freeze: c.freeze}
		if err := s.CheckThawed(c.isFix); fault.Is(err, fault.Frozen) != c.refused {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestABriefGainsEachConventionOnce(t *testing.T) {
	for before, want := range map[string]string{"": "- Tabs", "Goal": "Goal\n- Tabs", "- Tabs\nMore": "- Tabs\nMore"} {
		s := Session{Brief: tree.Text(before)}
		if got := s.BriefWith([]string{"Tabs", "Tabs"}); got != want {
			t.Errorf("%q became %q", before, got)
		}
	}
}
