package proctable

import (
	"slices"
	"time"

	"golang.org/x/sys/windows"
)

// Origin returns where the process comes from. Its start is known to a tick of the system's clock.
func (p Process) Origin() Origin {
	const tick = 16 * time.Millisecond
	started := time.Unix(0, p.Started)
	return Origin{PID: p.PID, Parent: p.Parent, Earliest: started.Add(-tick), Latest: started.Add(tick)}
}

// Listener returns the process that listens on a TCP port, or 0 if none can be seen.
func Listener(port int) (pid int, command string) {
	ids := make([]uint32, 1<<15)
	var size uint32
	if windows.EnumProcesses(ids, &size) != nil {
		return 0, ""
	}
	pids := make([]int, size/4)
	for i := range pids {
		pids[i] = int(ids[i])
	}
	slices.Sort(pids)
	pid = narrow(pids, port)
	proc, _ := Describe(pid)
	return pid, proc.Command
}
