package holder

import (
	"runtime/debug"
	"runtime/metrics"
)

// The collector's own bookkeeping is never given back, so a quiet terminal and a busy one want opposite things of it.
const (
	// worthCollecting is how much a holder must have allocated before a collection frees more than the 0.4 MiB that it costs.
	worthCollecting = 1 << 20
	// floodGCPercent saves a busy terminal 0.5 MiB.
	floodGCPercent = 25
)

func giveMemoryBack() {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	if metrics.Read(allocated); allocated[0].Value.Uint64() > worthCollecting {
		debug.FreeOSMemory()
	}
}

func keepHeapSmall() { debug.SetGCPercent(floodGCPercent) }
