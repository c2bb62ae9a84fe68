package transport

import (
	"testing"
	"time"
)

// SetLongestSilence shortens the wait for an answer that has stalled, for one test.
func SetLongestSilence(t *testing.T, limit time.Duration) {
	before := longestSilence
	longestSilence = limit
	t.Cleanup(func() { longestSilence = before })
}
