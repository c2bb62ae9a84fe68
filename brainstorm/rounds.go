package brainstorm

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"time"

	"collab/gitstate/tree"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

const (
	// SummaryPath is the page that tells the team what became of its ideas.
	SummaryPath = dir + "/consolidated.md"
	roundsDir   = dir + "/rounds"
	// maxSummary is the size at which a round's section is cut short, and earlier ones are left to history.
	maxSummary = 1 << 20
)

// Unplanned is what a round without a plan says of itself.
const Unplanned = "Without a plan, each idea became a task and near-duplicates were merged, and no more than that: " +
	"nothing looked for contradictions, dependencies or task types."

type roundRecord struct {
	By      string    `yaml:"by"`
	At      time.Time `yaml:"at"`
	Planned bool      `yaml:"planned"`
	Skipped []Skip    `yaml:"skipped,omitempty"`

	Unknown tree.Unknown `yaml:",inline"`
}

// Last is the number of the latest round, and the agent that made it. Before the first it is 0.
func (l *Ledger) Last() (number int, by string) {
	for _, round := range l.rounds {
		if n, err := strconv.Atoi(tree.Stem(round.Path)); err == nil && n > number {
			number, by = n, ""
			if round.Err == nil {
				by = round.Value.By
			}
		}
	}
	return number, by
}

// Record stores a round whose tasks have been added, writes it up, and ends the consolidation lease.
func (l *Ledger) Record(tx *tree.Tx, round *Round, planned bool, by string, now time.Time) {
	number, _ := l.Last()
	number++
	record := &roundRecord{By: by, At: now, Planned: planned, Skipped: round.setAside()}
	tree.Save(tx, fmt.Sprintf("%s/%d.yaml", roundsDir, number), record)
	tx.Delete(leasePath)
	tx.Record(tree.Event{Kind: "consolidated", By: by, Text: l.headline(round)})

	page := bytes.NewBufferString("# Consolidated brainstorm\n")
	if earlier, err := tx.Read(SummaryPath); err == nil && len(earlier) < maxSummary {
		page.Reset()
		page.Write(earlier)
	} else if number > 1 {
		page.WriteString("\nEarlier rounds are in this file's history.\n")
	}
	page.Write(l.section(number, record, round))
	tx.Put(SummaryPath, page.Bytes())
}

func (l *Ledger) headline(round *Round) string {
	return fmt.Sprintf("consolidated %s into %s", text.Count(len(l.Pending), "idea"), text.Count(len(round.Tasks), "new task"))
}

func (l *Ledger) section(number int, record *roundRecord, round *Round) []byte {
	page := &bytes.Buffer{}
	fmt.Fprintf(page, "\n## Round %d\n\n%s %s on %s.\n", number, escaped(record.By), l.headline(round), record.At.UTC().Format("2006-01-02 15:04 UTC"))
	if !record.Planned {
		page.WriteString(Unplanned + "\n")
	}
	for _, topic := range byTopic(round) {
		fmt.Fprintf(page, "\n### %s\n\n", escaped(topic.Name))
		if topic.Summary != "" {
			fmt.Fprintf(page, "%s\n\n", text.Markdown(topic.Summary, 2000))
		}
		for _, task := range topic.tasks {
			l.writeTask(page, task)
		}
	}
	if len(round.Conventions) > 0 {
		page.WriteString("\n### Added to the team's brief\n\n")
	}
	for _, convention := range round.Conventions {
		fmt.Fprintf(page, "- %s\n", escaped(convention.Text))
		l.writeIdeas(page, "  ", convention.Ideas)
	}
	if len(round.Credits) > 0 {
		page.WriteString("\n### Added to existing tasks\n\n")
	}
	for _, credit := range round.Credits {
		fmt.Fprintf(page, "- **%s**\n", escaped(credit.Task))
		l.writeIdeas(page, "  ", credit.Ideas)
	}
	if len(round.Skipped) > 0 {
		page.WriteString("\n### Skipped\n\n")
	}
	for _, skip := range round.Skipped {
		l.writeIdeas(page, "", []string{skip.Idea})
		fmt.Fprintf(page, "  - Why: %s\n", escaped(skip.Reason))
	}
	if page.Len() > maxSummary {
		page.Truncate(bytes.LastIndexByte(page.Bytes()[:maxSummary], '\n'))
		page.WriteString("\n\nThe rest does not fit here: `collab brainstorm show` lists what became of every idea.\n")
	}
	return page.Bytes()
}

func (l *Ledger) writeTask(page *bytes.Buffer, task *NewTask) {
	facts := text.Join(", ", string(task.Type), text.Optional("for %s", task.For), text.Optional("after %s", text.List(task.After, 10)))
	fmt.Fprintf(page, "- **%s** %s (%s)\n", escaped(task.ID), escaped(string(task.Title)), escaped(facts))
	sided := map[string]bool{}
	for _, side := range task.sides {
		fmt.Fprintf(page, "  - Side: %s\n", escaped(side.Position))
		l.writeIdeas(page, "    ", side.Ideas)
		for _, id := range side.Ideas {
			sided[id] = true
		}
	}
	l.writeIdeas(page, "  ", list.Keep(task.Ideas, func(id string) bool { return !sided[id] }))
}

func (l *Ledger) writeIdeas(page *bytes.Buffer, indent string, ids []string) {
	for _, id := range ids {
		if page.Len() <= maxSummary {
			idea := l.idea(id)
			fmt.Fprintf(page, "%s- %s: %s\n", indent, escaped(idea.Author), escaped(idea.Text))
		}
	}
}

func escaped(s string) string { return text.Markdown(s, 300) }

type topicTasks struct {
	Topic
	tasks []*NewTask
}

// byTopic keeps the plan's order of topics, followed by categories that it did not describe.
func byTopic(round *Round) []*topicTasks {
	var topics []*topicTasks
	named := map[string]*topicTasks{}
	find := func(topic Topic) *topicTasks {
		key := wording(topic.Name)
		if named[key] == nil {
			named[key] = &topicTasks{Topic: topic}
			topics = append(topics, named[key])
		}
		return named[key]
	}
	for _, topic := range round.Topics {
		find(topic)
	}
	for _, task := range round.Tasks {
		topic := find(Topic{Name: cmp.Or(task.Category, "General")})
		topic.tasks = append(topic.tasks, task)
	}
	return topics
}
