package platform

import (
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/platform/internal/proctable"
)

// Period is when a shell's command ran. To is zero while it still does.
type Period struct{ From, To time.Time }

func (p Period) saw(start proctable.Origin) bool {
	return !start.Latest.Before(p.From) && (p.To.IsZero() || !start.Earliest.After(p.To))
}

// offspring picks, from a terminal's processes, those of the command that ran in the period: each that a shell
// started then or that has lost its parent, with all below it. So earlier jobs and their new children stay.
func offspring(all []proctable.Origin, shells []int, period Period) (pids []int) {
	known := map[int]bool{}
	for _, proc := range all {
		known[proc.PID] = true
	}
	for _, proc := range all {
		if period.saw(proc) && !slices.Contains(shells, proc.PID) && (!known[proc.Parent] || slices.Contains(shells, proc.Parent)) {
			pids = append(pids, proc.PID)
		}
	}
	for i := 0; i < len(pids); i++ {
		for _, proc := range all {
			if proc.Parent == pids[i] && !slices.Contains(shells, proc.PID) && !slices.Contains(pids, proc.PID) {
				pids = append(pids, proc.PID)
			}
		}
	}
	return pids
}

// CommandPorts lists the TCP ports on which the processes of one command listen.
func (p *PTY) CommandPorts(period Period) []int {
	all, shells := p.family(period)
	ports := proctable.ListeningPorts(offspring(all, shells, period))
	slices.Sort(ports)
	return slices.Compact(ports)
}

// SignalCommand sends a signal to the processes of one command, or none if it is empty, and counts them.
func (p *PTY) SignalCommand(period Period, signal string) int {
	all, shells := p.family(period)
	pids := offspring(all, shells, period)
	if signal == "" {
		return len(pids)
	}
	for _, shell := range shells {
		runsIt := func(proc proctable.Origin) bool { return proc.Parent == shell && slices.Contains(pids, proc.PID) }
		if period.To.IsZero() && slices.ContainsFunc(all, runsIt) {
			abandonLine(shell)
		}
	}
	for _, pid := range pids {
		signalProcess(pid, signal)
	}
	return len(pids)
}

// Listener returns the process that listens on a TCP port, or 0 if this user can see none.
func Listener(port int) (pid int, command string) { return proctable.Listener(port) }
