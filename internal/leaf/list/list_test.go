package list

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"
)

func TestHelpers(t *testing.T) {
	items, none := []int{3, 2, 1, 2}, []int(nil)
	odd := func(n int) bool { return n%2 == 1 }
	for name, c := range map[string]struct {
		got  any
		want string
	}{
		"Map":             {Map(items, strconv.Itoa), `["3","2","1","2"]`},
		"Map of nothing":  {Map(none, strconv.Itoa), `[]`},
		"Keep":            {Keep(items, odd), `[3,1]`},
		"Keep of nothing": {Keep(none, odd), `[]`},
		"Without":         {Without(items, 2), `[3,1]`},
		"Without several": {Without(items, 2, 3), `[1]`},
		"Find":            {Find(items, odd), `3`},
		"Find in vain":    {Find([]int{2}, odd), `0`},
		"First":           {First(items, 2), `[3,2]`},
		"First of few":    {First(items, 9), `[3,2,1,2]`},
		"Last":            {Last(items, 2), `[1,2]`},
		"Last of few":     {Last(items, 9), `[3,2,1,2]`},
		"Union":           {Union([]string{"b", "a"}, nil, []string{"b"}), `["a","b"]`},
		"OrEmpty":         {OrEmpty(none), `[]`},
	} {
		if got, _ := json.Marshal(c.got); string(got) != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	if !slices.Equal(items, []int{3, 2, 1, 2}) {
		t.Errorf("the argument became %v", items)
	}
}
