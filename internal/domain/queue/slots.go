package queue

import "slices"

// Ticket is one run of verify on a clone, under way or waiting for a slot.
type Ticket struct {
	ID string `json:"id"`
	// Number is its entry's, and zero outside the queue.
	Number int `json:"number"`
	// Alone asks for a run with no other beside it.
	Alone   bool `json:"alone,omitempty"`
	Running bool `json:"running,omitempty"`
	// Crowded says that another run was under way at some moment of this one.
	Crowded bool `json:"crowded,omitempty"`
}

// Admit starts a waiting ticket if it is next and there is room, and reports whether it runs.
// Tickets are in the order of their arrival, which decides between equal numbers.
func Admit(tickets []*Ticket, mine *Ticket, jobs int) bool {
	if mine.Running {
		return true
	}
	var running []*Ticket
	for i, other := range tickets {
		before := other.Number < mine.Number || other.Number == mine.Number && i < slices.Index(tickets, mine)
		switch {
		case other.Running && (other.Alone || mine.Alone), !other.Running && before:
			return false
		case other.Running:
			running = append(running, other)
		}
	}
	if len(running) >= jobs {
		return false
	}
	mine.Running = true
	for _, other := range running {
		other.Crowded, mine.Crowded = true, true
	}
	return true
}
