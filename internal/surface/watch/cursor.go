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
	row            row
	// placed is set once the user has moved. Until then the cursor stays with the first section.
	placed bool
	// top is the first row in sight of the cursor's section.
	top int
	// slipped is when the cursor was last put on another row, or its row changed, without a key.
	// had are the actions that it had until then.
	slipped time.Time
	had     []string
}

// settle finds the selected row again after the sections have changed.
func (c *cursor) settle(all []section) {
	before, rows := c.row, all[c.section].rows
	at := slices.IndexFunc(rows, func(r row) bool { return r.id == before.id })
	switch first := nextWithRows(all, len(all)-1, 1); {
	case !c.placed && first != c.section:
		c.put(all, first, 0)
	case at >= 0:
		c.put(all, c.section, at)
	case len(rows) > 0:
		c.put(all, c.section, c.index)
	default:
		c.put(all, nextWithRows(all, c.section, 1), 0)
	}
	if c.row.id != before.id || c.row.revision != before.revision {
		c.slipped, c.had = time.Now(), before.actions
	}
}

func (c *cursor) put(all []section, section, index int) {
	rows := all[section].rows
	c.section, c.index, c.row = section, max(min(index, len(rows)-1), 0), row{}
	if len(rows) > 0 {
		c.row = rows[c.index]
	}
}

func (c *cursor) move(all []section, key string) {
	section, index := c.section, c.index
	last := len(all[section].rows) - 1
	switch key {
	case "down", "j":
		index++
		if index > last {
			section, index = nextWithRows(all, section, 1), 0
		}
	case "up", "k":
		index--
		if index < 0 {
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
