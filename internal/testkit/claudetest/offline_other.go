//go:build !linux

package claudetest

// Offline does nothing on a system without network namespaces. The clients' proxy settings remain.
func Offline() {}
