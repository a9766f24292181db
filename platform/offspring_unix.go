//go:build unix

package platform

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/porthole-mcp/porthole/platform/internal/proctable"
)

// offspring counts as shells the terminal's own, and the older processes that lead to the one in front.
func (p *PTY) offspring(period Period) []int {
	var all []proctable.Origin
	for _, proc := range p.survivors() {
		if origin, ok := proctable.OriginOf(proc.PID); ok {
			all = append(all, origin)
		}
	}
	var front int
	_ = p.control(func(fd int) (err error) {
		front, err = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		return err
	})
	shells := []int{p.pid}
	for range all {
		i := slices.IndexFunc(all, func(proc proctable.Origin) bool { return proc.PID == front })
		if i < 0 {
			break
		}
		if all[i].Latest.Before(period.From) {
			shells = append(shells, front)
		}
		front = all[i].Parent
	}
	return offspring(all, shells, period)
}

func signalProcess(pid int, signal string) {
	_ = unix.Kill(pid, unix.SignalNum(signal))
	_ = unix.Kill(pid, unix.SIGCONT) // a stopped process cannot act on a signal
}
