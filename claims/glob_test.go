package claims

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"collab/internal/leaf/fault"
)

func mustGlob(t *testing.T, typed string) Glob {
	t.Helper()
	glob, err := CleanGlob(typed, nil)
	if err != nil {
		t.Fatalf("CleanGlob(%q): %v", typed, err)
	}
	return glob
}

func TestCleanGlobSpellsPathsOneWay(t *testing.T) {
	files := fstest.MapFS{"Makefile": {}, "v1.2/notes.md": {}}
	for typed, want := range map[string]string{
		"./src//api/": "src/api/**", `src\api\*.go`: "src/api/*.go", "/README.md": "README.md", "a/../b.go\r": "b.go",
		".": "**", "/": "**", "src/new": "src/new/**", ".github": ".github/**", "Makefile": "Makefile", "v1.2": "v1.2/**",
		"src/*": "src/*", "src/{a,b}": "src/{a,b}/**", "app/[...slug]": "app/[...slug]/**",
	} {
		if got, err := CleanGlob(typed, files); err != nil || got.String() != want {
			t.Errorf("CleanGlob(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestCleanGlobRefuses(t *testing.T) {
	for typed, want := range map[string]fault.Code{
		" ": fault.Invalid, "../x": fault.Invalid, "{a,../..}/x": fault.Invalid, "a\x1b[2J": fault.Invalid, "a\nb": fault.Invalid, "!src": fault.Invalid,
		strings.Repeat("a", 600): fault.TooLarge, strings.Repeat("{a,b}", 100): fault.TooLarge,
	} {
		if _, err := CleanGlob(typed, nil); !fault.Is(err, want) {
			t.Errorf("CleanGlob(%q) = %v; want %s", typed, err, want)
		}
	}
}

func TestGlobMatch(t *testing.T) {
	for _, c := range []struct {
		glob, path string
		want       bool
	}{
		{"src", "src/a/b.go", true}, {"src", "srcs/a.go", false}, {"src/*", "src/a/b.go", false}, {"SRC/**", "src/A.go", true},
		{"*.[ch]", "a.h", true}, {"app/[id]/page.tsx", "app/[id]/page.tsx", true}, {"app/[id]/page.tsx", "app/i/page.tsx", false},
		{"a-[id].tsx", "a-[id].tsx", true}, {"a[.go", "a[.go", true}, {"{{name}}/a.py", "{{name}}/a.py", true},
		{"web/*.{ts,{s,}css}", "web/a.scss", true}, {"caf\u00e9.md", "cafe\u0301.md", true},
	} {
		if got := mustGlob(t, c.glob).Match(c.path); got != c.want {
			t.Errorf("%q matches %q = %v", c.glob, c.path, got)
		}
	}
}

func TestGlobOverlaps(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"src/**", "src/*/a.go", true}, {"**/*_test.go", "api/**", true}, {"a*", "*b", true}, {"src", "src/a.go", true},
		{"**/*.go", "**/*.ts", false}, {"**/*.go", "README.md", false}, {"src/*.go", "src/*/a.go", false}, {"src/a", "src/ab", false},
		{"app/[userId]", "app/[postId]", false}, {"app/*/page.tsx", "app/[id]", true}, {"{a,b}/x.go", "{c,b}/*.go", true},
	} {
		if a, b := mustGlob(t, c.a), mustGlob(t, c.b); a.Overlaps(b) != c.want || b.Overlaps(a) != c.want {
			t.Errorf("%q and %q: want overlap %v", c.a, c.b, c.want)
		}
	}
}

// Each shape of random glob is small enough that two which overlap share one of the listed paths.
func TestGlobOverlapAgreesWithBruteForce(t *testing.T) {
	for name, shape := range map[string]struct {
		prefix, separator string
		pieces, paths     []string
	}{
		"names":   {"x", "", []string{"a", "b", "*", "?", "[ab]", "[!a]", "[b-c]", "{a,b}"}, sequences("x", "", []string{"a", "b", "c"}, 6)},
		"folders": {"x", "/", []string{"a", "b", "**", "*", "a*", "*b", "{a,b}"}, sequences("x", "/", []string{"a", "b", "ab"}, 6)},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(6, 1))
			globs, covered := make([]Glob, 150), make([]big.Int, 150)
			for i := range globs {
				parts := []string{shape.prefix}
				for range 1 + random.IntN(3) {
					parts = append(parts, shape.pieces[random.IntN(len(shape.pieces))])
				}
				var err error
				if globs[i], err = ParseGlob(strings.Join(parts, shape.separator)); err != nil {
					t.Fatal(err)
				}
				for bit, path := range shape.paths {
					if globs[i].Match(path) {
						covered[i].SetBit(&covered[i], bit, 1)
					}
				}
			}
			for i, a := range globs {
				for j, b := range globs {
					// Brackets read as a name match only paths with brackets, which are not listed.
					shared := new(big.Int).And(&covered[i], &covered[j]).Sign() != 0
					if got := a.Overlaps(b); got != shared && !(got && strings.Contains(a.text+b.text, "[")) {
						t.Fatalf("%q overlaps %q = %v", a, b, got)
					}
					if got := asClasses(a).Overlaps(asClasses(b)); got != shared {
						t.Fatalf("as classes, %q overlaps %q = %v", a, b, got)
					}
				}
			}
		})
	}
}

func asClasses(glob Glob) (classes Glob) {
	for _, pattern := range glob.alternatives {
		if !strings.Contains(pattern, `\[`) {
			classes.alternatives = append(classes.alternatives, pattern)
		}
	}
	return classes
}

func sequences(prefix, separator string, elements []string, most int) []string {
	all := []string{prefix}
	for _, element := range elements {
		if most > 0 {
			all = append(all, sequences(prefix+separator+element, separator, elements, most-1)...)
		}
	}
	return all
}

func FuzzGlob(f *testing.F) {
	f.Add("src/**/[a-c]*.{go,ts}", "src/a/b.go")
	f.Add("a[!]-]x[^a-]", "a[{]")
	f.Fuzz(func(t *testing.T, typed, path string) {
		glob, err := CleanGlob(typed, nil)
		if err != nil {
			return
		}
		if !glob.Overlaps(glob) {
			t.Fatalf("%q does not overlap itself", glob)
		}
		if other, err := ParseGlob(path); err == nil && glob.Overlaps(other) != other.Overlaps(glob) {
			t.Fatalf("%q and %q disagree", glob, other)
		}
	})
}
