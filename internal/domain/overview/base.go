package overview

// Health is what verify last said of a branch.
type Health string

// The states of health.
const (
	Green Health = "green"
	Red   Health = "red"
	// Doubtful has failed, but not so that the branch is sure to be the cause.
	Doubtful Health = "doubtful"
	// Unverified has moved since verify last passed on it.
	Unverified Health = "unverified"
)

// Base is a branch that work lands on.
type Base struct {
	Branch string `json:"branch"`
	Health Health `json:"health"`
	// Text follows the branch's name: "is green".
	Text string `json:"text"`
	// Fix is the task to mend it.
	Fix string `json:"fix,omitempty"`
}
