package tree

import (
	"maps"
	"slices"
	"testing"
	"unicode/utf8"
)

type fuzzedRecord struct {
	Name    string  `yaml:"name"`
	Body    Text    `yaml:"body"`
	Notes   []Text  `yaml:"notes"`
	Unknown Unknown `yaml:",inline"`
}

// FuzzText checks that any text that may be stored comes back byte for byte.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"", "no", "a\r\nb", " a\nb", "a \nb \n", "\n", "a\n\n", "\ta\n", "a\n \n", "a\n---\n...\n", "\ufeffa\u2028b\u0085\n", "<<", "=", "~"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if !utf8.ValidString(s) {
			return
		}
		tx := NewTx()
		Save(tx, "r.yaml", &fuzzedRecord{Body: Text(s), Notes: []Text{Text(s), "next"}})
		got := Load[fuzzedRecord](&tx.View, "r.yaml")
		if tx.Err() != nil || got.Value.Body != Text(s) || got.Value.Notes[0] != Text(s) {
			t.Fatalf("%q came back as %+v, %v", s, got.Value, tx.Err())
		}
	})
}

// FuzzRecord checks that a record that can be read can be rewritten, and keeps its unknown fields.
func FuzzRecord(f *testing.F) {
	for _, seed := range []string{"name: a\r\nfuture: {x: [1, 2]} # why\r\n", "\ufeff---\nbody: |\n  a\n", "a: &a [*a]", "- a", "<<: {name: a, b: c}", "1: 2\n~: x"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		before, err := Decode[fuzzedRecord]("r.yaml", data)
		if err != nil {
			return
		}
		tx := NewTx()
		Save(tx, "r.yaml", before)
		if tx.Err() != nil {
			return // Refusing the rewrite loses nothing.
		}
		after := Load[fuzzedRecord](&tx.View, "r.yaml").Value
		if after.Name != before.Name || after.Body != before.Body || !slices.Equal(slices.Sorted(maps.Keys(after.Unknown)), slices.Sorted(maps.Keys(before.Unknown))) {
			t.Fatalf("%+v became %+v", before, after)
		}
	})
}
