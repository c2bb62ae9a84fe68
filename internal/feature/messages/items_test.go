package messages

import (
	"strings"
	"testing"
)

func TestRespellLeavesTeammatesWordsAlone(t *testing.T) {
	for kind, want := range map[string]string{
		"message": "text", "question": "text", "answer": "text", "blocked": "text", "news": "text", "unblocked": "text",
		"override": "TEXT", "flag": "TEXT", "lease_lost": "TEXT",
	} {
		result := ItemsResult{LeftOut: "more", Items: []Item{{Kind: kind, Text: "text", LeftOut: "cut"}}}
		result.Respell(strings.ToUpper)
		if item := result.Items[0]; item.Text != want || item.LeftOut != "CUT" || result.LeftOut != "MORE" {
			t.Errorf("%s: got %+v", kind, result)
		}
	}
}
