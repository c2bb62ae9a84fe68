// Package systemtest holds the evidence for docs/guarantees.md and docs/scaling.md: the whole
// program under races, faults and a broken branch, a simulated hackathon, and stored data.
// Options make the runs long; see those pages.
package systemtest
