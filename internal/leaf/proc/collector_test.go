package proc

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestOnlyASmallHeapIsCollectedLessOften(t *testing.T) {
	const percent = "/gc/gogc:percent"
	t.Setenv("GOGC", "")
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	CollectLessOften()
	runtime.GC()
	if readMetric(percent) <= 100 {
		t.Fatal("a small heap is collected at the usual pace")
	}
	large := make([]byte, 32<<20)
	for deadline := time.Now().Add(30 * time.Second); readMetric(percent) != 100; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("a large heap is not collected at the usual pace")
		}
	}
	runtime.KeepAlive(large)
}
