package spec

import (
	"reflect"
	"strings"
	"testing"

	"collab/internal/leaf/text"
)

type embedded struct {
	Limit int `json:"limit,omitempty" check:"the limit"`
}

type checked struct {
	IDs  []string `json:"ids"            check:"the id"`
	Note string   `json:"note,omitempty" check:"the note"`
	Free string   `json:"free"`
	embedded
}

func (r *checked) Validate() error {
	r.Note = strings.TrimSuffix(r.Note, "\x00")
	return nil
}

func TestCheck(t *testing.T) {
	one := []string{"T1"}
	for _, test := range []struct {
		request checked
		want    string
	}{
		{checked{IDs: one}, ""},
		{checked{IDs: one, Free: "\x00"}, ""},
		{checked{IDs: one, Note: "tidied first\x00"}, ""},
		{checked{}, "The id is empty."},
		{checked{IDs: []string{"", " "}}, "The id is empty."},
		{checked{IDs: one, Note: "\xff"}, "The note is not UTF-8 text."},
		{checked{IDs: one, Note: strings.Repeat("a", text.MaxText+1)}, "The note is over the limit of 64 KiB."},
		{checked{IDs: one, embedded: embedded{-1}}, "The limit cannot be negative."},
	} {
		got := ""
		if err := (Op{Request: reflect.TypeFor[checked]()}).Check(&test.request); err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
