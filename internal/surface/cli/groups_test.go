package cli

import (
	"slices"
	"strings"
	"testing"

	"collab/internal/leaf/list"
)

func TestHeadingsOfTheHelpAreDistinctAndStayInOrderWhenSorted(t *testing.T) {
	groups := slices.Compact(list.Map(commands().sub, func(c *command) string { return c.group }))
	titles := slices.Compact(list.Map(groups, func(group string) string { return strings.TrimLeft(group, "0123456789") }))
	if !slices.IsSorted(groups) || len(titles) != len(groups) {
		t.Errorf("the headings are %q", groups)
	}
}
