package follow

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/porthole-mcp/porthole/capture"
)

const (
	portInterval = 100 * time.Millisecond
	dialInterval = time.Second
	freePatience = 2 * time.Second
)

// portWatch is when a port was last looked for.
type portWatch struct {
	taken            bool // something listened before the command started
	looked, lastDial time.Time
}

// IgnoreTakenPort keeps an older server on the goal's port from passing for the one about to start.
func (w *Waiter) IgnoreTakenPort(ctx context.Context) {
	w.port.taken = w.Goal.Port > 0 && answers(ctx, w.Goal.Port)
}

// PortWasTaken reports what IgnoreTakenPort has found.
func (w *Waiter) PortWasTaken() bool { return w.port.taken }

// AwaitFreePort gives the goal's port a moment to close, as a container's does after its command has ended.
func (w *Waiter) AwaitFreePort(ctx context.Context) {
	for deadline := time.Now().Add(freePatience); w.Goal.Port > 0 && answers(ctx, w.Goal.Port) && time.Now().Before(deadline); {
		time.Sleep(portInterval)
	}
}

// look prefers the terminal's own sockets, which takes no connection. Connecting finds a server that
// listens outside the process tree, as one in a container does. All but the last look are rationed.
func (p *portWatch) look(ctx context.Context, t *capture.Terminal, port int, last bool) string {
	if port == 0 || !last && time.Since(p.looked) < portInterval/2 {
		return ""
	}
	if p.lastDial.IsZero() {
		p.lastDial = time.Now()
	}
	status, _ := t.ProbeFor(ctx, port)
	if p.looked = time.Now(); slices.Contains(status.Ports, port) {
		return fmt.Sprintf("The terminal listens on port %d.", port)
	}
	if !p.taken && (last || time.Since(p.lastDial) > dialInterval) {
		if p.lastDial = time.Now(); answers(ctx, port) {
			return fmt.Sprintf("Port %d accepts connections, from a process outside this terminal.", port)
		}
	}
	return ""
}

func answers(ctx context.Context, port int) bool {
	dialer := net.Dialer{Timeout: 200 * time.Millisecond}
	return slices.ContainsFunc([]string{"127.0.0.1", "::1"}, func(host string) bool {
		conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		if err == nil {
			conn.Close()
		}
		return err == nil
	})
}

func (p *portWatch) remark(port int) string {
	if !p.taken {
		return ""
	}
	return fmt.Sprintf(" Another process had port %d before the command started.", port)
}
