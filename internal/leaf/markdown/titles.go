package markdown

import (
	"strconv"
	"strings"

	"collab/internal/leaf/list"
)

// Unmarked returns titles without the bullets, numbers or boxes that were typed before them. One
// marked title makes no list, and stays as it is: "A. Lincoln's portrait".
func Unmarked(titles []string) []string {
	if len(list.Keep(titles, func(title string) bool { return unmarked(title) != title })) < 2 {
		return titles
	}
	return list.Map(titles, unmarked)
}

// unmarked leaves what is more likely a part of the title: "-v flag", "404: page not found".
func unmarked(title string) string {
	mark := ReadMarker(title)
	number, _ := strconv.Atoi(mark.Number) // A letter is no large number.
	if number >= 100 || strings.TrimPrefix(title, "-") == mark.Rest {
		return title
	}
	return mark.Rest
}
