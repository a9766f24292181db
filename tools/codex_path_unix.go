//go:build unix

package tools

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/platform"
)

const loginPatience = 10 * time.Second

// envToFind returns the variables to add so that a program is found as in the user's own terminal, or nil. A
// client that the desktop started lacks what the shell's files add to PATH, and npm's programs need node there too.
func (s *Service) envToFind(ctx context.Context, program, dir string) map[string]string {
	own := platform.Env(os.Environ()).WithoutClients()
	if _, found := platform.LookPath(program, dir, own); found {
		return nil
	}
	shell, err := capture.FindShell(s.settings.Shell, dir)
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, loginPatience)
	defer cancel()
	// A login bash does not read .bashrc, where nvm puts itself.
	for _, flags := range [][]string{{"-l", "-i"}, {"-i"}} {
		command := exec.CommandContext(ctx, shell, append(flags, "-c", "echo; /usr/bin/env")...)
		command.Env, command.Dir, command.WaitDelay = own, dir, 100*time.Millisecond
		command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // or it would take over the client's terminal
		command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
		output, _ := command.Output()
		theirs := platform.Env(strings.Split(string(output), "\n"))
		if _, found := platform.LookPath(program, dir, theirs); found {
			return map[string]string{"PATH": theirs.Get("PATH")}
		}
	}
	return nil
}
