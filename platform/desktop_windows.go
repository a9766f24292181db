package platform

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Run runs the program and waits for it.
func (p DesktopProgram) Run() error {
	if p.ConsoleTitle != "" {
		return p.runInNewConsole()
	}
	command := exec.Command(p.Path, p.Args...)
	command.Dir, command.Env = p.Dir, p.Env
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	return command.Run()
}

// runInNewConsole does without os/exec, which can neither title a console nor show it unfocused.
func (p DesktopProgram) runInNewConsole() error {
	wide := func(text string) *uint16 { return &utf16.Encode([]rune(text + "\x00"))[0] }
	startup := windows.StartupInfo{Title: wide(p.ConsoleTitle), Flags: windows.STARTF_USESHOWWINDOW, ShowWindow: windows.SW_SHOWNOACTIVATE}
	startup.Cb = uint32(unsafe.Sizeof(startup))
	var process windows.ProcessInformation
	line := windows.ComposeCommandLine(append([]string{p.Path}, p.Args...))
	err := windows.CreateProcess(wide(p.Path), wide(line), nil, nil, false, windows.CREATE_NEW_CONSOLE|windows.CREATE_UNICODE_ENVIRONMENT,
		wide(strings.Join(p.Env, "\x00")+"\x00"), wide(p.Dir), &startup, &process)
	if err != nil {
		return fmt.Errorf("start %s: %w", p.Path, err)
	}
	_ = windows.CloseHandle(process.Thread)
	defer func() { _ = windows.CloseHandle(process.Process) }()
	var code uint32
	if _, err = windows.WaitForSingleObject(process.Process, windows.INFINITE); err == nil {
		err = windows.GetExitCodeProcess(process.Process, &code)
	}
	if err == nil && code != 0 {
		return fmt.Errorf("exit status %d", code)
	}
	return err
}
