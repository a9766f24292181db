package platform

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/platform/internal/proctable"
)

// Foreground describes the shell's newest child: Windows has no process group in front. Nor does
// it say what a process waits for.
func (p *PTY) Foreground() Foreground {
	pids := p.job.pids()
	shell, alive := proctable.Describe(p.pid)
	if !alive || !slices.Contains(pids, p.pid) {
		return Foreground{IsShell: true, Reading: ReadingNo}
	}
	var others []proctable.Process
	for _, pid := range pids {
		if proc, ok := proctable.Describe(pid); ok && pid != p.pid && !strings.EqualFold(filepath.Base(proc.Path), "conhost.exe") {
			others = append(others, proc)
		}
	}
	// Git's bash.exe and wsl.exe only launch a namesake in another folder.
	for _, proc := range others {
		if proc.Parent == p.pid && proc.Path != shell.Path && strings.EqualFold(filepath.Base(proc.Path), filepath.Base(shell.Path)) {
			shell = proc
		}
	}
	front := shell
	for _, proc := range others {
		// Cygwin's exec leaves a child without its parent.
		child := proc.Parent == shell.PID || p.job.cygwin && !slices.Contains(pids, proc.Parent)
		if child && proc.Started >= front.Started {
			front = proc
		}
	}
	return Foreground{IsShell: front.PID == shell.PID, Command: front.Command, Reading: ReadingUnknown}
}

// Ports lists the TCP ports on which the terminal's processes listen.
func (p *PTY) Ports() []int {
	ports := proctable.ListeningPorts(p.job.pids())
	slices.Sort(ports)
	return slices.Compact(ports)
}
