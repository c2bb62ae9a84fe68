package page

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/domain/overview"
)

// filled has s in every text that the page shows, n times in each list.
func filled(s string, n int) *overview.Overview {
	o := &overview.Overview{Session: s, Columns: overview.NewColumns()}
	for range n {
		item := overview.Item{Kind: inbox.Question, ID: s, From: s, To: []string{s}, Task: s, Text: s}
		o.Needs.Add(n, func() overview.Item { return item })
		o.Flags.Add(n, func() overview.Item { return item })
		o.Conflicts.Add(n, func() overview.Conflict {
			return overview.Conflict{Between: [2]string{s, s}, Paths: overview.First([]string{s}, 1)}
		})
		o.People.Add(n, func() overview.Person {
			return overview.Person{Handle: s, Agents: overview.First([]overview.Agent{{Agent: s, Activity: s}}, 1)}
		})
		for i := range o.Columns {
			o.Columns[i].Count++
			o.Columns[i].Add(n, func() overview.Task {
				return overview.Task{Summary: claims.Summary{ID: s, Title: s, BlockedBy: []string{s}}, Who: s}
			})
		}
	}
	return o
}

func asHTML(t *testing.T, page []byte) string {
	t.Helper()
	var out bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe())).Convert(page, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTeammatesTextMakesNoMarkup(t *testing.T) {
	tags := regexp.MustCompile(`<[^>]*>`)
	plain := asHTML(t, Render(filled("plain", 1)))
	for _, typed := range []string{
		"a | b | c", "a <b>bold</b> x", "a [link](http://x.test) b", "a ![i](x.png) b", "a **b** `c` ~~d~~ _e_ f",
		"see www.x.test or http://x.test", "a\n# b\n- c", "a &amp; b \\ c", "mail a@x.test", "a <!-- b",
	} {
		got := asHTML(t, Render(filled(typed, 1)))
		if a, b := tags.FindAllString(got, -1), tags.FindAllString(plain, -1); strings.Join(a, "") != strings.Join(b, "") {
			t.Errorf("%q changed the page's structure:\n%s", typed, got)
		}
		shown := strings.ReplaceAll(html.UnescapeString(tags.ReplaceAllString(got, "")), "\u200b", "")
		if have, want := strings.Count(shown, strings.Join(strings.Fields(typed), " ")), strings.Count(plain, "plain"); have != want {
			t.Errorf("%q shows as typed %d times, want %d:\n%s", typed, have, want, shown)
		}
	}
}

func TestThePageIsBounded(t *testing.T) {
	for _, s := range []string{"short", strings.Repeat("word ", 10000), strings.Repeat("@", 10000), strings.Repeat("🙂", 10000)} {
		page := Render(filled(s, 20))
		if len(page) > 24<<10 {
			t.Errorf("%.8q: the page has %d bytes", s, len(page))
		}
		if lists := bytes.Count(page, []byte(" more*\n")); lists != 10 {
			t.Errorf("%.8q: %d of 10 lists say that there is more", s, lists)
		}
	}
}
