package platform

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"

	"github.com/porthole-mcp/porthole/platform/internal/proctable"
)

// family returns the terminal's processes. It counts as shells the terminal's own and its older namesakes, as Git's bash.exe only launches one.
func (p *PTY) family(period Period) (all []proctable.Origin, shells []int) {
	shell, _ := proctable.Describe(p.pid)
	shells = []int{p.pid}
	for _, pid := range p.job.pids() {
		proc, ok := proctable.Describe(pid)
		name := filepath.Base(proc.Path)
		if !ok || strings.EqualFold(name, "conhost.exe") {
			continue
		}
		if all = append(all, proc.Origin()); strings.EqualFold(name, filepath.Base(shell.Path)) && proc.Origin().Latest.Before(period.From) {
			shells = append(shells, pid)
		}
	}
	return all, shells
}

// abandonLine has nothing to do, as here Ctrl-C reaches the shell too.
func abandonLine(int) {}

// signalProcess ends it by force, as Windows has nothing between that and Ctrl-C.
func signalProcess(pid int, _ string) {
	const killed = 128 + 9
	if process, err := windows.OpenProcess(windows.PROCESS_TERMINATE, false, uint32(pid)); err == nil {
		_ = windows.TerminateProcess(process, killed)
		closeHandle(process)
	}
}
