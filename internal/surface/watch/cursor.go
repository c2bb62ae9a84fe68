package watch

import (
	"slices"
	"time"
)

const (
	pageRows = 10
	// timeToRead is the least that it takes to see that another row is under the cursor.
	timeToRead = time.Second
)

// cursor is the selected row. It follows the row's id, so that news arriving between a look and
// a key press does not change what the key acts on.
type cursor struct {
	section, index int
	id             string
	// placed is set once the user has moved. Until then the cursor stays with the first section.
	placed bool
	// top is the first row in sight of the cursor's section.
	top int
	// slipped is when the cursor was last put on another row, or its row changed, without a key.
	// had are the actions that it had until then.
	slipped time.Time
	had     []string
	shown   row
}

func (c *cursor) row(all []section) row {
	if rows := all[c.section].rows; c.index < len(rows) {
		return rows[c.index]
	}
	return row{}
}

// settle finds the selected row again after the sections have changed.
func (c *cursor) settle(all []section) {
	before := c.shown
	defer func() {
		c.shown = c.row(all)
		if c.shown.id != before.id || c.shown.revision != before.revision {
			c.slipped, c.had = time.Now(), before.actions
		}
	}()
	if first := nextWithRows(all, len(all)-1, 1); !c.placed && first != c.section {
		c.put(all, first, 0)
	}
	rows := all[c.section].rows
	if at := slices.IndexFunc(rows, func(r row) bool { return r.id == c.id }); at >= 0 {
		c.index = at
	} else if len(rows) > 0 {
		c.put(all, c.section, c.index)
	} else {
		c.put(all, nextWithRows(all, c.section, 1), 0)
	}
}

func (c *cursor) put(all []section, section, index int) {
	c.section, c.index = section, max(min(index, len(all[section].rows)-1), 0)
	c.id = c.row(all).id
}

func (c *cursor) move(all []section, key string) {
	section, index := c.section, c.index
	last := len(all[section].rows) - 1
	switch key {
	case "down", "j":
		if index++; index > last {
			section, index = nextWithRows(all, section, 1), 0
		}
	case "up", "k":
		if index--; index < 0 {
			section = nextWithRows(all, section, len(all)-1)
			index = len(all[section].rows) - 1
		}
	case "tab", "right", "l":
		section, index = nextWithRows(all, section, 1), 0
	case "shift+tab", "left", "h":
		section, index = nextWithRows(all, section, len(all)-1), 0
	case "pgdown":
		index += pageRows
	case "pgup":
		index -= pageRows
	case "home", "g":
		index = 0
	case "end", "G":
		index = last
	default:
		return
	}
	c.placed, c.had = true, nil
	c.put(all, section, index)
	c.shown = c.row(all)
}

// meantAnother reports whether a key for an action may have been meant for the row that was here before.
func (c *cursor) meantAnother(op string) bool {
	return time.Since(c.slipped) < timeToRead && slices.Contains(c.had, op)
}

// scroll returns the first row to show, given room for that many.
func (c *cursor) scroll(rows, room int) int {
	c.top = max(min(c.top, c.index, rows-room), c.index-room+1, 0)
	return c.top
}

func nextWithRows(all []section, from, step int) int {
	for n := 1; n <= len(all); n++ {
		if at := (from + n*step) % len(all); len(all[at].rows) > 0 {
			return at
		}
	}
	return from
}
