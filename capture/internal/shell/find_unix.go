//go:build unix

package shell

import (
	"cmp"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/platform"
)

// The size of a terminal for which nobody has asked one.
const (
	DefaultCols = 80
	DefaultRows = 24
)

const systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

func defaultShell(env platform.Env) string {
	if own := env.Get("SHELL"); own != "" {
		return own
	}
	for _, candidate := range []string{accountShell(), "/bin/bash"} {
		if _, found := platform.LookPath(candidate, "/", env); found {
			return candidate
		}
	}
	return "/bin/sh"
}

func accountShell() string {
	if runtime.GOOS == "darwin" {
		return "/bin/zsh" // accounts are not in /etc/passwd there
	}
	accounts, _ := os.ReadFile("/etc/passwd")
	for line := range strings.Lines(string(accounts)) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) == 7 && fields[2] == strconv.Itoa(os.Getuid()) && !strings.HasSuffix(fields[6], "nologin") && !strings.HasSuffix(fields[6], "false") {
			return fields[6]
		}
	}
	return ""
}

func findShell(name, dir string, env platform.Env) (string, bool) {
	if runtime.GOOS == "darwin" {
		env = env.With("PATH", macShellPath(env.Get("PATH")))
	}
	if path, found := platform.LookPath(name, dir, env); found {
		return path, true
	}
	// The request's own PATH may have no shell on it.
	return platform.LookPath(name, dir, env.With("PATH", os.Getenv("PATH")+":"+systemPath))
}

func restoreEnv(env platform.Env) platform.Env {
	if cmp.Or(env.Get("LC_ALL"), env.Get("LC_CTYPE"), env.Get("LANG")) == "" {
		locale := "C.UTF-8" // the one that needs no generating
		if runtime.GOOS == "darwin" {
			locale = "en_US.UTF-8"
		}
		env = env.With("LANG", locale)
	}
	return env.WithDefault("PATH", systemPath)
}
