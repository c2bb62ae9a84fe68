package inbox

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"collab/internal/leaf/list"
)

// Ranges is a set of message numbers, written as "1-5,9". Its methods return new sets.
type Ranges []span

type span struct{ first, last int }

// Has reports whether n is in the set.
func (r Ranges) Has(n int) bool {
	i, _ := slices.BinarySearchFunc(r, n, func(s span, n int) int { return s.last - n })
	return i < len(r) && r[i].first <= n
}

// Len counts the numbers.
func (r Ranges) Len() (count int) {
	for _, s := range r {
		count += s.last - s.first + 1
	}
	return count
}

// All yields the numbers in order.
func (r Ranges) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, s := range r {
			for n := s.first; n <= s.last; n++ {
				if !yield(n) {
					return
				}
			}
		}
	}
}

// With adds numbers.
func (r Ranges) With(numbers ...int) Ranges {
	return r.union(list.Map(numbers, func(n int) span { return span{n, n} }))
}

func (r Ranges) union(other Ranges) Ranges {
	if len(other) == 0 {
		return r
	}
	all := slices.Concat(r, other)
	slices.SortFunc(all, func(a, b span) int { return a.first - b.first })
	merged := all[:1]
	for _, s := range all[1:] {
		if top := &merged[len(merged)-1]; s.first <= top.last+1 {
			top.last = max(top.last, s.last)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func (r Ranges) without(other Ranges) (rest Ranges) {
	for _, s := range r {
		for len(other) > 0 && other[0].last < s.first {
			other = other[1:]
		}
		for _, hole := range other {
			if hole.first > s.last {
				break
			}
			if hole.first > s.first {
				rest = append(rest, span{s.first, hole.first - 1})
			}
			s.first = hole.last + 1
		}
		if s.first <= s.last {
			rest = append(rest, s)
		}
	}
	return rest
}

// MarshalText writes the set.
func (r Ranges) MarshalText() ([]byte, error) {
	return []byte(strings.Join(list.Map(r, span.String), ",")), nil
}

func (s span) String() string {
	if s.first == s.last {
		return strconv.Itoa(s.first)
	}
	return strconv.Itoa(s.first) + "-" + strconv.Itoa(s.last)
}

// UnmarshalText reads the set.
func (r *Ranges) UnmarshalText(data []byte) error {
	var spans Ranges
	for part := range strings.FieldsFuncSeq(string(data), func(c rune) bool { return c == ',' || c == ' ' }) {
		from, to, isSpan := strings.Cut(part, "-")
		if !isSpan {
			to = from
		}
		first, last := Number(from), Number(to)
		if first == 0 || last < first {
			return fmt.Errorf("%q is not a range of message numbers", part)
		}
		spans = append(spans, span{first, last})
	}
	*r = Ranges(nil).union(spans)
	return nil
}
