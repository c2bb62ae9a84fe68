package watch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"collab/internal/leaf/text"
)

// twoColumns is the width from which the screen is split.
const twoColumns = 130

// height is the number of lines that show all of the section.
func (s section) height() int {
	if len(s.rows) == 0 && s.hint == "" {
		return 0
	}
	return 1 + max(len(s.rows), 1)
}

func (m *model) body(room int) []string {
	if m.zoomed {
		return m.stack([]int{m.cursor.section}, m.width, room)
	}
	var main, aside []int
	for i, s := range m.sections {
		switch {
		case s.height() == 0:
		case s.aside && m.width >= twoColumns:
			aside = append(aside, i)
		default:
			main = append(main, i)
		}
	}
	if len(aside) == 0 {
		return m.stack(main, m.width, room)
	}
	leftWidth := m.width * 3 / 5
	left, right := make([]string, room), make([]string, room)
	copy(left, m.stack(main, leftWidth, room))
	copy(right, m.stack(aside, m.width-leftWidth-1, room))
	for i := range left {
		left[i] = fit(left[i], leftWidth) + " " + right[i]
	}
	return left
}

// stack draws sections one below the other, with a blank line above each if there is room.
func (m *model) stack(shown []int, width, room int) []string {
	const comfortable = 5
	gap, needed := 0, 0
	for _, i := range shown {
		needed += 1 + m.sections[i].height()
	}
	if room >= min(needed, comfortable*len(shown)) {
		gap = 1
	}
	var lines []string
	for at, height := range m.heights(shown, room-gap*len(shown)) {
		if height > 0 {
			lines = append(append(lines, make([]string, gap)...), m.drawSection(shown[at], width, height)...)
		}
	}
	return lines
}

// heights shares out the lines: a title and a row each, the cursor's section first, and the rest
// by weight. On a tiny screen the last sections get a title alone, or nothing.
func (m *model) heights(shown []int, room int) []int {
	heights := make([]int, len(shown))
	grow := func(at, by int) {
		by = max(min(by, room, m.sections[shown[at]].height()-heights[at]), 0)
		heights[at], room = heights[at]+by, room-by
	}
	if at := slices.Index(shown, m.cursor.section); at >= 0 {
		grow(at, 2)
	}
	for least := 1; least <= 2; least++ {
		for at := range shown {
			grow(at, least-heights[at])
		}
	}
	for room > 0 {
		neediest := -1
		for at, i := range shown {
			s := m.sections[i]
			if heights[at] < s.height() && (neediest < 0 || heights[at]*m.sections[shown[neediest]].weight < heights[neediest]*s.weight) {
				neediest = at
			}
		}
		if neediest < 0 {
			break
		}
		grow(neediest, 1)
	}
	return heights
}

func (m *model) drawSection(index, width, height int) []string {
	s, selected := m.sections[index], index == m.cursor.section
	top := 0
	if selected {
		top = m.cursor.scroll(len(s.rows), height-1)
	}
	visible := s.rows[min(top, len(s.rows)):min(top+height-1, len(s.rows))]
	title := " " + text.Join(" ", bold(s.title), when(s.total > 0, fmt.Sprint(s.total))) + " "
	below := s.total - top - len(visible)
	hidden := text.Join(" ", when(top > 0, fmt.Sprintf("↑%d", top)), when(below > 0, fmt.Sprintf("↓%d more", below)))
	hidden = text.Optional(" %s", hidden)
	lines := []string{fit(title+faint(strings.Repeat("─", max(width-ansi.StringWidth(title+hidden)-1, 0))+hidden), width)}
	if len(s.rows) == 0 && height > 1 {
		return append(lines, fit("   "+s.hint, width))
	}
	labels := 0
	for _, r := range visible {
		labels = min(max(labels, ansi.StringWidth(r.label)), width/4)
	}
	for i, r := range visible {
		marker, shown := "   ", r.text
		if selected && top+i == m.cursor.index {
			marker, shown = accent(" ❯ "), bold(shown)
		}
		lines = append(lines, marker+spread(text.Join("  ", fit(r.label, labels), shown), r.note, width-4))
	}
	return lines
}
