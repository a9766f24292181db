package platform

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

type process struct {
	pid, parent int
	started     int64
	path        string
	command     string
}

func describe(pid int) (proc process, ok bool) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return proc, false
	}
	defer closeHandle(handle)
	var basic windows.PROCESS_BASIC_INFORMATION
	if windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil) != nil {
		return proc, false
	}
	var started, unused windows.Filetime
	_ = windows.GetProcessTimes(handle, &started, &unused, &unused, &unused)
	var path [1024]uint16
	_ = windows.QueryFullProcessImageName(handle, 0, &path[0], new(uint32(len(path))))
	proc = process{pid: pid, parent: int(basic.InheritedFromUniqueProcessId), started: started.Nanoseconds(), path: windows.UTF16ToString(path[:])}

	var line struct {
		text  windows.NTUnicodeString
		space [4096]uint16
	}
	proc.command = filepath.Base(proc.path)
	if windows.NtQueryInformationProcess(handle, windows.ProcessCommandLineInformation, unsafe.Pointer(&line), uint32(unsafe.Sizeof(line)), nil) == nil {
		proc.command = windows.UTF16ToString(line.space[:line.text.Length/2])
	}
	return proc, true
}

// Foreground describes the shell's newest child: Windows has no process group in front. Nor does
// it say what a process waits for.
func (p *PTY) Foreground() Foreground {
	pids := p.job.pids()
	shell, alive := describe(p.pid)
	if !alive || !slices.Contains(pids, p.pid) {
		return Foreground{IsShell: true, Reading: ReadingNo}
	}
	var others []process
	for _, pid := range pids {
		if proc, ok := describe(pid); ok && pid != p.pid && !strings.EqualFold(filepath.Base(proc.path), "conhost.exe") {
			others = append(others, proc)
		}
	}
	// Git's bash.exe and wsl.exe only launch a namesake in another folder.
	for _, proc := range others {
		if proc.parent == p.pid && proc.path != shell.path && strings.EqualFold(filepath.Base(proc.path), filepath.Base(shell.path)) {
			shell = proc
		}
	}
	front := shell
	for _, proc := range others {
		// Cygwin's exec leaves a child without its parent.
		child := proc.parent == shell.pid || p.job.cygwin && !slices.Contains(pids, proc.parent)
		if child && proc.started >= front.started {
			front = proc
		}
	}
	return Foreground{IsShell: front.pid == shell.pid, Command: front.command, Reading: ReadingUnknown}
}

var getExtendedTCPTable = windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetExtendedTcpTable")

// Ports lists the TCP ports on which the terminal's processes listen.
func (p *PTY) Ports() (ports []int) {
	pids := p.job.pids()
	// The layouts of MIB_TCPROW_OWNER_PID and MIB_TCP6ROW_OWNER_PID.
	for _, row := range []struct{ family, size, port, pid int }{{windows.AF_INET, 24, 8, 20}, {windows.AF_INET6, 56, 20, 52}} {
		for entry := range slices.Chunk(listeners(row.family, row.size), row.size) {
			if slices.Contains(pids, int(binary.LittleEndian.Uint32(entry[row.pid:]))) {
				ports = append(ports, int(binary.BigEndian.Uint16(entry[row.port:])))
			}
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// listeners returns the rows of the system's table of listening sockets.
func listeners(family, rowSize int) []byte {
	const ownerPIDListener = 3
	for size := uint32(4096); ; size += 1024 { // the table can grow between two calls
		table := make([]byte, size)
		status, _, _ := getExtendedTCPTable.Call(uintptr(unsafe.Pointer(&table[0])), uintptr(unsafe.Pointer(&size)), 0, uintptr(family), ownerPIDListener, 0)
		if status == 0 {
			return table[4:][:int(binary.LittleEndian.Uint32(table))*rowSize]
		}
		if windows.Errno(status) != windows.ERROR_INSUFFICIENT_BUFFER {
			return nil
		}
	}
}
