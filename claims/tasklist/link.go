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

func (l *List) need(e *Entry, n need) error {
	l.links, e.needs = l.links+1, append(e.needs, n)
	return l.checkLinks()
}

func (l *List) checkLinks() error {
	if l.links > maxLinks {
		return TooLarge("The list is over the limit of %d dependencies.", maxLinks)
	}
	return nil
}

// Sequence makes each step wait for the one before it. The entries of one step go side by side.
// A step that is finished holds up nothing, so the next waits for what is still open before it.
func (l *List) Sequence(steps [][]*Entry) error {
	var before, stillOpen []*Entry
	for _, step := range steps {
		for _, e := range step {
			if err := l.Follow(e, before); err != nil {
				return err
			}
		}
		before = step
		if open := list.Keep(step, func(e *Entry) bool { return e.Status == "" }); len(open) > 0 {
			stillOpen = open
		} else {
			before = slices.Concat(stillOpen, step)
		}
	}
	return nil
}

// Follow makes an entry wait for others because of where it stands.
func (l *List) Follow(e *Entry, before []*Entry) error {
	for _, earlier := range before {
		if e.Status != "" && earlier.Status == "" {
			l.links++ // It costs as much time as a link.
			continue
		}
		if err := l.need(e, need{entry: earlier, ground: byOrder}); err != nil {
			return err
		}
	}
	return l.checkLinks()
}

// link turns stated dependencies, nesting and order into After.
func (l *List) link() error {
	known, err := l.index()
	if err != nil {
		return err
	}
	for _, e := range l.Entries {
		if err := l.readNeeds(known, e); err != nil {
			return err
		}
	}
	if err := l.nest(); err != nil {
		return err
	}
	if err := l.breakCycles(); err != nil {
		return err
	}
	for _, e := range l.Entries {
		e.After = nil
		for _, n := range e.needs {
			if n.entry != nil {
				n.outside = n.entry.name()
			}
			e.After = append(e.After, n.outside)
		}
		if len(e.After) > 1 {
			e.After = list.Distinct(e.After)
		}
	}
	return nil
}

func (l *List) readNeeds(known *names, e *Entry) error {
	if len(e.Waits) > text.MaxText {
		return textTooLong(e.Line, "list of dependencies")
	}
	for i, n := range e.needs {
		if n.entry != nil {
			e.needs[i].entry = cmp.Or(n.entry.repeats, n.entry)
		}
	}
	e.needs = slices.DeleteFunc(e.needs, func(n need) bool { return n.entry == e })
	named := slices.Concat(e.After, known.split(e.Waits))
	for i, typed := range slices.Concat(named, known.mentioned(e.Mentions)) {
		names := known.span(typed)
		if names == nil {
			names = []string{typed}
		}
		for _, name := range names {
			before, err := known.find(name, e.Line)
			switch {
			case err != nil:
			case before == nil && i >= len(named):
				l.Ignore("line %d's dependency %s, which is not in the list", e.Line, Quote(name))
			case before != e || i < len(named):
				err = l.need(e, need{entry: before, outside: name, ground: stated})
			}
			if err != nil {
				return err
			}
		}
	}
	l.ignoreUnmatched(known, e)
	return l.readRelatives(known, e)
}

// ignoreUnmatched names what an open entry is said to wait for, where that is no task at all.
func (l *List) ignoreUnmatched(known *names, e *Entry) {
	if e.Status != "" {
		return
	}
	for line := range strings.Lines(e.Mentions) {
		first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		saysNone := slices.Contains([]string{"", "none", "no", "nothing", "na"}, Plain(first))
		if !saysNone && len(known.mentioned(line)) == 0 {
			l.Ignore("line %d's dependency %s, which is not in the list", e.Line, Quote(strings.TrimSpace(line)))
		}
	}
}

func (l *List) readRelatives(known *names, e *Entry) (err error) {
	for _, name := range known.split(strings.Join(e.blocks, ", ")) {
		blocked, err := known.find(name, e.Line)
		if blocked != nil {
			err = l.need(blocked, need{entry: e, ground: stated})
		} else {
			l.Ignore("that line %d blocks %s, which is not in the list", e.Line, Quote(name))
		}
		if err != nil {
			return err
		}
	}
	if e.ParentName != "" && e.Parent == nil {
		e.Parent, err = known.find(e.ParentName, e.Line)
		if e.Parent == nil {
			l.Ignore("the parent %s, which is not in the list", Quote(e.ParentName))
		}
	}
	return err
}

// nest has each child wait for whatever its parent waits for, and then each parent for its children.
func (l *List) nest() error {
	parentsFirst, cycle := list.InOrder(l.Entries, func(e *Entry) []*Entry { return list.Without([]*Entry{e.Parent}, nil) })
	if cycle != nil {
		return Invalid(cycle[0].Line, "%s is its own parent.", Quote(cycle[0].name())).WithHint("Give it another parent, or none.")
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
		}
		for _, n := range passedOn[e.Parent] {
			n.ground = min(n.ground, byInheritance)
			if err := l.need(e, n); err != nil {
				return err
			}
		}
	}
	for _, e := range l.Entries {
		// A child that is said to come after its parent is a follow-up.
		if e.Parent != nil && !slices.ContainsFunc(e.needs, func(n need) bool { return n.entry == e.Parent }) {
			e.Parent.needs = append(e.Parent.needs, need{entry: e, ground: byNesting})
		}
	}
	return nil
}

// breakCycles drops what was only inferred where it contradicts what the list states.
func (l *List) breakCycles() error {
	// Each round costs a walk of the whole list, so a long list gets few.
	for rounds := 10 * maxLinks / (l.links + len(l.Entries)); ; rounds-- {
		_, cycle := list.InOrder(l.Entries, func(e *Entry) []*Entry {
			return list.Without(list.Map(e.needs, func(n need) *Entry { return n.entry }), nil)
		})
		if cycle == nil {
			return nil
		}
		weakest, at := stated, 0
		for i, e := range cycle[:len(cycle)-1] {
			if held := e.groundFor(cycle[i+1]); held <= weakest {
				weakest, at = held, i
			}
		}
		if weakest == stated || rounds == 0 {
			return Invalid(cycle[0].Line, "the list has a cycle: %s.", text.Line(strings.Join(list.Map(cycle, (*Entry).name), " after "), 400)).
				WithHint("Drop one of those dependencies.")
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
