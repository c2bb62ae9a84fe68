package outline

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"collab/claims"
	"collab/claims/tasklist"
	"collab/internal/leaf/markdown"
)

var outlineNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\\?\* +)?(?:\*\*)?(\d{1,4}[a-z]?(?:\.\d{1,3}[a-z]?)+\.?|\d{1,4}[a-z]?\.)(\\?\*|\*\*)?:? +`)
})

// kiro is "- [ ] 2. Title" with "- [ ] 2.1 Part", indented or not. Each builds on the one before.
func kiro() *style {
	return numbered("Kiro", func(r *reader) bool {
		whole, parts := r.countNumbered(false), r.countNumbered(true)
		return whole > 0 && (parts > 0 || r.hasHeading("Implementation Plan") || r.count(func(mark markdown.Marker) bool {
			return strings.HasPrefix(mark.Rest, "_Requirements")
		}) > 0)
	})
}

// openSpec is "- [ ] 2.1 Title" under "## 2. Section", to be done in that order.
func openSpec() *style {
	return numbered("OpenSpec", func(r *reader) bool { return r.countNumbered(true) > r.ids && 3*r.countNumbered(true) > r.boxes/2 })
}

func numbered(name string, matches func(*reader) bool) *style {
	return &style{name: name, matches: matches, cutID: cutNumber, boxesCount: true, read: readNumbered, order: orderNumbered}
}

func (r *reader) countNumbered(dotted bool) int {
	return r.count(func(mark markdown.Marker) bool {
		id, _ := cutNumber(mark)
		return id != "" && strings.Contains(id, ".") == dotted
	})
}

// cutNumber leaves the star of an optional task at the start of the rest.
func cutNumber(mark markdown.Marker) (id, rest string) {
	if !mark.Box {
		return "", mark.Rest
	}
	match, rest := tasklist.CutStart(outlineNumber(), mark.Rest)
	if match == nil {
		return "", rest
	}
	if match[1] != "" || match[3] != "" && match[3] != "**" {
		rest = "* " + rest
	}
	return strings.TrimSuffix(match[2], "."), rest
}

func readNumbered(r *reader, b *branch) {
	task := b.task
	task.Title, b.optional = strings.CutPrefix(task.Title, "* ")
	task.Title, b.parallel = strings.CutPrefix(task.Title, "(P) ")
	if b.optional {
		r.Label(task, "optional")
	}
	if dot := strings.LastIndexByte(task.ID, '.'); dot > 0 && r.byID[claims.Key(task.ID[:dot])] != nil {
		task.Parent = r.byID[claims.Key(task.ID[:dot])].task
	}
	if r.byID[claims.Key(task.ID)] != nil {
		r.Remark("Line %d repeats the number %s, so its task gets a new id.", task.Line, task.ID)
		task.ID = ""
	}
	task.Paths = tasklist.PathsIn(task.Title)
}

// orderNumbered puts the children of each parent in sequence. It does not matter whose come first.
func orderNumbered(r *reader) {
	if waves := r.waves(); waves != nil {
		r.Sequence(waves)
		return
	}
	children := map[*tasklist.Entry][]*branch{}
	for _, b := range r.branches {
		children[b.task.Parent] = append(children[b.task.Parent], b)
	}
	for _, siblings := range children {
		r.inSequence(siblings)
	}
}

// waves reads the graph that newer plans end with: which tasks may go side by side. Tasks that it
// leaves out, such as checkpoints, wait for the task above them.
func (r *reader) waves() (steps [][]*tasklist.Entry) {
	start := slices.IndexFunc(r.lines, func(l markdown.Line) bool { return l.Kind == markdown.Code && strings.Contains(l.Text, `"waves"`) })
	if start < 0 {
		return nil
	}
	for r.lines[start-1].Kind == markdown.Code {
		start--
	}
	var source []byte
	for i := start; r.line(i).Kind == markdown.Code; i++ {
		source = append(source, r.lines[i].Text...)
	}
	var graph struct {
		Waves []struct{ Tasks []json.RawMessage }
	}
	if json.Unmarshal(source, &graph) != nil {
		return nil
	}
	placed := map[*tasklist.Entry]bool{}
	for _, wave := range graph.Waves {
		var step []*tasklist.Entry
		for _, id := range wave.Tasks {
			if b := r.byID[claims.Key(strings.Trim(string(id), `"`))]; b != nil && !placed[b.task] {
				step, placed[b.task], placed[b.task.Parent] = append(step, b.task), true, true
			}
		}
		if step != nil {
			steps = append(steps, step)
		}
	}
	var above *tasklist.Entry
	for _, b := range r.branches {
		if b.task.Parent != nil {
			continue
		}
		if steps != nil && !placed[b.task] && above != nil && above.ID != "" {
			b.task.After = append(b.task.After, above.ID)
		}
		above = b.task
	}
	r.Remark("The order is that of the plan's dependency graph.")
	return steps
}
