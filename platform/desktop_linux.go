package platform

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/porthole-mcp/porthole/platform/internal/proctable"
)

// IsWSL reports whether this Linux runs under Windows.
func IsWSL() bool { return os.Getenv("WSL_DISTRO_NAME") != "" || rootIsWSL() }

var rootIsWSL = sync.OnceValue(func() bool { return isWSL(os.DirFS("/")) })

// isWSL leaves out Docker Desktop's containers, which have WSL's kernel and no way to Windows.
func isWSL(root fs.FS) bool {
	has := func(pattern string) bool {
		found, _ := fs.Glob(root, pattern)
		return found != nil
	}
	version, _ := fs.ReadFile(root, "proc/version")
	return bytes.Contains(bytes.ToLower(version), []byte("microsoft")) && !has(".dockerenv") && !has("run/.containerenv") &&
		(has("run/WSL") || has("proc/sys/fs/binfmt_misc/WSLInterop*"))
}

// ancestors lists the processes above this one, nearest first.
func ancestors() (pids []int) {
	for pid := os.Getppid(); pid > 0 && !slices.Contains(pids, pid); _, pid, _, _ = proctable.Stat(proctable.Path(pid, "stat")) {
		pids = append(pids, pid)
	}
	return pids
}

func ownedByUs(path string) bool {
	info, err := os.Stat(path)
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

var serviceManagerEnv = sync.OnceValue(func() Env {
	return askServiceManager("/run/user/" + strconv.Itoa(os.Geteuid()))
})

// askServiceManager returns what the desktop has told the user's systemd.
func askServiceManager(runtimeDir string) (env Env) {
	if !ownedByUs(runtimeDir + "/bus") {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	systemctl := exec.CommandContext(ctx, "systemctl", "--user", "show-environment")
	systemctl.Env = Env(os.Environ()).With("XDG_RUNTIME_DIR", runtimeDir)
	output, _ := systemctl.Output()
	for line := range strings.Lines(string(output)) {
		// Unusual values come quoted for a shell, and a display's are not unusual.
		if !strings.Contains(line, "=$'") {
			env = append(env, strings.TrimSuffix(line, "\n"))
		}
	}
	return env
}

// InsideTerminalTree reports whether a terminal's holder is above this process. It adopts every
// orphan below it and ends them all with its terminal, except below a process with BackgroundFlag.
func InsideTerminalTree() bool {
	return slices.ContainsFunc(ancestors(), proctable.IsBackground)
}
