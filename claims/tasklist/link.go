package tasklist

import (
	"cmp"
	"slices"
	"strings"

	"collab/claims"
	"collab/internal/leaf/list"
	"collab/internal/leaf/text"
)

// maxLinks bounds the dependencies, which phases and nesting can multiply.
const maxLinks = 10 * MaxItems

// A ground is why one entry waits for another. In a cycle the weakest gives way.
type ground uint8

const (
	byOrder ground = iota
	byInheritance
	byNesting
	stated
)

// A need is a dependency on an entry, or else on a task outside the list.
type need struct {
	entry   *Entry
	outside string
	ground  ground
}

func (l *List) need(e *Entry, needs ...need) {
	if l.mayLink(len(needs)) {
		e.needs = append(e.needs, needs...)
	}
}

// mayLink counts more dependencies, and reports whether the list can still take them.
func (l *List) mayLink(count int) bool {
	l.links += count
	if l.links > maxLinks {
		l.Refuse(TooLarge("The list is over the limit of %d dependencies.", maxLinks))
	}
	return !l.Refused()
}

// Sequence makes each step wait for the one before it. The entries of one step go side by side.
// A step that is finished holds up nothing, so the next waits for what is still open before it.
func (l *List) Sequence(steps [][]*Entry) {
	var before, stillOpen []*Entry
	for _, step := range steps {
		for _, e := range step {
			l.Follow(e, before)
		}
		if l.Refused() {
			return
		}
		before = step
		if open := list.Keep(step, func(e *Entry) bool { return e.Status == "" }); len(open) > 0 {
			stillOpen = open
		} else {
			before = slices.Concat(stillOpen, step)
		}
	}
}

// Follow makes an entry wait for others because of where it stands. What has ended waits for nothing that is open.
func (l *List) Follow(e *Entry, before []*Entry) {
	if !l.mayLink(len(before)) {
		return
	}
	for _, earlier := range before {
		if e.Status == "" || earlier.Status != "" {
			e.needs = append(e.needs, need{entry: earlier, ground: byOrder})
		}
	}
}

// link finds the entries that each one names.
func (l *List) link() {
	for _, e := range l.Entries {
		if len(e.Waits) > text.MaxText {
			l.Refuse(textTooLong(e.Line, "list of dependencies"))
			return
		}
		l.readNeeds(e)
		l.ignoreUnmatched(e)
		l.readRelatives(e)
	}
}

func (l *List) readNeeds(e *Entry) {
	for i, n := range e.needs {
		if n.entry != nil {
			e.needs[i].entry = cmp.Or(n.entry.repeats, n.entry)
		}
	}
	e.needs = slices.DeleteFunc(e.needs, func(n need) bool { return n.entry == e })
	named := slices.Concat(e.After, l.split(e.Waits))
	for i, typed := range slices.Concat(named, l.mentioned(e.Mentions)) {
		if l.Refused() {
			return
		}
		for _, name := range l.span(typed) {
			switch before := l.find(name, e.Line); {
			case before == nil && i >= len(named):
				l.Ignore("line %d's dependency %s, which is not in the list", e.Line, Quote(name))
			case before != e || i < len(named):
				l.need(e, need{entry: before, outside: name, ground: stated})
			}
		}
	}
}

// ignoreUnmatched names what an open entry is said to wait for, where that is no task at all.
func (l *List) ignoreUnmatched(e *Entry) {
	if e.Status != "" {
		return
	}
	for line := range strings.Lines(e.Mentions) {
		first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		saysNone := slices.Contains([]string{"", "none", "no", "nothing", "na"}, Plain(first))
		if !saysNone && len(l.mentioned(line)) == 0 {
			l.Ignore("line %d's dependency %s, which is not in the list", e.Line, Quote(strings.TrimSpace(line)))
		}
	}
}

func (l *List) readRelatives(e *Entry) {
	for _, name := range l.split(strings.Join(e.blocks, ", ")) {
		if l.Refused() {
			return
		}
		if blocked := l.find(name, e.Line); blocked != nil {
			l.need(blocked, need{entry: e, ground: stated})
		} else {
			l.Ignore("that line %d blocks %s, which is not in the list", e.Line, Quote(name))
		}
	}
	if e.ParentName != "" && e.Parent == nil {
		e.Parent = l.find(e.ParentName, e.Line)
		if e.Parent == nil {
			l.Ignore("the parent %s, which is not in the list", Quote(e.ParentName))
		}
	}
}

// nest has each child wait for whatever its parent waits for, and then each parent for its children.
func (l *List) nest() {
	parentsFirst, cycle := list.InOrder(l.Entries, func(e *Entry) []*Entry { return list.Without([]*Entry{e.Parent}, nil) })
	if cycle != nil {
		l.Refuse(Invalid(cycle[0].Line, "%s is its own parent.", Quote(cycle[0].name())).WithHint("Give it another parent, or none."))
		return
	}
	// A parent may name its own children, who do not wait for each other because of that.
	passedOn := map[*Entry][]need{}
	for _, e := range parentsFirst {
		if e.Parent == nil {
			continue
		}
		if !e.prioritised {
			e.Priority, e.prioritised = e.Parent.Priority, e.Parent.prioritised
		}
		e.postponed = e.postponed || e.Parent.postponed
		if e.Nested && e.Status == "" && e.Parent.Status == claims.Cancelled {
			e.Status = claims.Cancelled
		}
		if e.Status != "" {
			continue
		}
		if _, known := passedOn[e.Parent]; !known {
			passedOn[e.Parent] = list.Keep(e.Parent.needs, func(n need) bool { return n.entry == nil || n.entry.Parent != e.Parent })
			for i, n := range passedOn[e.Parent] {
				passedOn[e.Parent][i].ground = min(n.ground, byInheritance)
			}
		}
		l.need(e, passedOn[e.Parent]...)
	}
	for _, e := range l.Entries {
		// A child that is said to come after its parent is a follow-up.
		if e.Parent != nil && !slices.ContainsFunc(e.needs, func(n need) bool { return n.entry == e.Parent }) {
			e.Parent.needs = append(e.Parent.needs, need{entry: e, ground: byNesting})
		}
	}
}

// breakCycles drops what was only inferred where it contradicts what the list states.
func (l *List) breakCycles() {
	// Each round costs a walk of the whole list, so a long list gets few.
	for rounds := 10 * maxLinks / (l.links + len(l.Entries)); ; rounds-- {
		_, cycle := list.InOrder(l.Entries, func(e *Entry) []*Entry {
			return list.Without(list.Map(e.needs, func(n need) *Entry { return n.entry }), nil)
		})
		if cycle == nil {
			return
		}
		weakest, at := stated, 0
		for i, e := range cycle[:len(cycle)-1] {
			if held := e.groundFor(cycle[i+1]); held <= weakest {
				weakest, at = held, i
			}
		}
		if weakest == stated || rounds == 0 {
			l.Refuse(Invalid(cycle[0].Line, "the list has a cycle: %s.", text.Line(strings.Join(list.Map(cycle, (*Entry).name), " after "), 400)).
				WithHint("Drop one of those dependencies."))
			return
		}
		e, before := cycle[at], cycle[at+1]
		e.needs = slices.DeleteFunc(e.needs, func(n need) bool { return n.entry == before })
		l.Remark("%s does not wait for %s, since the list's own dependencies say the opposite.", Quote(e.name()), Quote(before.name()))
	}
}

func (e *Entry) groundFor(before *Entry) (strongest ground) {
	for _, n := range e.needs {
		if n.entry == before {
			strongest = max(strongest, n.ground)
		}
	}
	return strongest
}
