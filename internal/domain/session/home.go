package session

import (
	"slices"
	"strings"
	"unicode"

	"collab/gitstate/transport"
	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// A Place is a branch of a repository. A fork copies the state branch whole, so a session counts
// only in the places that it knows: the one that its code was derived from, and confirmed aliases.
type Place struct{ Address, Branch string }

// Code is the code that a session would have if it were started here.
func (p Place) Code() string {
	name := transport.Canonical(p.Address)
	if p.Branch != DefaultBranch {
		name += "\n" + p.Branch
	}
	return text.Digest(name, 6)
}

// LivesAt reports whether the place is the session's home. A record without a code has none to compare.
func (s *Session) LivesAt(place Place) bool {
	code := place.Code()
	return s.Code == "" || s.Code == code || slices.Contains(s.Aliases, code)
}

// HomeAmong returns the first remote that leads to the session's home.
func (s *Session) HomeAmong(remotes []transport.Endpoint, branch string) (transport.Endpoint, bool) {
	for _, remote := range remotes {
		if s.LivesAt(Place{remote.URL, branch}) {
			return remote, true
		}
	}
	return transport.Endpoint{}, false
}

// IsCalled reports whether name is an address of the home. The session's code is accepted too, but
// only while the record has no address.
func (s *Session) IsCalled(name, branch string) bool {
	if s.homeAddress() == "" && name == s.Code {
		return true
	}
	return name != "" && (s.LivesAt(Place{name, branch}) || s.homeAddress() != "" && transport.Canonical(name) == transport.Canonical(s.Home))
}

// LacksHome reports whether the record should gain this place's address. Only the place that the
// code was derived from qualifies, so a fork is never recorded as the home.
func (s *Session) LacksHome(place Place) bool { return s.Home == "" && s.Code == place.Code() }

// AddAlias records another address of the home. After a move, that is the one to tell people.
func (s *Session) AddAlias(place Place, moved bool) {
	if !s.LivesAt(place) {
		s.Aliases = append(slices.Clip(s.Aliases), place.Code())
	}
	if moved {
		s.Home = text.Redact(place.Address)
	}
	s.Probe = ""
}

// homeAddress is Home, unless git could take that for an option or a program to run.
func (s *Session) homeAddress() string {
	helper, _, isHelper := strings.Cut(s.Home, "::")
	if len(s.Home) > 500 || strings.HasPrefix(s.Home, "-") || isHelper && !strings.Contains(helper, "[") || strings.ContainsFunc(s.Home, unicode.IsControl) {
		return ""
	}
	return text.Redact(s.Home)
}

// NotHome is the refusal for a place that the session does not know.
func (s *Session) NotHome(place Place) *fault.Error {
	home, address, name := "another repository", "URL", text.ShellWord(text.Line(s.Code, 40))
	if known := s.homeAddress(); known != "" {
		home, address, name = known, text.ShellWord(known), text.ShellWord(known)
	}
	return fault.New(fault.NotHome, "The branch %s of %s looks like a copy, as in a fork. The session's home is %s.", place.Branch, text.Redact(place.Address), home).
		WithHint("Add your team's repository, then run this again: `git remote add upstream %s`. For a separate session here: `collab start --branch NAME`. "+
			"Only if both are one repository (renamed, or an SSH alias): `collab join --same-as %s`.", address, name)
}
