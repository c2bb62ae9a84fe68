// Package e2e tests the built program where a script cannot: with signals, held requests, odd
// checkouts and raw bytes.
package e2e
