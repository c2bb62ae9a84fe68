package gitstate

import (
	"slices"
	"strings"
	"unicode"

	"collab/internal/leaf/fault"
)

// Wanted reads from the words of a refusal whose commits the host would take. It is empty if
// the refusal is about something else.
func Wanted(refusal string) CommitAs {
	refusal = strings.ToLower(refusal)
	// Hyphens and slashes stay in a word, so that Signed-off-by and a branch's name match nothing.
	words := strings.FieldsFunc(refusal, func(r rune) bool { return !unicode.IsLetter(r) && r != '-' && r != '/' })
	has := func(sought ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(sought, word) })
	}
	switch {
	case has("unsigned"), has("commit", "commits") && has("signed", "signature", "signatures"), strings.Contains(refusal, "unverified commit"):
		return AsUserSigned
	case has("author", "committer", "email", "emails", "e-mail"):
		return AsUser
	default:
		return ""
	}
}

// Lacks reports whether the user has yet to agree to what a host wants.
func (id Identity) Lacks(wanted CommitAs) bool {
	return wanted == AsUserSigned && id.As != AsUserSigned || wanted == AsUser && !id.isUser()
}

// hint is the next step after a host has refused a commit of this identity. It is empty if no
// identity would help. It never suggests exempting the branch, which GitLab's push rules cannot do.
func (id Identity) hint(wanted CommitAs) string {
	switch {
	case wanted == "":
		return ""
	case wanted == AsUserSigned && id.Lacks(wanted):
		return "The host wants signed commits. A person can let collab use their git name, address and signing key, also in the background, with `collab config commit_as signed`. Then try again."
	case id.Lacks(wanted):
		return "The host wants an author that it knows. A person can let collab use their git name and address with `collab config commit_as me`. Then try again."
	case wanted == AsUserSigned:
		return "Add your public key to your account on the host as a signing key, and verify your git address there."
	default:
		return "Verify your git address on the host, or name one that it accepts, such as your no-reply address: collab config commit_email ADDRESS"
	}
}

// refusal gives a host's refusal the hint that its words call for, if they call for one.
func (e *Engine) refusal(cause *fault.Error, words string) *Refusal {
	if hint := e.options.Author().Identity.hint(Wanted(words)); hint != "" {
		cause = cause.WithHint("%s", hint)
	}
	return &Refusal{Fault: cause, Words: words}
}
