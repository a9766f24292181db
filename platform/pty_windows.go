package platform

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/porthole-mcp/porthole/platform/internal/cmdline"
)

// drainLimit bounds the wait for a closing console's last output.
const drainLimit = 2 * time.Second

// PTY is a program on a pseudo-console, in a job that holds all that it starts.
type PTY struct {
	input, output *os.File
	job           *job
	pid           int
	exited        chan struct{}
	exit          Exit
	killedBy      atomic.Value // the name of a signal
	rows          atomic.Int32

	consoleLock sync.Mutex
	console     windows.Handle // 0 once it is closing

	writing sync.Mutex
	afterCR bool
}

func kernel32(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("kernel32.dll").NewProc(name)
}

// StartPTY runs the command on a new pseudo-console.
func StartPTY(c Command) (*PTY, error) {
	if kernel32("CreatePseudoConsole").Find() != nil {
		return nil, errors.New("terminals need Windows 10 version 1809 or later")
	}
	p := &PTY{exited: make(chan struct{})}
	var err error
	if p.job, err = newJob(c.Path); err != nil {
		return nil, err
	}
	if err := p.openConsole(c.Cols, c.Rows); err != nil {
		p.Close()
		return nil, fmt.Errorf("open a pseudo-console: %w", err)
	}
	process, err := p.start(c)
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("start %s in %s: %w", c.Path, c.Dir, err)
	}
	go p.reap(process)
	return p, nil
}

// consolePipe returns an end for us on which deadlines work, and the blocking one that a console needs.
func consolePipe() (ours *os.File, theirs windows.Handle, err error) {
	name := newPipeName()
	server, err := createPipe(name, windows.FILE_FLAG_FIRST_PIPE_INSTANCE)
	if err != nil {
		return nil, 0, err
	}
	if theirs, err = openPipe(name, 0); err != nil {
		closeHandle(server)
		return nil, 0, err
	}
	return os.NewFile(uintptr(server), "pseudo-console"), theirs, nil
}

func (p *PTY) openConsole(cols, rows int) (err error) {
	var in, out windows.Handle
	if p.input, in, err = consolePipe(); err != nil {
		return err
	}
	defer closeHandle(in)
	if p.output, out, err = consolePipe(); err != nil {
		return err
	}
	defer closeHandle(out)
	p.rows.Store(int32(rows))
	return windows.CreatePseudoConsole(windows.Coord{X: int16(cols), Y: int16(rows)}, in, out, 0, &p.console)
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
		windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, uintptr(p.console), unsafe.Sizeof(p.console), 0, 0); ok == 0 {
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
func (p *PTY) Read(b []byte) (int, error) {
	n, err := p.output.Read(b)
	return len(spellOutClear(b[:n], int(p.rows.Load()))), err
}

// spellOutClear rewrites, in place, the older ConPTY's way of clearing the screen. It erases row by
// row, which to an emulator is a redraw, so the lines would not be kept as history.
func spellOutClear(output []byte, rows int) []byte {
	const home, eraseRow = "\x1b[H", "\x1b[K\r\n"
	if rows < 4 || !bytes.Contains(output, []byte(home+eraseRow+eraseRow)) {
		return output
	}
	byRows := home + strings.Repeat(eraseRow, rows-1)
	atOnce := fmt.Sprintf("%s\x1b[2J\x1b[%dH", home, rows)
	return output[:copy(output, bytes.ReplaceAll(output, []byte(byRows), []byte(atOnce)))]
}

// Write types into the terminal. LF and CRLF become Enter, as a console takes LF for Ctrl-Enter.
func (p *PTY) Write(b []byte) (int, error) {
	p.writing.Lock()
	defer p.writing.Unlock()
	keys := make([]byte, 0, len(b))
	for _, key := range b {
		if key != '\n' {
			keys = append(keys, key)
		} else if !p.afterCR {
			keys = append(keys, '\r')
		}
		p.afterCR = key == '\r'
	}
	if _, err := (pipeConn{p.input}).Write(keys); err != nil {
		return 0, err
	}
	return len(b), nil
}

// Drain makes Read fail once the ended program's last output is read, even though a background
// job may keep the terminal open and go on printing.
func (p *PTY) Drain() {
	p.hangUp()
	_ = p.output.SetReadDeadline(time.Now().Add(drainLimit))
}

// hangUp closes the console, which tells its programs to end and sends its last frame. Before
// Windows 11 24H2 that blocks until the output has been read or closed.
func (p *PTY) hangUp() {
	go func() {
		p.consoleLock.Lock()
		console := p.console
		p.console = 0
		p.consoleLock.Unlock()
		if console != 0 {
			windows.ClosePseudoConsole(console)
		}
	}()
}

// Close hangs the terminal up and ends what is left of its processes.
func (p *PTY) Close() error {
	p.hangUp()
	p.job.close()
	return errors.Join(p.input.Close(), p.output.Close())
}

// Resize sets the terminal's size.
func (p *PTY) Resize(cols, rows int) error {
	p.consoleLock.Lock()
	defer p.consoleLock.Unlock()
	if p.console == 0 {
		return os.ErrClosed
	}
	p.rows.Store(int32(rows))
	return windows.ResizePseudoConsole(p.console, windows.Coord{X: int16(cols), Y: int16(rows)})
}

// Mode is never known: a console tells its modes only to the programs that run on it.
func (p *PTY) Mode() InputMode { return InputMode{} }

// InputPending is always false: the console takes all input at once, into a queue that we cannot see.
func (p *PTY) InputPending() bool { return false }

// FlushInput leaves the work to the console, which empties its queue when Ctrl-C arrives.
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
