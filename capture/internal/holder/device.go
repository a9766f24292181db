package holder

import (
	"io"
	"time"

	"github.com/porthole-mcp/porthole/platform"
)

// device is a program on a terminal, as platform.PTY gives it.
type device interface {
	io.ReadWriteCloser
	PID() int
	Host() string
	Wait() platform.Exit
	Kill(signal string, grace time.Duration)
	Drain()
	Resize(cols, rows int) error

	Mode() platform.InputMode
	InputPending() bool
	OutputPending() bool
	FlushInput()
	Foreground() platform.Foreground
	Ports() []int
	CommandPorts(period platform.Period) []int
	SignalCommand(period platform.Period, signal string) int
}

// openDevice is a variable so that tests can put a stand-in for ConPTY under a real holder.
var openDevice = func(command platform.Command) (device, error) { return platform.StartPTY(command) }
