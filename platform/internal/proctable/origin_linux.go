package proctable

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// tick is the unit of the times in /proc.
const tick = 10 * time.Millisecond

// OriginOf fails for a process that has ended.
func OriginOf(pid int) (origin Origin, ok bool) {
	const parentField, startField = 1, 19
	data, _ := os.ReadFile(Path(pid, "stat"))
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	var uptime unix.Timespec
	before := time.Now().Round(0)
	if len(fields) <= startField || unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) != nil {
		return origin, false
	}
	after := time.Now().Round(0)
	ticks, _ := strconv.ParseInt(fields[startField], 10, 64)
	age := time.Duration(uptime.Nano()) - time.Duration(ticks)*tick
	parent, _ := strconv.Atoi(fields[parentField])
	return Origin{PID: pid, Parent: parent, Earliest: before.Add(-age), Latest: after.Add(tick - age)}, true
}

// Listener returns the process that listens on a TCP port, or 0 if none can be seen.
func Listener(port int) (pid int, command string) {
	if pid = narrow(numbers(DirNames("/proc")), port); pid == 0 {
		return 0, ""
	}
	return pid, CommandLine(pid)
}
