package text

import (
	"regexp"
	"strings"
	"sync"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/secret"
)

// CheckSecrets refuses text that holds a credential, without repeating it.
func CheckSecrets(what, s string) error {
	finding, found := secret.Find(s)
	if !found {
		return nil
	}
	return fault.New(fault.Secret, "%s holds what looks like %s, on line %d. Nothing was stored.", sentenceCase(what), finding.Name, finding.Line).
		WithHint("Put a placeholder such as <secret> there, and try again: everyone who can read the repository can read this, for good.")
}

var urlCredentials = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b((?:https?|ftps?)://)[^/\s]*@|(://[^/\s:@]*):[^/\s]*(@)`)
})

// Redact removes credentials from every URL in s. An SSH user name is not a credential.
func Redact(s string) string {
	if !strings.Contains(s, "@") || !strings.Contains(s, "://") {
		return s
	}
	return urlCredentials().ReplaceAllString(s, "$1$2$3")
}
