// Package platform holds all that differs by operating system: pseudo-terminals, local sockets,
// locks, detaching and process trees.
package platform

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/platform/internal/proctable"
)

// BackgroundFlag starts the first argument of every Porthole process that outlives its creator.
// Ending a terminal's process tree spares them: they belong to no terminal but their own.
const BackgroundFlag = proctable.BackgroundFlag

// errLocked means that another process holds the lock.
var errLocked = errors.New("locked by another process")

// Command is a program to run on a new pseudo-terminal.
type Command struct {
	Path string   `json:"path"`
	Args []string `json:"args,omitempty"` // without the program itself
	Dir  string   `json:"dir"`
	Env  []string `json:"env"`
	Cols int      `json:"cols"`
	Rows int      `json:"rows"`
	// SystemConPTY passes over a ConPTY that lies beside this program on Windows.
	SystemConPTY bool `json:"system_conpty,omitempty"`
}

// Exit says how a process ended. A signal gives the code that a shell would report.
type Exit struct {
	Code   int
	Signal string
}

// InputMode is how a terminal treats what is typed. Known is false where the system does not tell.
type InputMode struct {
	Known     bool
	Canonical bool // input is handed over a line at a time
	Echo      bool
	EOF       byte
}

// Reading is how sure we are that a terminal's foreground program waits for input.
type Reading string

// The degrees of Reading.
const (
	ReadingUnknown  Reading = "unknown"  // asleep, and the system does not say on what
	ReadingNo       Reading = "no"       // busy, or asleep on something else
	ReadingWatching Reading = "watching" // waits on the terminal among other things
	ReadingBlocked  Reading = "blocked"  // blocked in a read of the terminal
)

// Foreground describes what runs in front on a terminal.
type Foreground struct {
	IsShell bool // the terminal's own program, with nothing in front of it
	Command string
	Reading Reading
}

// signalNames lists the names that ParseSignal accepts, on every system.
var signalNames = []string{
	"SIGTERM", "SIGKILL", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2",
	"SIGABRT", "SIGALRM", "SIGPIPE", "SIGSTOP", "SIGTSTP", "SIGCONT", "SIGWINCH",
}

// ParseSignal returns the full name of a signal given as "TERM", "sigterm" or "15".
func ParseSignal(name string) (string, error) {
	full := "SIG" + strings.TrimPrefix(strings.ToUpper(name), "SIG")
	switch name {
	case "", "15":
		return "SIGTERM", nil
	case "1":
		return "SIGHUP", nil
	case "2":
		return "SIGINT", nil
	case "9":
		return "SIGKILL", nil
	}
	if !slices.Contains(signalNames, full) {
		return "", fmt.Errorf("signal must be one of %s; got %q", strings.Join(signalNames, ", "), name)
	}
	return full, nil
}

// PollerThreads is the GOMAXPROCS of a holder or a relay. It is 1 where they wait only in the poller,
// which saves 0.25 MiB and a sixth of a flood's CPU time. It has been measured on Linux alone.
func PollerThreads() int {
	if runtime.GOOS == "linux" {
		return 1
	}
	return 2
}
