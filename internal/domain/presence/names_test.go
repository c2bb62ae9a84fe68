package presence

import (
	"strings"
	"testing"
)

func TestParseHandle(t *testing.T) {
	for typed, want := range map[string]string{
		"@Ana": "ana", "api-2": "api-2", "": "", "all": "", "Auto": "", "a/b": "", "..": "", "a.yaml": "", strings.Repeat("a", 33): "",
	} {
		if got, err := ParseHandle(typed); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
}

func TestTwoPeopleOfOneNameGetTwoHandles(t *testing.T) {
	roster := Roster{People: []*Person{{Handle: "ana", Fingerprints: []string{"first"}}, {Handle: "ana2", Fingerprints: []string{"second"}}}}
	for fingerprint, want := range map[string]string{"first": "ana", "second": "ana2", "third": "ana3"} {
		if got := roster.FreeHandle("ana", fingerprint); got != want {
			t.Errorf("the %s gets %s", fingerprint, got)
		}
	}
}

func TestDefaultHandle(t *testing.T) {
	for want, candidates := range map[string][]string{"ana": {"Ana", "ab"}, "li": {"李", "li"}, "al": {"All", "al"}, "dev": {"", "auto"}} {
		if got := DefaultHandle(candidates...); got != want {
			t.Errorf("%q gives %s", candidates, got)
		}
	}
}
