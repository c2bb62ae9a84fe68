package overview

import (
	"time"

	"collab/internal/domain/queue"
)

// Landing is a task in the landing queue.
type Landing struct {
	// Place counts from 1, for each base.
	Place  int         `json:"place"`
	Task   string      `json:"task"`
	Title  string      `json:"title"`
	Holder string      `json:"holder"`
	Stage  queue.Stage `json:"stage"`
	Onto   string      `json:"onto"`
	Since  time.Time   `json:"since"`
}
