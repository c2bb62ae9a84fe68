package brainstorm

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"collab/internal/leaf/list"
)

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}

func startsLower(s string) bool { return unicode.IsLower(firstRune(s)) }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func hasWords(s string) bool { return strings.ContainsFunc(s, isWordRune) }

// among reports whether word is in a list that starts and ends with a space.
func among(word, list string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

// isTitle recognises a line that only names the notes: "Ana's ideas", "Brain dump, 3 May". Above
// bullets it is less strict: "Weekend app ideas". In doubt a line is an idea, and so is kept.
func isTitle(line string, aboveList bool) bool {
	const (
		sure    = " ideas thoughts brainstorm brainstorming braindump "
		names   = sure + "notes dump input inputs todo wishlist "
		fillers = " my some a few more random quick rough other initial hackathon project brain here are here's the "
	)
	_, afterColon, _ := strings.Cut(line, ": ")
	words := strings.FieldsFunc(fold(line), func(r rune) bool { return !isWordRune(r) && r != '\'' })
	named := slices.IndexFunc(words, func(word string) bool { return among(word, names) })
	if named < 0 || len(words) > maxTopicWords || hasWords(afterColon) {
		return false
	}
	name, rest := words[named], words[named+1:]
	plain := !slices.ContainsFunc(words[:named], func(word string) bool { return !among(word, fillers) && !strings.HasSuffix(word, "'s") })
	switch {
	case aboveList && among(name, sure) && !strings.HasSuffix(line, "."):
		return true
	case !plain || len(rest) == 0:
		return plain
	default:
		dated := len(rest) <= 4 && unicode.IsDigit(firstRune(rest[0]))
		return dated || among(rest[0], " from by ") && len(rest) == 2 || among(name, sure) && rest[0] == "for"
	}
}

// thoughts groups a line's sentences: one that only elaborates stays with the one before it.
func thoughts(line string) [][]string {
	var groups [][]string
	for _, sentence := range sentences(line) {
		if len(groups) > 0 && elaborates(sentence) {
			groups[len(groups)-1] = append(groups[len(groups)-1], sentence)
		} else {
			groups = append(groups, []string{sentence})
		}
	}
	return groups
}

func elaborates(sentence string) bool {
	const openers = " it it's it'd it'll its this that that's that'd they they're these those because but otherwise which like e.g i.e "
	words := strings.Fields(fold(sentence))
	if len(words) == 0 || !hasWords(sentence) {
		return true
	}
	start := strings.Join(list.First(words, 5), " ") + " "
	if strings.HasPrefix(start, "it") && (strings.Contains(start, " to ") || strings.Contains(start, " if ") || strings.Contains(start, " also ")) {
		// "It would be nice to" starts a new thought.
		return false
	}
	return among(strings.Trim(words[0], ".,("), openers) || strings.HasPrefix(start, "for example") || strings.HasPrefix(start, "for instance")
}

// sentences splits at sentence ends, but not inside code, after an abbreviation or in a number.
func sentences(line string) []string {
	const abbreviations = " e.g i.e eg ie etc vs cf approx incl esp mr mrs ms dr a.m p.m u.s "
	var found []string
	start, word, inCode := 0, 0, false
	for i, r := range line {
		end := i + utf8.RuneLen(r)
		ends := strings.ContainsRune("。！？", r)
		switch {
		case r == '`':
			inCode = !inCode && strings.Contains(line[i+1:], "`")
		case r == ' ':
			word = end
		case strings.ContainsRune(".!?", r) && strings.HasPrefix(line[end:], " "):
			before := strings.ToLower(strings.TrimLeft(line[word:i], "("))
			ends = r != '.' || !among(before, abbreviations) && !strings.HasSuffix(before, ".")
		}
		if ends && !inCode {
			found = append(found, strings.TrimSpace(line[start:end]))
			start = end
		}
	}
	if rest := strings.TrimSpace(line[start:]); rest != "" {
		found = append(found, rest)
	}
	return found
}
