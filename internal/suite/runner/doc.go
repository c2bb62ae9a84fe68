// Package runner tests `collab run` as a process: with the real clients against a mock, and under
// kills and outages.
package runner
