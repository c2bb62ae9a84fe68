package list_test

import (
	"strings"
	"testing"

	"collab/internal/leaf/list"
)

func TestInOrder(t *testing.T) {
	for _, c := range []struct {
		needs          map[string][]string
		ordered, cycle string
	}{
		{nil, "abc", ""},
		{map[string][]string{"a": {"c"}, "b": {"c", "a"}}, "cab", ""},
		{map[string][]string{"b": {"z"}}, "azbc", ""},
		{map[string][]string{"b": {"b"}}, "", "bb"},
		{map[string][]string{"a": {"b"}, "b": {"c"}, "c": {"b"}}, "", "bcb"},
	} {
		ordered, cycle := list.InOrder([]string{"a", "b", "c"}, func(item string) []string { return c.needs[item] })
		if strings.Join(ordered, "") != c.ordered || strings.Join(cycle, "") != c.cycle {
			t.Errorf("%v: got %v and the cycle %v", c.needs, ordered, cycle)
		}
	}
}
