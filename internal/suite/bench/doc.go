// Package bench measures the collab binary beside stock git, on a loopback host with a round trip
// of 100 ms. Both sides run in one benchmark on one host, so the ratio carries over between
// machines where the times do not.
//
//	go test ./internal/suite/bench -bench . -benchtime 5x
package bench
