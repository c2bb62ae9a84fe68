package proc

import "golang.org/x/sys/unix"

// awakeClock stands still during sleep, which CLOCK_MONOTONIC does not here.
const awakeClock = unix.CLOCK_UPTIME_RAW
