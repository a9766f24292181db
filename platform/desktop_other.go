//go:build !linux

package platform

import (
	"os"
	"runtime"
	"sync"
)

// IsWSL reports whether this is Linux running under Windows.
func IsWSL() bool { return false }

// InsideTerminalTree reports whether a process that Detach started is still below a terminal's
// holder, which happens only on Linux.
func InsideTerminalTree() bool { return false }

// On macOS and Windows a process reaches its desktop without any variable.

func ancestorEnvs() []Env { return nil }

var serviceManagerEnv = sync.OnceValue(func() Env {
	if runtime.GOOS != "darwin" {
		return nil
	}
	return askLaunchd(os.Environ(), "/")
})
