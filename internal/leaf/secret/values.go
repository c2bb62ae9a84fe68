package secret

import (
	"math"
	"slices"
	"strings"
)

// isMasked reports whether someone has blanked a value out, or made it up for documentation.
func isMasked(value string) bool {
	return containsAny(value, "xxxxxx", "XXXXXX", "0000000000000000", "***", "...", "…", "•") ||
		containsAny(strings.ToLower(value), "example", "placeholder", "redacted", "changeme", "your_", "your-")
}

// stockWords make up the passwords of tutorials and local set-ups, and what prose puts in their place.
const stockWords = "a my your the some new old change changeit replace me this it here goes to be not set insert enter in prod production " +
	"password passwd pass pwd pw secret mypassword mypass mysecret mysecretpassword yourpassword token key api app db database user username " +
	"dev development local localhost test testing demo dummy fake sample default foo bar foobar x xx xxx xxxx xxxxx todo tbd " +
	"postgres postgresql mysql mariadb mongo redis rabbitmq guest minio minioadmin root admin " +
	"true false none null nil undefined empty unset string required optional hidden value " +
	"bcrypt scrypt argon2 argon2id pbkdf2 sha256 sha512 base64"

// isPlaceholder reports whether a value only stands for a password.
func isPlaceholder(value string) bool {
	if value == "" || isMasked(value) || strings.IndexByte("<{[(", value[0]) >= 0 || containsAny(value, "${", "$(", "{{", "#{") {
		return true
	}
	// $NAME, %NAME%, %s, :name and NAME_OF_A_VARIABLE.
	name := strings.Trim(strings.TrimPrefix(value, "$env:"), "$%:")
	if leading(name, inName) == name && (name != value && (isUpperCase(name) || !strings.ContainsAny(name, "0123456789")) || isUpperCase(name) && strings.Contains(name, "_") && isWords(name)) {
		return true
	}
	return !slices.ContainsFunc(nameWords(value), func(word string) bool { return !listed(strings.ToLower(word), stockWords) })
}

// isReference reports whether a value is code, a path or an address that says where the secret is.
func isReference(value string) bool {
	name := leading(value, inName)
	after := value[len(name):]
	if isRandom(name) {
		return false
	}
	path := name == "" || name == "." || name == ".."
	return strings.Contains(value, "://") || strings.HasPrefix(value, "arn:") || strings.HasPrefix(value, "~/") || strings.HasPrefix(after, `:\`) ||
		path && strings.HasPrefix(after, "/") && (isWords(value) || !isRandom(value)) ||
		after != "" && strings.IndexByte("([<", after[0]) >= 0 && (strings.Contains(name, ".") || !strings.ContainsAny(name, "0123456789")) ||
		strings.Trim(after, "!") == "" && strings.Contains(name, ".") && listed(strings.ToLower(leading(name, isAlphanumeric)), "process import os env config cfg settings self this req request user var secrets args")
}

// isTicket is true of PROJ-123.
func isTicket(value string) bool {
	project, number, _ := strings.Cut(value, "-")
	return number != "" && leading(project, isUpper) == project && leading(number, isDigit) == number
}

// isRandom tells a generated value from a name or a phrase, by how often the kind of character changes.
func isRandom(value string) bool {
	const shortest, long = 16, 24
	if len(value) < shortest || strings.ContainsAny(value, " \n") || isWords(value) {
		return false
	}
	digitChanges, caseChanges := 0, 0
	for i := 1; i < len(value); i++ {
		switch a, b := value[i-1], value[i]; {
		case isAlphanumeric(a) && isAlphanumeric(b) && isDigit(a) != isDigit(b):
			digitChanges++
		case isLower(a) && isUpper(b):
			caseChanges++
		}
	}
	return digitChanges >= 3 || digitChanges+caseChanges > len(value)/5 || len(value) >= long && digitChanges > 0 && digitChanges+caseChanges >= len(value)/6
}

// isWords reports whether most of a value is words with separators, as in a branch's name.
func isWords(value string) bool { return 5*oddCharacters(value) < 2*len(value) }

// oddCharacters counts the letters and digits that are not part of a plain word.
func oddCharacters(s string) (odd int) {
	for s != "" {
		part := leading(s, isAlphanumeric)
		word := strings.TrimSuffix(part, trailing(part, isDigit))
		if len(part)-len(word) <= longestWord && isPlain(word) {
			odd += len(part) - len(word)
		} else {
			odd += len(part)
		}
		s = s[min(len(s), len(part)+1):]
	}
	return odd
}

const longestWord = 15

// isPlain is true of word, Word, WORD and severalWordsJoinedV.
func isPlain(s string) bool {
	if len(s) <= longestWord && leading(s, isUpper) == s {
		return s != ""
	}
	for rest := s; rest != ""; {
		length := 1 + len(leading(rest[1:], isLower))
		if isDigit(rest[0]) || length > longestWord || length < 3 && length != len(rest) {
			return false
		}
		rest = rest[length:]
	}
	return true
}

// entropy is Shannon's, in bits for each byte.
func entropy(s string) (bits float64) {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(s))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
