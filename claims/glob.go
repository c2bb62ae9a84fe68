package claims

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"collab/internal/leaf/fault"
	"collab/internal/leaf/text"
)

// Limits on one glob, which bound the cost of comparing two.
const (
	MaxGlobLength       = 512
	maxGlobAlternatives = 32
)

// Glob is a set of paths, relative to the repository's root. Letter case and Unicode form are
// ignored, because some teammate's disk ignores them.
type Glob struct {
	text string
	// alternatives are folded doublestar patterns without braces.
	alternatives []string
}

// CleanGlob spells what a person typed as it is stored: forward slashes, no dots, and a folder as
// folder/**. files, which may be nil, tells folders from files; a name that it lacks is taken for a
// folder unless it has an extension.
func CleanGlob(typed string, files fs.FS) (Glob, error) {
	slashed := strings.ReplaceAll(strings.TrimSpace(typed), `\`, "/")
	if slashed == "" {
		return Glob{}, badGlob(typed, "is empty")
	}
	clean := path.Clean(strings.TrimLeft(slashed, "/"))
	if strings.HasSuffix(slashed, "/") || namesFolder(clean, files) {
		clean = path.Join(clean, "**")
	}
	return ParseGlob(clean)
}

func namesFolder(name string, files fs.FS) bool {
	if files != nil {
		if info, err := fs.Stat(files, name); err == nil {
			return info.IsDir()
		}
	}
	last := path.Base(name)
	return !strings.ContainsAny(last, "*?") && !strings.Contains(strings.ReplaceAll(last[1:], "...", ""), ".")
}

// ParseGlob reads a glob as it is stored.
func ParseGlob(stored string) (Glob, error) {
	switch {
	case len(stored) > MaxGlobLength:
		return Glob{}, fault.New(fault.TooLarge, "A path or glob is over the limit of %d bytes.", MaxGlobLength).WithHint("Name its folder instead.")
	case text.Terminal(stored) != stored || strings.ContainsFunc(stored, unicode.IsControl) || strings.Contains(stored, `\`):
		return Glob{}, badGlob(stored, "has a character that paths cannot have")
	case strings.HasPrefix(stored, "!"):
		return Glob{}, badGlob(stored, "excludes paths, which a reservation cannot do")
	}
	expanded, err := expandBraces(stored)
	if err != nil {
		return Glob{}, err
	}
	glob := Glob{text: stored}
	for _, pattern := range expanded {
		for strings.HasSuffix(pattern, "/**/**") {
			pattern = strings.TrimSuffix(pattern, "/**")
		}
		pattern = path.Clean(foldPath(pattern))
		if !fs.ValidPath(pattern) || pattern == "." {
			return Glob{}, badGlob(stored, "is not inside the repository")
		}
		glob.alternatives = append(glob.alternatives, bracketReadings(pattern)...)
		// folder/** covers folder itself, which doublestar misses when that name ends in a star.
		if folder := strings.TrimSuffix(pattern, "/**"); folder != pattern && strings.HasSuffix(folder, "*") {
			glob.alternatives = append(glob.alternatives, bracketReadings(folder)...)
		}
	}
	return glob, nil
}

func badGlob(glob, problem string) error {
	return fault.New(fault.Invalid, "The path %q %s.", text.Line(glob, 80), problem).
		WithHint("Give a file, a folder or a quoted glob, such as 'src/api/**' or 'web/*.{ts,css}'.")
}

func foldPath(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// expandBraces writes out each {a,b}. Braces without a comma are part of a name, as in a shell.
func expandBraces(glob string) ([]string, error) {
	var done []string
	for todo := []string{glob}; len(todo) > 0; {
		next := todo[0]
		todo = todo[1:]
		cuts := firstAlternation(next)
		if cuts == nil {
			done = append(done, next)
			continue
		}
		for i := 1; i < len(cuts); i++ {
			todo = append(todo, next[:cuts[0]]+next[cuts[i-1]+1:cuts[i]]+next[cuts[len(cuts)-1]+1:])
		}
		if len(done)+len(todo) > maxGlobAlternatives {
			return nil, fault.New(fault.TooLarge, "The glob %q has over %d alternatives.", text.Line(glob, 80), maxGlobAlternatives).WithHint("Use a * in place of some of them.")
		}
	}
	return done, nil
}

// firstAlternation returns the offsets of the braces and commas of an outermost {a,b}.
func firstAlternation(glob string) (cuts []int) {
	var open [][]int
	for i := range len(glob) {
		switch last := len(open) - 1; {
		case glob[i] == '{':
			open = append(open, []int{i})
		case glob[i] == ',' && last >= 0:
			open[last] = append(open[last], i)
		case glob[i] == '}' && last >= 0:
			if group := open[last]; len(group) > 1 && (cuts == nil || group[0] < cuts[0]) {
				cuts = append(slices.Clone(group), i)
			}
			open = open[:last]
		}
	}
	return cuts
}

// bracketReadings reads [ch] both as a class and as part of a name. A name that starts with a
// bracket and has no star is only a name: web frameworks call routes [id] and [...slug].
func bracketReadings(pattern string) []string {
	pattern = escapeAny(pattern, "{}")
	if !strings.Contains(pattern, "[") {
		return []string{pattern}
	}
	names := strings.Split(pattern, "/")
	for i, name := range names {
		if name[0] == '[' && !strings.Contains(name, "*") || !doublestar.ValidatePattern(name) {
			names[i] = escapeAny(name, "[")
		}
	}
	return slices.Compact([]string{escapeAny(pattern, "["), strings.Join(names, "/")})
}

func escapeAny(pattern, special string) string {
	for _, r := range special {
		pattern = strings.ReplaceAll(pattern, string(r), `\`+string(r))
	}
	return pattern
}

// String is the glob as it is stored.
func (g Glob) String() string { return g.text }

// Match reports whether the glob covers a slash-separated path from the repository's root.
func (g Glob) Match(name string) bool { return g.matchFolded(foldPath(name)) }

// includes reports the cases in which other plainly lies inside g: it is the same glob, a file that
// g matches, or anything below g's folder.
func (g Glob) includes(other Glob) bool {
	plain := !strings.ContainsAny(other.text, "*?{")
	return foldPath(g.text) == foldPath(other.text) || (plain || path.Base(g.text) == "**") && g.Match(other.text)
}

func (g Glob) matchFolded(name string) bool {
	return slices.ContainsFunc(g.alternatives, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}
