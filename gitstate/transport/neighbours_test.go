package transport

import "testing"

func TestBesideStaysOnOnesOwnHost(t *testing.T) {
	for _, c := range []struct{ own, fork, want string }{
		{"git@h:team/app.git", "https://h/ben/app.git", "git@h:ben/app.git"},
		{"https://h/team/app", "https://other/ben/app", "https://h/ben/app"},
		{"https://h/team/app", "/srv/app", ""},
		{"https://h/team/app", "ext::program", ""},
		{"/srv/app", "https://other/app", ""},
		{"/srv/app", "--option", ""},
	} {
		if got := Beside(c.own, c.fork); got != c.want {
			t.Errorf("Beside(%q, %q) = %q, want %q", c.own, c.fork, got, c.want)
		}
	}
}
