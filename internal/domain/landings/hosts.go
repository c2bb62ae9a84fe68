package landings

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// Closing is the line that makes a host close the issue of a task like GH-12. It is empty for any
// other task, and if the message closes the issue already.
func Closing(task, message string) string {
	number, isIssue := strings.CutPrefix(strings.ToUpper(task), "GH-")
	if !isIssue || number == "" || strings.Trim(number, "0123456789") != "" {
		return ""
	}
	keywords := []string{"close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved"}
	words := strings.FieldsFunc(strings.ToLower(message), func(r rune) bool { return r != '#' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i := 1; i < len(words); i++ {
		if words[i] == "#"+number && slices.Contains(keywords, words[i-1]) {
			return ""
		}
	}
	return "Closes #" + number
}

// PullRequest is a branch to be merged. Repository and Fork, which may be empty, are host/path.
type PullRequest struct {
	Repository, Fork string
	Base, Branch     string
	Title, Body      string
}

// Link is the page that opens the pull request, on the hosts that are known by name.
func (p PullRequest) Link() string {
	host, _, _ := strings.Cut(p.Repository, "/")
	inPath := func(branch string) string { return strings.ReplaceAll(url.PathEscape(branch), "%2F", "/") }
	source, head := p.Repository, inPath(p.Branch)
	if parts := strings.Split(p.Fork, "/"); len(parts) > 2 {
		source, head = p.Fork, parts[1]+":"+head
	}
	switch host {
	case "github.com", "codeberg.org":
		query := url.Values{"expand": {"1"}, "title": {p.Title}}
		if p.Body != "" {
			query.Set("body", p.Body)
		}
		return "https://" + p.Repository + "/compare/" + inPath(p.Base) + "..." + head + "?" + query.Encode()
	case "gitlab.com":
		return "https://" + source + "/-/merge_requests/new?" + url.Values{"merge_request[source_branch]": {p.Branch}, "merge_request[target_branch]": {p.Base}}.Encode()
	case "bitbucket.org":
		return "https://" + source + "/pull-requests/new?" + url.Values{"source": {p.Branch}, "dest": {p.Base}}.Encode()
	default:
		return ""
	}
}

// LinkIn is the link to a pull request among the lines with which a host answered a push.
func LinkIn(lines []string) string {
	const longest = 500
	for word := range strings.FieldsSeq(strings.Join(lines, " ")) {
		link, err := url.Parse(word)
		if err != nil || link.Scheme != "http" && link.Scheme != "https" || link.User != nil || len(word) > longest {
			continue
		}
		if slices.ContainsFunc([]string{"/pull", "/compare", "/merge_requests"}, func(part string) bool { return strings.Contains(link.Path, part) }) {
			return link.String()
		}
	}
	return ""
}

// SubmoduleAddress resolves an address in .gitmodules, which may be relative to the parent repository's.
func SubmoduleAddress(parent, address string) string {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		return address
	}
	parent, separator := strings.TrimRight(parent, "/"), "/"
	for {
		address = strings.TrimPrefix(address, "./")
		rest, climbs := strings.CutPrefix(address, "../")
		at := strings.LastIndexAny(parent, "/:")
		if !climbs || at < 0 {
			return parent + separator + address
		}
		parent, separator, address = parent[:at], parent[at:at+1], rest
	}
}
