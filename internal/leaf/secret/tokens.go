package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A rule is the shape of one kind of token. The token is the pattern's first group, or all of it.
type rule struct {
	name, pattern string
	// keywords are in lower case. One of them stands in or just before every such token.
	keywords []string
	// entropy is the least that a real token has, in bits for each character.
	entropy float64
	// byName says that the token has no shape of its own, but follows its provider's name.
	byName bool
}

// ownRules are for tokens that gitleaks lacks, or knows at only one of their lengths.
var ownRules = []rule{
	{name: "a private key", keywords: []string{"private key"}, pattern: `-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----\s*(?:[\w-]+: .*\s+)*([A-Za-z0-9+/]{32,})`},
	{name: "a GitHub token", keywords: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"}, pattern: `gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,}`},
	{name: "a GitLab token", keywords: []string{"glpat-"}, pattern: `glpat-[\w-]{20,}`},
	{name: "an AWS access key", keywords: []string{"akia", "asia"}, pattern: `\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`},
	{name: "a Slack token", keywords: []string{"xox"}, pattern: `\bxox[abeprs]-[0-9]+-[A-Za-z0-9-]{10,}`},
	{name: "a webhook's address", keywords: []string{"hooks"}, pattern: `(?:hooks\.slack\.com/services/T\w+/B\w+|discord(?:app)?\.com/api/webhooks/\d+)/([\w-]{20,})`},
	{name: "a model provider's API key", keywords: []string{"sk-"}, pattern: `\bsk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{32,}|[A-Za-z0-9]{32,})`},
	{
		name: "a model provider's API key", keywords: []string{"gsk_", "xai-", "r8_", "hf_", "nvapi-", "tvly-", "lsv2_", "pcsk_"},
		pattern: `\b(?:(?:gsk_|xai-|r8_|hf_)[A-Za-z0-9]{34,}|(?:nvapi-|tvly-|lsv2_|pcsk_)[\w-]{32,})`,
	},
	{name: "a Google credential", keywords: []string{"aiza", "gocspx-", "ya29."}, pattern: `\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w.-]{40,})`},
	{
		name: "a hosting or payment service's key", keywords: []string{"sbp_", "sb_secret_", "whsec_", "dckr_pat_", "nfp_", "tskey-", "npm_"},
		pattern: `\b(?:(?:sbp_|whsec_|nfp_|npm_)[A-Za-z0-9]{32,}|(?:sb_secret_|dckr_pat_|tskey-)[\w-]{24,})`,
	},
	{name: "a Telegram bot's token", keywords: []string{":aa"}, pattern: `\d{8,10}:AA[\w-]{33}`},
	{name: "an Ably key", keywords: []string{":"}, entropy: 4.4, pattern: `(?:^|[^\w./-])[\w-]{6}\.[\w-]{6}:([\w-]{43})(?:[^\w-]|$)`},
	{name: "a signed address", keywords: []string{"sig=", "-signature="}, pattern: `[?&](?:sig|X-(?:Amz|Goog)-Signature)=([\w%+/]{40,})`},
	{name: "a bearer token", keywords: []string{"bearer"}, entropy: 3, pattern: `(?i)\bbearer[ \t]+([\w.~+/-]{16,})`},
	{name: "an authorization header", keywords: []string{"authorization"}, entropy: 3, pattern: `(?i)authorization["']?[ \t]*[:=][ \t]*["']?(?:(?:basic|token|bot|apikey)[ \t]+)?([\w.~+/-]{16,})`},
}

// lookBehind is how far before a token its keyword or header may stand.
const lookBehind = 200

// findToken tries the rules only around what could be a token, so prose costs no pattern.
func findToken(s string) (name string, at int) {
	const shortest, fewestOdd = 16, 10
	var end int
	for start := 0; start < len(s); start = end + 1 {
		end = start + len(leading(s[start:], inToken))
		if end-start < shortest || oddCharacters(s[start:end]) < fewestOdd {
			continue
		}
		from := max(0, start-lookBehind)
		around := s[from:end]
		lower := strings.ToLower(around)
		for _, rules := range [][]rule{ownRules, gitleaksRules} {
			for i := range rules {
				if containsAny(lower, rules[i].keywords...) && rules[i].matches(around, start-from) {
					return rules[i].name, start
				}
			}
		}
	}
	return "", 0
}

func inToken(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("_-+/=.~:|%@", c) >= 0 }

var compiled sync.Map

func (r *rule) regexp() *regexp.Regexp {
	known, _ := compiled.Load(r)
	pattern, ok := known.(*regexp.Regexp)
	if !ok {
		pattern = regexp.MustCompile(r.pattern)
		compiled.Store(r, pattern)
	}
	return pattern
}

// matches reports whether s holds a real token that ends after start.
func (r *rule) matches(s string, start int) bool {
	return slices.ContainsFunc(r.regexp().FindAllStringSubmatchIndex(s, -1), func(match []int) bool {
		from, to := match[0], match[1]
		// Some patterns group only a part of the token.
		if len(match) > 2 && match[3]-match[2] >= 16 {
			from, to = match[2], match[3]
		}
		token := s[from:to]
		if to <= start || isMasked(token) || isWords(token) || entropy(token) < r.entropy {
			return false
		}
		// A hash or an id beside a provider's name is no key, unless it is called one.
		if r.byName || isHex(token) && from == match[0] {
			return containsAny(strings.ToLower(s[match[0]:from]), "key", "token", "secret", "pass")
		}
		return true
	})
}
