package brainstorm

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// A role says what a word does to the meaning of an idea.
type role int

const (
	content role = iota
	// filler words carry no meaning of their own.
	filler
	// negation turns an idea into its opposite.
	negation
	// direction makes the order of the other words matter: CSV to JSON, JSON to CSV.
	direction
	// pivot words make other work of the same subject: the login page, testing the login page.
	pivot
)

var roles = sync.OnceValue(func() map[string]role {
	table := map[string]role{}
	for meaning, words := range map[role]string{
		filler: `a an the and or but of in on at by for with as is are was were be been being am it its this that these those there here
			i we you they he she me us our my your their them some any so also too very really just maybe perhaps probably definitely
			please ok okay oh well think guess feel like love want wants need needs should would could can will must might may shall
			do does did have has had let lets add adding build building make making create implement use using get via nice cool great good
			what which who whom how why when where if then about anyone someone know knows idea`,
		negation: `no not never without cannot dont doesnt shouldnt cant wont isnt arent wouldnt mustnt nobody
			avoid skip drop remove disable stop against`,
		direction: `to from into before after over than instead rather`,
		pivot:     `test tests testing document docs fix deploy research investigate design benchmark review refactor only off`,
	} {
		for word := range strings.FieldsSeq(words) {
			table[word] = meaning
		}
	}
	return table
})

// fold removes differences of case, of Unicode form and of quotation marks.
func fold(s string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '‘', '’':
			return '\''
		case '“', '”':
			return '"'
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(s))
}

// A gist is a text reduced to the words that carry its meaning.
type gist struct {
	// terms are stems, each once, in the order of the text.
	terms []string
	// pivots are the terms, sorted, in which two texts must agree to say the same.
	pivots  []string
	ordered bool
}

// maxTerms bounds the work for one text. Whatever is further on does not count.
const maxTerms = 200

func gistOf(s string) gist {
	var g gist
	table := roles()
	for _, word := range words(s) {
		meaning := table[word]
		g.ordered = g.ordered || meaning == direction || meaning == negation
		if meaning == filler || meaning == direction {
			continue
		}
		term := stem(word)
		if meaning == negation {
			term = "not"
		}
		if slices.Contains(g.terms, term) {
			continue
		}
		if meaning != content || strings.ContainsFunc(term, unicode.IsDigit) {
			g.pivots = append(g.pivots, term)
		}
		g.terms = append(g.terms, term)
		if len(g.terms) == maxTerms {
			break
		}
	}
	slices.Sort(g.pivots)
	return g
}

// words splits a text. Scripts that are written without spaces give each pair of characters.
func words(s string) []string {
	var found []string
	for word := range strings.FieldsFuncSeq(fold(s), func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune("'+#", r) }) {
		word = strings.Trim(strings.TrimLeft(word, "+#"), "'")
		if base, ending, contracted := strings.Cut(word, "'"); contracted && ending == "t" {
			word = "not"
		} else if contracted && among(ending, " s d m re ve ll ") {
			word = base
		}
		if runes := unspaced(word); len(runes) > 2 {
			for i := range runes[1:] {
				found = append(found, string(runes[i:i+2]))
			}
		} else if word != "" {
			found = append(found, word)
		}
	}
	return found
}

func unspaced(word string) []rune {
	if strings.ContainsFunc(word, func(r rune) bool {
		return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}) {
		return []rune(word)
	}
	return nil
}

// stem makes the usual English forms of a word alike: cache and caching, validate and validation.
func stem(word string) string {
	stemmer := snowballstem.NewEnv(word)
	english.Stem(stemmer)
	return stemmer.Current()
}
