package proctable

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// OriginOf fails for a process that has ended.
func OriginOf(pid int) (origin Origin, ok bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return origin, false
	}
	started := time.Unix(info.Proc.P_starttime.Unix())
	return Origin{PID: pid, Parent: int(info.Eproc.Ppid), Earliest: started, Latest: started}, true
}

// Listener returns the process that listens on a TCP port, or 0 if none can be seen.
func Listener(port int) (pid int, command string) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", "-nPwt", "-iTCP:"+strconv.Itoa(port), "-sTCP:LISTEN").Output() // fails if there is none
	first, _, _ := strings.Cut(string(out), "\n")
	if pid, _ = strconv.Atoi(first); pid == 0 {
		return 0, ""
	}
	return pid, CommandLine(pid)
}
