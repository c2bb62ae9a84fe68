package overview

import "time"

// Landing is a task in the landing queue.
type Landing struct {
	Place int       `json:"place"`
	Task  string    `json:"task"`
	Title string    `json:"title"`
	Who   string    `json:"who"`
	Stage string    `json:"stage"`
	Onto  string    `json:"onto"`
	Since time.Time `json:"since"`
}
