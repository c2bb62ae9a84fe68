package proc

import "golang.org/x/sys/unix"

// awakeClock stands still during sleep.
const awakeClock = unix.CLOCK_MONOTONIC
