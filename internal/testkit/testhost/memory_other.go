//go:build !linux

package testhost

// KeepFilesInMemory does nothing on a system without /dev/shm.
func KeepFilesInMemory() {}
