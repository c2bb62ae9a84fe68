package outline

import (
	"strings"

	"collab/claims/tasklist"
	"collab/internal/leaf/markdown"
	"collab/internal/leaf/text"
)

// forge is "- [T002] Title | est: ~3k tokens | depends: T001", under tiers. A task that names no
// dependency waits for the tier before its own.
func forge() *style {
	return &style{name: "a Forge frontier", cutID: cutForgeID, read: readForge, order: orderForge, matches: func(r *reader) bool {
		tiered := r.hasHeading("Tier ")
		return r.count(func(mark markdown.Marker) bool {
			id, rest := cutForgeID(mark)
			return id != "" && (tiered || strings.Contains(rest, "| est:") || strings.Contains(rest, "| depends:"))
		}) > 0
	}}
}

func cutForgeID(mark markdown.Marker) (id, rest string) {
	if !strings.HasPrefix(strings.TrimLeft(mark.Rest, "*"), "[T") {
		return "", mark.Rest
	}
	return tasklist.CutID(mark.Rest)
}

func readForge(r *reader, b *branch) {
	task := b.task
	parts := strings.Split(task.Title, " | ")
	for len(parts) > 1 {
		part := parts[len(parts)-1]
		name, value, named := strings.Cut(part, ":")
		if !named || strings.Contains(name, " ") {
			break
		}
		switch name {
		case "depends":
			if plain := tasklist.Plain(value); plain != "none" && plain != "" {
				task.Waits = value
			}
		case "files":
			r.ReadAttribute(task, part)
		case "est":
			r.IgnoreField(name)
		default:
			task.Body = strings.TrimSpace(part + "\n" + task.Body[:min(len(task.Body), text.MaxText)])
		}
		parts = parts[:len(parts)-1]
	}
	task.Title = strings.Join(parts, " | ")
}

func orderForge(r *reader) {
	providers := map[string]*tasklist.Entry{}
	for _, b := range r.branches {
		for _, artifact := range listed(b.task.Body, "provides:") {
			providers[artifact] = b.task
		}
	}
	var before, tier []*tasklist.Entry
	for _, b := range r.branches {
		task := b.task
		if len(tier) > 0 && tier[0].Category != task.Category {
			before, tier = tier, nil
		}
		tier = append(tier, task)
		for _, artifact := range listed(task.Body, "consumes:") {
			if provider := providers[artifact]; provider != nil && provider != task {
				task.After = append(task.After, provider.ID)
			}
		}
		if task.Waits == "" && task.After == nil && strings.HasPrefix(task.Category, "Tier ") {
			r.Follow(task, before)
		}
	}
}

// listed returns the values on the first line of body that starts with name.
func listed(body, name string) []string {
	_, rest, _ := strings.Cut("\n"+body, "\n"+name)
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Fields(strings.ReplaceAll(line, ",", " "))
}
