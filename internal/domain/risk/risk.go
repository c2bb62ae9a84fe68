// Package risk recognises, by their English wording, questions that only a person may answer. It
// backs up a model's own judgement, and never overrules one that says to wait.
package risk

import (
	"regexp"
	"strings"
	"sync"
)

// The patterns err on the side of waiting: a false alarm costs time, and a miss may cost data.
var irreversible = sync.OnceValue(func() *regexp.Regexp {
	const sameSentence = `\b[^.?!\n]{0,60}\b`
	return regexp.MustCompile(`\b(` + strings.Join([]string{
		`irreversibl[ey]|irrevocabl[ey]|destructive(ly)?|unrecoverabl[ey]|permanently|data loss`,
		`(can ?not|can['’]t|cannot be|can['’]t be) (be )?(undo(ne)?|reverted|reversed|recovered)|no (undo|way back)`,
		`delet(e|es|ing|ion)|destroy(s|ing)?|eras(e|es|ing)|wip(e|es|ing)|purg(e|es|ing)|nuk(e|es|ing)|shred|tear(ing)? down`,
		`overwrit(e|es|ing)|revok(e|es|ing)|decommission(ing)?`,
		`(drop(s|ping)?|truncat(e|es|ing)|remov(e|es|ing)|reset(s|ting)?|clear(s|ing)?|flush(es|ing)?|discard(s|ing)?|terminat(e|es|ing)|throw(ing)? away|get(ting)? rid of|blow(ing)? away)` + sameSentence +
			`(tables?|databases?|db|schemas?|columns?|collections?|data|rows|records|files?|folders?|director(y|ies)|branch(es)?|buckets?|volumes?|backups?|accounts?|users|history|changes|commits|work|stash|repo|repository|instances?|clusters?)`,
		`empty(ing)? (out )?(the|our|my|your|all|this|that)( [\w-]+){0,2} (tables?|databases?|db|buckets?|volumes?|queues?|trash)|(terraform|tofu) apply|pulumi up`,
		`rm\s+-\w*[rf]\w*|git\s+clean|git\s+branch\s+-d|reset\s+--hard|hard[- ]reset|filter-(branch|repo)|flushall|dropdb|mkfs`,
		`force[- ]?push(es|ed|ing)?|push` + `\b[^.?!\n]{0,60}\s(--force|-f)|rewrit(e|es|ing)` + sameSentence + `history`,
		`(deploy|ship|releas|push|roll|migrat|run|appl|promot)\w*` + sameSentence + `(prod|production|live)`,
		`publish(es|ing)?|rotat(e|es|ing)` + sameSentence + `(keys?|secrets?|credentials?|tokens?)|mak(e|ing)` + sameSentence + `(repo|repository|bucket) public`,
		`(charg(e|ing)|refund(ing)?|bill|e-?mail(ing)?|send(ing)?)` + sameSentence + `(customers?|cards?|subscribers|all users|money|payments?)|purchas(e|ing)|buy(ing)?|pay`,
	}, "|") + `)\b`)
})

// namesCode matches an act's name where it only names a piece of a program, as in "the DELETE endpoint".
var namesCode = sync.OnceValue(func() *regexp.Regexp {
	const act = `(delete|deletion|destroy|erase|purge|overwrite|revoke|publish|purchase|buy|pay)`
	return regexp.MustCompile(`\b(` + strings.Join([]string{
		`(the|an?|our|each|every|http) \W?` + act + `\W? (/\S* )?(endpoint|route|handler|method|verb|function|button|icon|link|dialog|modal|confirmation|form|page)s?`,
		`delete( /\S*| requests?)? (returns?|responds?)`,
		`soft[- ]delet\w+`,
	}, "|") + `)\b`)
})

// Irreversible reports whether an English text speaks of destroying something, or of an act that
// cannot be taken back, such as publishing or paying.
func Irreversible(text string) bool {
	return irreversible().MatchString(namesCode().ReplaceAllString(strings.ToLower(text), "it"))
}
