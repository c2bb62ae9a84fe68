package secret

import (
	"slices"
	"strings"
)

// longest bounds how much of a name, value or URL is looked at, which keeps the search linear.
const longest = 300

// findLogin finds USER:PASSWORD in a URL, in MySQL's address for Go, and after curl's -u.
func findLogin(s string) (name string, at int) {
	for colon := range len(s) {
		if s[colon] != ':' {
			continue
		}
		before := s[max(0, colon-longest):colon]
		user := trailing(before, func(c byte) bool { return inName(c) || strings.IndexByte("%@+${}<>", c) >= 0 })
		before = strings.TrimSuffix(before, user)
		rest := leading(s[colon+1:min(len(s), colon+longest)], func(c byte) bool { return c > ' ' && !isQuote(c) })
		password := rest
		var host string
		switch option := strings.TrimRight(before, ` "'=`); {
		case strings.HasSuffix(before, "://"):
			password, host = splitAuthority(rest)
		case strings.Contains(rest, "@tcp("):
			password, host, _ = strings.Cut(rest, "@tcp(")
		case strings.Contains(before, "curl ") && (strings.HasSuffix(option, " -u") || strings.HasSuffix(option, " --user")):
			line, _, _ := strings.Cut(s[colon:min(len(s), colon+longest)], "\n")
			_, host, _ = strings.Cut(before[strings.LastIndex(before, "curl "):]+line, "://")
		default:
			continue
		}
		if password != user && !isPlaceholder(password) && (!isLocal(host) || isRandom(password)) {
			return "a login with its password", colon
		}
	}
	return "", 0
}

// splitAuthority reads what follows the first colon of a URL, which may be just a port and a path.
func splitAuthority(rest string) (password, host string) {
	afterPort := rest[len(leading(rest, isDigit)):]
	if afterPort != rest && afterPort != "" && strings.IndexByte("/?#,;)", afterPort[0]) >= 0 {
		return "", ""
	}
	first := strings.IndexByte(rest, '@')
	if first < 0 {
		return "", ""
	}
	// People leave an @ in a password unescaped.
	last := first + strings.LastIndexByte(leading(rest[first:], func(c byte) bool { return c != '/' && c != '?' && c != ',' }), '@')
	return rest[:last], rest[last+1:]
}

func isLocal(address string) bool {
	host := strings.TrimRight(leading(address, inName), ".")
	return slices.Contains([]string{"localhost", "127.0.0.1", "0.0.0.0", "host.docker.internal"}, host) ||
		strings.HasSuffix(host, ".localhost") || strings.HasPrefix(address, "[::1]")
}

// An assignment is NAME=VALUE or NAME: VALUE, as shells, configuration and code write it.
type assignment struct {
	name, value string
	// literal says that the form leaves no doubt that the value is data, and not prose or code.
	literal bool
	// inSentence says that words come before a name with a colon, as in "Reset password: T12".
	inSentence bool
}

func findAssignment(s string) (name string, at int) {
	for sign := range len(s) {
		if s[sign] != '=' && s[sign] != ':' {
			continue
		}
		a := readAssignment(s[max(0, sign-longest):sign], s[sign:min(len(s), sign+longest)])
		switch holds := heldBy(a.name); {
		case holds == nothing || isPlaceholder(a.value) || isReference(a.value):
		case holds == password && a.isPassword():
			return "a password", sign
		case isRandom(a.value) && (!a.inSentence || !isHex(a.value) || holds == key):
			return "a key or token", sign
		}
	}
	return "", 0
}

func readAssignment(before, after string) assignment {
	left := strings.TrimRight(before, " \t\"'`]*")
	a := assignment{name: trailing(left, inName)}
	sign := leading(after, func(c byte) bool { return c == '=' || c == ':' || c == '>' })
	if sign == "==" || sign == "===" || sign == "::" {
		return assignment{}
	}
	value := strings.TrimLeft(strings.TrimPrefix(after[len(sign):], "** "), " \t")
	quoted := value != "" && isQuote(value[0])
	tight := len(value) == len(after)-len(sign)
	if quoted {
		a.value, _, _ = strings.Cut(value[1:], value[:1])
	} else {
		a.value = strings.TrimRight(leading(value, func(c byte) bool { return c > ' ' && !isQuote(c) && c != ';' && c != ',' }), ".:)}?")
		// The next parameter of a URL.
		if first, next, _ := strings.Cut(a.value, "&"); strings.Contains(next, "=") {
			a.value = first
		}
	}
	a.literal = sign != ":" && (quoted || tight && isUpperCase(a.name))
	lead := strings.TrimRight(strings.TrimSuffix(left, a.name), " ")
	a.inSentence = sign == ":" && !quoted && len(nameWords(a.name)) == 1 && lead != "" && isAlphanumeric(lead[len(lead)-1])
	return a
}

func (a assignment) isPassword() bool {
	const shortest = 6
	if len(a.value) < shortest || strings.ContainsAny(a.value, " \n") {
		return false
	}
	has := func(characters string) bool { return strings.ContainsAny(a.value, characters) }
	hasLetter, hasDigit := strings.ToLower(a.value) != strings.ToUpper(a.value), has("0123456789")
	if a.inSentence {
		bothCases := a.value != strings.ToLower(a.value) && !isUpperCase(a.value)
		return hasDigit && (bothCases || hasLetter && has("!@$%^&*")) && !isWords(a.value)
	}
	return a.literal || hasLetter && (hasDigit || has("!@#$%^&*")) && !isTicket(a.value)
}

// content is what a name says of its value.
type content int

const (
	nothing content = iota
	// A password may be any text. A key is a secret only if it looks random.
	password
	key
	// maybeKey is a key, unless a sentence gives it a hash as its value.
	maybeKey
)

func heldBy(name string) content {
	words := nameWords(strings.TrimSuffix(strings.TrimSuffix(name, "_BASE"), "_base"))
	if len(words) == 0 || slices.Contains(words, "public") || slices.Contains(words, "publishable") {
		return nothing
	}
	last, previous := words[len(words)-1], ""
	if len(words) > 1 {
		previous = words[len(words)-2]
	}
	variable := isUpperCase(name) && previous != ""
	switch {
	case strings.HasSuffix(last, "password"), listed(last, "passwd passphrase pwd"), variable && listed(last, "pass pw secret"):
		return password
	case last == "token" && listed(previous, "page next continuation cursor sync lease fencing design"):
		return nothing
	case listed(last, "token secret"):
		return maybeKey
	case listed(last, "apikey authtoken credential credentials"), name == "_auth":
		return key
	case last == "key" && listed(previous, "api secret access private account master signing encryption license app auth client admin role ably"):
		return key
	case last == "key" && variable && !listed(previous, "cache idempotency partition primary foreign sort object storage site gpg project"):
		return key
	}
	return nothing
}

// nameWords splits DB_PASSWORD, db.password and dbPassword alike.
func nameWords(name string) (words []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		separator := i == len(name) || !isAlphanumeric(name[i])
		if !separator && (i == 0 || !isLower(name[i-1]) || !isUpper(name[i])) {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		start = i
		if separator {
			start++
		}
	}
	return words
}
