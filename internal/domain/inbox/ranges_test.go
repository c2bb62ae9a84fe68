package inbox

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestRangesActLikeASet(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	numbers := rapid.SliceOf(rapid.IntRange(1, 30))
	rapid.Check(t, func(t *rapid.T) {
		added, removed := numbers.Draw(t, "added"), numbers.Draw(t, "removed")
		want := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(added))), func(n int) bool { return slices.Contains(removed, n) })
		written, _ := Ranges(nil).With(added...).without(Ranges(nil).With(removed...)).MarshalText()
		var got Ranges
		if err := got.UnmarshalText(written); err != nil || !slices.Equal(slices.Collect(got.All()), want) || got.Len() != len(want) {
			t.Fatalf("got %s (%v), want %v", written, err, want)
		}
		for n := range 32 {
			if got.Has(n) != slices.Contains(want, n) {
				t.Fatalf("%s is wrong about %d", written, n)
			}
		}
	})
}
