package presence

import "testing"

func TestWrote(t *testing.T) {
	ana, ben, stranger := Author{"Ana", "ana@x"}, Author{"Ben", "ben@x"}, Author{"Ana", "eve@x"}
	web, anasWeb := Author{"Z", "7+z@users.noreply.github.com"}, Author{"Z", "7+ana@users.noreply.github.com"}
	roster := Roster{People: []*Person{{Handle: "ana", Fingerprints: []string{Fingerprint(ana.Email)}}, {Handle: "ben", Fingerprints: []string{Fingerprint(ben.Email)}}}}
	for name, c := range map[string]struct {
		authors           []Author
		responsible, want string
	}{
		"a web edit on top":            {[]Author{web, ana}, "", "ana"},
		"a reviewer on top":            {[]Author{ben, ana}, "ana", "ana"},
		"another on the holder's task": {[]Author{web, ben}, "ana", "ben"},
		"a login that is a handle":     {[]Author{anasWeb}, "ben", "ana"},
		"only web edits, on a task":    {[]Author{web}, "ana", "ana"},
		"a stranger":                   {[]Author{web, stranger}, "ana", ""},
	} {
		if got := roster.Wrote(c.authors, c.responsible); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
