package platform

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/porthole-mcp/porthole/internal/conpty"
	"github.com/porthole-mcp/porthole/platform/internal/cmdline"
)

// PTY is a program on a pseudo-console, in a job that holds all that it starts.
type PTY struct {
	console  *conpty.Console
	output   *os.File // the console's
	host     string
	job      *job
	pid      int
	exited   chan struct{}
	exit     Exit
	killedBy atomic.Value // the name of a signal
}

func kernel32(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("kernel32.dll").NewProc(name)
}

// StartPTY runs the command on a new pseudo-console.
func StartPTY(c Command) (*PTY, error) {
	if kernel32("CreatePseudoConsole").Find() != nil {
		return nil, fmt.Errorf("terminals need Windows 10 version 1809 (build 17763) or later, and this is build %d; update Windows", windows.RtlGetVersion().BuildNumber)
	}
	self, _ := os.Executable()
	return startOnFirst(consoleHosts(filepath.Dir(self), c.SystemConPTY), c)
}

func startOnFirst(hosts []consoleHost, c Command) (p *PTY, err error) {
	failure := ""
	for _, host := range hosts {
		if p, err = startOn(host, c); err == nil {
			p.host = host.name + failure
			break
		}
		failure = fmt.Sprintf(", as %s failed: %v", host.name, err)
	}
	return p, err
}

func startOn(host consoleHost, c Command) (*PTY, error) {
	p := &PTY{exited: make(chan struct{})}
	var err error
	if p.job, err = newJob(c.Path); err != nil {
		return nil, err
	}
	if p.console, p.output, err = host.open(c.Cols, c.Rows); err != nil {
		p.job.close()
		return nil, fmt.Errorf("open a pseudo-console: %w", err)
	}
	// A shell that prints marks then gives the console time to paint before each.
	if c.Env = Env(c.Env).Without("PORTHOLE_LAGS"); host.lags() && Env(c.Env).Get("PORTHOLE_MARK") != "" {
		c.Env = Env(c.Env).With("PORTHOLE_LAGS", "1")
	}
	process, err := p.start(c)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start %s in %s: %w", c.Path, c.Dir, err), p.Close())
	}
	go p.reap(process)
	return p, nil
}

func (p *PTY) start(c Command) (windows.Handle, error) {
	program, line, err := cmdline.For(c.Path, c.Args)
	if err != nil {
		return 0, err
	}
	attributes, err := windows.NewProcThreadAttributeList(1)
	if err != nil {
		return 0, err
	}
	defer attributes.Delete()
	// The value is the handle itself, not its address. x/sys would keep it as a Go pointer.
	if ok, _, err := kernel32("UpdateProcThreadAttribute").Call(uintptr(unsafe.Pointer(attributes.List())), 0,
		windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, p.console.Handle(), unsafe.Sizeof(uintptr(0)), 0, 0); ok == 0 {
		return 0, err
	}
	// Empty standard handles become the console's. Without the flag the program would get ours.
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List()}
	startup.Cb, startup.Flags = uint32(unsafe.Sizeof(startup)), windows.STARTF_USESTDHANDLES
	// Whoever started us may have turned Ctrl-C off, and the program would inherit that.
	_, _, _ = kernel32("SetConsoleCtrlHandler").Call(0, 0)

	// It starts suspended so that it can have no child before it is in the job.
	info, err := createProcess(program, line, c.Dir, c.Env, windows.EXTENDED_STARTUPINFO_PRESENT|windows.CREATE_SUSPENDED, &startup.StartupInfo)
	if err != nil {
		return 0, err
	}
	defer closeHandle(info.Thread)
	if err = p.job.add(info.Process); err == nil {
		_, err = windows.ResumeThread(info.Thread)
	}
	if err != nil {
		_ = windows.TerminateProcess(info.Process, 1)
		closeHandle(info.Process)
		return 0, err
	}
	p.pid = int(info.ProcessId)
	return info.Process, nil
}

// createProcess starts a program that inherits no handle.
func createProcess(program, line, dir string, env []string, flags uint32, startup *windows.StartupInfo) (info windows.ProcessInformation, err error) {
	var wide [3]*uint16
	for i, text := range []string{program, line, dir} {
		if text == "" {
			continue
		}
		if wide[i], err = windows.UTF16PtrFromString(text); err != nil {
			return info, fmt.Errorf("%q holds a NUL character", text)
		}
	}
	block, err := cmdline.EnvironmentBlock(env)
	if err != nil {
		return info, err
	}
	err = windows.CreateProcess(wide[0], wide[1], nil, nil, false, flags|windows.CREATE_UNICODE_ENVIRONMENT, block, wide[2], startup, &info)
	return info, err
}

func (p *PTY) reap(process windows.Handle) {
	defer closeHandle(process)
	var code uint32
	_, _ = windows.WaitForSingleObject(process, windows.INFINITE)
	_ = windows.GetExitCodeProcess(process, &code)
	p.exit.Code = int(int32(code)) // signed, as cmd.exe and PowerShell show it
	p.exit.Signal, _ = p.killedBy.Load().(string)
	close(p.exited)
}

// PID returns the program's process id.
func (p *PTY) PID() int { return p.pid }

// Wait blocks until the program has ended.
func (p *PTY) Wait() Exit {
	<-p.exited
	return p.exit
}

// Read returns the program's output. The console outlives the program, so it fails only after Drain.
func (p *PTY) Read(b []byte) (int, error) { return p.console.Read(b) }

// Write types into the terminal. LF and CRLF become Enter.
func (p *PTY) Write(b []byte) (int, error) { return p.console.Write(b) }

// Drain makes Read fail once the ended program's last output is read, even though a background
// job may keep the terminal open and go on printing.
func (p *PTY) Drain() { p.console.Drain() }

// Close hangs the terminal up and ends what is left of its processes.
func (p *PTY) Close() error {
	p.job.close()
	return p.console.Close()
}

// Resize sets the terminal's size.
func (p *PTY) Resize(cols, rows int) error { return p.console.Resize(cols, rows) }

// Host says which ConPTY the terminal runs on, in words. It is empty on other systems.
func (p *PTY) Host() string { return p.host }

// Mode is never known: a console tells its modes only to the programs that run on it.
func (p *PTY) Mode() InputMode { return InputMode{} }

// InputPending is always false: the console takes all input at once, into a queue that we cannot see.
func (p *PTY) InputPending() bool { return false }

// FlushInput does nothing: only a program on the console can empty its queue, and Ctrl-C does not.
func (p *PTY) FlushInput() {}

var peekNamedPipe = kernel32("PeekNamedPipe")

// OutputPending reports whether output waits for Read.
func (p *PTY) OutputPending() bool {
	var waiting uint32
	if raw, err := p.output.SyscallConn(); err == nil {
		_ = raw.Control(func(pipe uintptr) { _, _, _ = peekNamedPipe.Call(pipe, 0, 0, 0, uintptr(unsafe.Pointer(&waiting)), 0) })
	}
	return waiting > 0
}
