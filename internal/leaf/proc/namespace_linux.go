package proc

import (
	"os"
	"strconv"
)

// inNestedNamespace reports whether there are processes that this one has no ids for.
func inNestedNamespace() bool {
	const outermost = "pid:[4026531836]" // Fixed in the kernel, as PROC_PID_INIT_INO.
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return namespace != outermost
}

// findsOwnNamespace reports whether Find and signals mean the same process by an id. They do not
// in a PID namespace that has kept the outer /proc.
func findsOwnNamespace() bool {
	self, _ := os.Readlink("/proc/self")
	return self == strconv.Itoa(os.Getpid())
}
