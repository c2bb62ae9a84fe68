package local

import "collab/internal/domain/inbox"

// Cursor is what one agent has seen. It is stored at Clone.CursorPath.
type Cursor struct {
	Index inbox.Index `json:"index"`
	// NewsTip is the commit up to which all news was seen, and NewsSeen what was seen after it.
	NewsTip  string   `json:"news_tip"`
	NewsSeen []string `json:"news_seen"`
}
