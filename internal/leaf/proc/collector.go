package proc

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// CollectLessOften trades memory for time in a command that soon ends: decoding a large backlog
// makes much garbage. Once more than 24 MiB is in use, the collector goes back to its usual pace.
func CollectLessOften() {
	if os.Getenv("GOGC") == "" {
		afterNextCollection(debug.SetGCPercent(400))
	}
}

func afterNextCollection(usual int) {
	const large = 24 << 20
	// The next collection frees this object, which is too big to share an allocation.
	runtime.AddCleanup(new([32]byte), func(usual int) {
		if readMetric("/gc/heap/live:bytes") > large {
			debug.SetGCPercent(usual)
		} else {
			afterNextCollection(usual)
		}
	}, usual)
}

func readMetric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
