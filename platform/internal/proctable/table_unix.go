//go:build unix

package proctable

import "strings"

// Process is a live process.
type Process struct{ PID, Group int }

// IsBackground reports whether the process was started with BackgroundFlag.
func IsBackground(pid int) bool {
	args := arguments(pid)
	return len(args) > 1 && strings.HasPrefix(args[1], BackgroundFlag)
}
