// Package page writes the overview as the README.md of the state branch, for a phone on the
// host's web page. It shows nothing that depends on the time or the reader, so the same state
// gives the same bytes on every machine. It uses lists, since tables do not fit a phone.
package page

import (
	"fmt"
	"strings"

	"collab/claims"
	"collab/internal/domain/inbox"
	"collab/internal/domain/overview"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// Path is where the page is on the branch.
const Path = "README.md"

// Rows is the most that any list of the page shows.
const Rows = 10

// The page is sent again with each write that changes it, so its size is bounded twice: each
// text in characters, and each list in bytes, as escapes can make a character ten bytes long.
const (
	maxName    = 40
	maxText    = 90
	maxSection = 1 << 10
)

// Render returns the page.
func Render(o *overview.Overview) []byte {
	var page strings.Builder
	fmt.Fprintf(&page, "# Team board\n\n%s\n", summary(o))
	section(&page, "Needs someone", o.Needs, need)
	section(&page, "Open decisions", o.Flags, decision)
	section(&page, "Predicted conflicts", o.Conflicts, conflict)
	section(&page, "Landing queue", o.Landing, landing)
	section(&page, "Team", o.People, person)
	for _, column := range o.Columns {
		if column.State != claims.Cancelled {
			section(&page, column.Title, column.List, task)
		}
	}
	page.WriteString("\n---\n\n" +
		"**Have an idea?** No need to install anything: on this branch, create or edit `brainstorm/inputs-yourname.md` " +
		"in the web editor, one idea a bullet.\n\n" +
		"To take part, run `collab join` in a clone. `collab` writes this page, so edits to it do not last. The branch's history is the feed.\n")
	return []byte(page.String())
}

func summary(o *overview.Overview) string {
	parts := []string{"No tasks yet"}
	if done, all := o.Progress(); all > 0 {
		const cells = 10
		full := cells * done / all
		parts[0] = fmt.Sprintf("%s%s **%d of %s done**", strings.Repeat("█", full), strings.Repeat("░", cells-full), done, text.Count(all, "task"))
	}
	if o.Ended {
		parts = append(parts, "**this session has ended**")
	} else if !o.Deadline.IsZero() {
		parts = append(parts, "deadline **"+o.Deadline.UTC().Format("Mon 2 Jan 2006, 15:04")+" UTC**")
	}
	if o.Frozen != "" && !o.Ended {
		parts = append(parts, "**"+text.Markdown(o.Frozen, 400)+"**")
	}
	return strings.Join(append(parts, "session "+name(o.Session)), " · ")
}

func section[T any](page *strings.Builder, title string, all overview.List[T], line func(T) string) {
	if all.Total == 0 {
		return
	}
	fmt.Fprintf(page, "\n## %s (%d)\n\n", title, all.Total)
	shown, limit := 0, page.Len()+maxSection
	for _, item := range list.First(all.Items, Rows) {
		entry := "- " + line(item) + "\n"
		if shown > 0 && page.Len()+len(entry) > limit {
			break
		}
		page.WriteString(entry)
		shown++
	}
	if shown < all.Total {
		fmt.Fprintf(page, "- *and %d more*\n", all.Total-shown)
	}
}

func name(s string) string { return text.Markdown(s, maxName) }

func names(all []string) string { return name(text.List(all, 3)) }

func words(s string) string { return text.Markdown(s, maxText) }

func need(item overview.Item) string {
	if item.Kind == inbox.Blocked {
		return fmt.Sprintf("**%s**, %s is blocked on you%s", names(item.To), name(item.From), text.Optional(": %s", words(item.Text)))
	}
	return fmt.Sprintf("**%s**, %s asks (%s): %s", names(item.To), name(item.From), name(item.ID), words(item.Text))
}

func decision(item overview.Item) string {
	return fmt.Sprintf("**%s** %s — %s", name(item.ID), words(item.Text), name(item.From)) +
		text.Optional(" on %s", name(item.Task)) + text.Optional(", for %s", names(item.To))
}

func conflict(c overview.Conflict) string {
	return name(c.Between[0]) + " and " + name(c.Between[1]) + text.Optional(": %s", words(strings.Join(c.Paths.Items, ", ")))
}

// landing leaves out the stage, which would have each extension of a deadline rewrite the page.
func landing(l overview.Landing) string {
	return "**" + name(l.Task) + "** " + words(l.Title) + " — " + name(l.Holder) + ", for " + name(l.Onto)
}

func person(p overview.Person) string {
	line := "**" + name(p.Handle) + "**"
	if p.Agents.Total > 1 {
		line += fmt.Sprintf(" (%d agents)", p.Agents.Total)
	}
	for _, agent := range p.Agents.Items {
		if agent.Activity != "" {
			return line + " — " + words(agent.Activity)
		}
	}
	return line
}

func task(t overview.Task) string {
	line := "**" + name(t.ID) + "** " + words(t.Title) + text.Optional(" — %s", name(t.Who)) + text.Optional(" — after %s", names(t.BlockedBy))
	if len(t.Rework) > 0 {
		line += " — *rework*"
	}
	return line
}
