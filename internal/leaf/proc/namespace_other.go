//go:build !linux

package proc

func inNestedNamespace() bool { return false }

func findsOwnNamespace() bool { return true }
