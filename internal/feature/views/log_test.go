package views

import (
	"testing"
	"time"
)

func TestSinceIsReadInTheCallersZoneAndOnlyOnce(t *testing.T) {
	now := time.Date(2030, 5, 4, 7, 0, 0, 0, time.FixedZone("", 2*60*60))
	for given, want := range map[string]string{
		"8h":               "8h",
		"2d":               "48h0m0s",
		"06:30":            "2030-05-04T06:30:00+02:00",
		"23:00":            "2030-05-03T23:00:00+02:00",
		"2030-05-01":       "2030-05-01T00:00:00+02:00",
		"2030-05-01 12:15": "2030-05-01T12:15:00+02:00",
	} {
		got, err := normalSince(given, now)
		again, _ := normalSince(got, now.UTC())
		if err != nil || got != want || again != want {
			t.Errorf("%s: %s, then %s, want %s (%v)", given, got, again, want, err)
		}
	}
}
