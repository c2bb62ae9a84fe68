package outline

import (
	"regexp"
	"strings"
	"sync"

	"collab/claims/tasklist"
	"collab/internal/leaf/list"
	"collab/internal/leaf/markdown"
)

var (
	specKitID = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(~~)?[*\[` + "`" + `]{0,3}(T-?\d{3,5}(?:\.\d+|-?[a-zA-Z]\d?)?)[*\]` + "`" + `]{0,3}(?::\*{0,2}| [-–—])?(?: +|$)`)
	})
	specKitTag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[*` + "`" + `]*\[([\w ,/+-]{1,30})\][*` + "`" + `]*:? +`)
	})
	specKitWaits = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:depends(?: on)?|deps|after|blocked by|requires):? +((?:T\d+\w?(?:\.\d+)?(?:[ ,&+–-]|and |through )*)+)`)
	})
)

// specKit is "- [ ] T012 [P] [US1] Add the model in src/model.py", under phases. The work goes in
// the order of the file, but for neighbours that are marked [P].
func specKit() *style {
	return &style{name: "spec-kit", cutID: cutSpecKitID, read: readSpecKit, order: orderSpecKit, matches: func(r *reader) bool {
		phased := r.hasHeading("Phase")
		// "T001: Title" in a list with neither phases nor marks is anyone's way to give an id.
		return r.count(func(mark markdown.Marker) bool {
			id, rest := cutSpecKitID(mark)
			typed, _ := tasklist.CutID(mark.Rest)
			return id != "" && (typed == "" || phased || strings.HasPrefix(rest, "[P]"))
		}) > 0
	}}
}

func cutSpecKitID(mark markdown.Marker) (id, rest string) {
	match, rest := tasklist.CutStart(specKitID(), mark.Rest)
	if match == nil || !mark.Box {
		return "", mark.Rest
	}
	return match[2], match[1] + rest
}

func readSpecKit(r *reader, b *branch) {
	b.section = r.started
	task := b.task
	task.Title = task.CutEnding(task.Title)
	for tag := specKitTag().FindStringSubmatch(task.Title); tag != nil; tag = specKitTag().FindStringSubmatch(task.Title) {
		task.Title = task.Title[len(tag[0]):]
		if tag[1] == "P" {
			b.parallel = true
			continue
		}
		task.End(r.Ending(tag[1]))
		for label := range strings.SplitSeq(tag[1], ",") {
			r.Label(task, label)
		}
	}
	for _, clause := range specKitWaits().FindAllStringSubmatch(task.Title, -1) {
		task.Mention(clause[1])
		task.Title = strings.TrimSuffix(task.Title, " ("+clause[0]+")")
	}
	task.Paths = tasklist.PathsIn(task.Title)
}

func orderSpecKit(r *reader) {
	r.inSequence(list.Keep(r.branches, func(b *branch) bool { return b.task.Parent == nil }))
}
