package presence

import (
	"slices"
	"strings"

	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Author is who a commit says wrote it.
type Author struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}

// Fingerprint stands for an e-mail address on the branch, without publishing it.
func Fingerprint(email string) string { return text.Digest(strings.ToLower(email), 5) }

// Wrote is the handle of the person whose work some commits are, given their authors, the latest
// first. responsible, if anyone is for the branch, stays its author when a reviewer adds to it.
// A host's noreply address counts only where no other address is known.
func (r Roster) Wrote(authors []Author, responsible string) string {
	var known []string
	for _, author := range authors {
		for _, person := range r.People {
			if slices.Contains(person.Fingerprints, Fingerprint(author.Email)) {
				known = append(known, person.Handle)
			}
		}
	}
	hidden := list.Keep(authors, Author.isNoreply)
	if len(known) == 0 {
		for _, author := range hidden {
			known = append(known, r.named(author)...)
		}
	}
	switch {
	case slices.Contains(known, responsible):
		return responsible
	case len(known) > 0:
		return known[0]
	case len(hidden) > 0 && len(hidden) == len(authors):
		return responsible
	default:
		return ""
	}
}

func (a Author) isNoreply() bool {
	_, domain, _ := strings.Cut(strings.ToLower(a.Email), "@")
	return slices.Contains(strings.Split(domain, "."), "noreply")
}

// named lists the handles that are the author's login or first name. Hosts put a number before the login.
func (r Roster) named(author Author) (handles []string) {
	mailbox, _, _ := strings.Cut(author.Email, "@")
	firstName, _, _ := strings.Cut(strings.TrimSpace(author.Name), " ")
	for _, name := range []string{mailbox, strings.TrimLeft(mailbox, "0123456789+-"), firstName} {
		if person := r.Person(Normal(name)); person != nil {
			handles = append(handles, person.Handle)
		}
	}
	return handles
}
