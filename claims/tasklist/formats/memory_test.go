package formats_test

import (
	"runtime"
	"strings"
	"testing"

	"collab/internal/leaf/text"
)

func TestAListOfTinyPartsTakesLittleMemory(t *testing.T) {
	for _, shape := range [][3]string{
		{"tasks: [", "a,", "a]"},
		{"tasks: [{", "a,", "a}]"},
		{"tasks: [", "[],", "a]"},
		{"- title: a\n- ", "- - - - - - - - a\n- ", "a"},
		{"[", `"a",`, `"a"]`},
		{"[{},", "{},", "{}]"},
		{"[{a: b},", "a,", "a]"},
		{"", "{}", ""},
		{"id,title\n1,a", ",", "b"},
		{"id,title\n1,a", ",,,,,,,,,\"\n\"", ",b"},
		{"", ";", ""},
		{"| id | title |\n|-|-|\n| 1 | a ", "|", "b|"},
		{"- a (after ", "a,", "a)"},
		{"- a\n  after: ", "a,", "a"},
		{"- a\n  paths: ", "a,", "a"},
		{"title,paths\na,b\nc,\"", "a,", "a\""},
		{"- ", "a ", "a"},
		{"# ", "a ", "a\n- a"},
		{"", "- abcdefg\n", ""},
		{"", "# abcdefg\n", ""},
		{"", "```abcde\n", ""},
		{"- title: a\n", "# abcdefg\n", "- id: a"},
	} {
		input := shape[0] + strings.Repeat(shape[1], (text.MaxImport-100)/len(shape[1])) + shape[2]
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := parse(input)
		runtime.ReadMemStats(&after)
		// This counts garbage too, so the peak is lower.
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 128 {
			t.Errorf("%q took %d MiB, and gave %v", shape, allocated, err)
		}
	}
}
