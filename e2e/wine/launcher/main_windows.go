// Launcher stands in for cmd.exe under Wine, which gives a program on a pseudo-console no standard
// handles. It opens the console itself and runs the real cmd.exe on it, with the same command line.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

func main() {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C is for the shell
	system, _ := windows.GetSystemDirectory()
	shell := exec.Command(filepath.Join(system, "cmd.exe"))
	shell.SysProcAttr = &syscall.SysProcAttr{CmdLine: windows.UTF16PtrToString(windows.GetCommandLine())}
	shell.Stdin = orConsole(os.Stdin, "CONIN$")
	shell.Stdout = orConsole(os.Stdout, "CONOUT$")
	shell.Stderr = orConsole(os.Stderr, "CONOUT$")
	if err := shell.Run(); shell.ProcessState == nil {
		fmt.Fprintln(shell.Stderr, "launcher:", err)
	}
	os.Exit(shell.ProcessState.ExitCode())
}

func orConsole(standard *os.File, device string) *os.File {
	if kind, _ := windows.GetFileType(windows.Handle(standard.Fd())); kind != windows.FILE_TYPE_UNKNOWN {
		return standard
	}
	console, _ := os.OpenFile(device, os.O_RDWR, 0)
	return console
}
