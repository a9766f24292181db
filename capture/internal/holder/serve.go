package holder

import (
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
	"github.com/porthole-mcp/porthole/platform"
)

var errEnded = errors.New("the terminal has ended")

func (h *holder) accept() {
	for {
		conn, err := h.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(100 * time.Millisecond) // out of descriptors: the shell lives on
			continue
		}
		go h.serve(wire.NewConn(platform.Light(conn)))
	}
}

func (h *holder) serve(conn *wire.Conn) {
	defer conn.Close()
	for more := conn.Send(wire.TypeHello, wire.Hello{Version: wire.Version, Capabilities: []string{}}) == nil; more; {
		var request wire.Request
		if conn.Receive(wire.TypeRequest, &request) != nil {
			return
		}
		h.serveRequest(conn, request)
		more = request.Keep
	}
}

func (h *holder) serveRequest(conn *wire.Conn, request wire.Request) {
	h.countServing(1)
	if request.Op == wire.OpAttach && request.Viewer != nil {
		h.serveViewer(conn, *request.Viewer)
	} else {
		h.prepare(conn, request)
		_ = conn.Send(wire.TypeReply, h.reply(request))
	}
	h.countServing(-1)

	switch {
	case request.Keep:
	case request.Op == wire.OpTie:
		<-hangup(conn)
		h.end(wire.Closed, "SIGTERM")
	case request.Op == wire.OpClose:
		<-hangup(conn) // so the client sees this process end
	}
}

func (h *holder) countServing(change int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.serving += change; h.record.State != wire.Running {
		h.onEvent.wake()
	}
}

func hangup(conn *wire.Conn) <-chan struct{} {
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		for {
			if _, _, err := conn.Read(); err != nil {
				return
			}
		}
	}()
	return gone
}

// prepare does the part of a request that takes time, without the lock.
func (h *holder) prepare(conn *wire.Conn, request wire.Request) {
	switch request.Op {
	case wire.OpWatch:
		var gone <-chan struct{}
		if !request.Keep { // or the next request would be read here
			gone = hangup(conn)
		}
		h.await(time.Duration(request.TimeoutMS)*time.Millisecond, request.Output != nil, gone, func() bool {
			return h.events > request.Events || request.Output != nil && h.raw.total > *request.Output || h.record.State != wire.Running
		})
	case wire.OpInput:
		if isInterrupt(request.Data) {
			h.awaitTurn()
		}
	case wire.OpRun:
		// A client that has just made the terminal, or run a command, comes back before the prompt does.
		h.awaitEvent(settleTime, func() bool {
			return h.shell.phase != wire.PhaseStarting && (h.shell.phase != wire.PhasePrompt || h.shell.ready)
		})
	case wire.OpClose:
		if signal, err := platform.ParseSignal(request.Signal); err == nil {
			h.end(wire.Closed, signal)
		}
	}
}

func (h *holder) reply(request wire.Request) (reply wire.Reply) {
	// Probed first, so that output which the probe cannot explain is in the status.
	var probe *wire.Probe
	var ports []int
	if request.Probe {
		front, mode := h.pty.Foreground(), h.pty.Mode()
		if front.Reading != platform.ReadingNo && (h.pty.InputPending() || h.pty.OutputPending()) {
			front.Reading = platform.ReadingNo // about to wake up
		}
		probe = &wire.Probe{
			IsShell: front.IsShell && !h.isProgram(), Command: shorten(front.Command), Reading: front.Reading,
			ModeKnown: mode.Known, Canonical: mode.Canonical, Echo: mode.Echo,
		}
	}
	if request.Ports {
		ports = h.pty.Ports()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.apply(request, &reply); err != nil {
		reply.Error = err.Error()
	}
	if reply.Started != nil && request.TimeoutMS > 0 {
		request.Command = reply.Started.Number
		h.mu.Unlock()
		h.awaitEvent(time.Duration(request.TimeoutMS)*time.Millisecond, func() bool {
			return h.record.Current == nil || h.record.Current.Number != request.Command
		})
		h.mu.Lock()
	}
	reply.Status, reply.Kept = h.status(), request.Keep
	if h.record.State == wire.Running {
		h.refineProbe(probe)
		reply.Status.Probe, reply.Status.Ports = probe, ports
	}
	reply.Status.Asked = h.findCommand(request.Command)
	if ended := reply.Status.Asked; ended != nil && reply.Started != nil {
		reply.View = new(h.view(ended.FirstLine))
	}
	return reply
}

func (h *holder) apply(request wire.Request, reply *wire.Reply) (err error) {
	switch request.Op {
	case wire.OpStatus:
		if request.Flush {
			h.checkpoint()
		}
		return nil
	case wire.OpWatch, wire.OpClose:
		return nil
	case wire.OpView:
		reply.View = new(h.view(request.From))
		return nil
	case wire.OpRaw:
		reply.Raw = h.raw.read(request.From, h.spec.Secret)
		return nil
	}
	if h.record.State != wire.Running {
		return errEnded
	}
	switch request.Op {
	case wire.OpTie:
	case wire.OpScreen:
		reply.Screen = h.screen()
	case wire.OpAsk:
		h.setAsk(string(request.Data))
	case wire.OpRun:
		reply.Busy, err = h.runCommand(string(request.Data), request.By)
		if current := h.record.Current; current != nil && reply.Busy == "" && err == nil {
			reply.Started = new(*current)
		}
	case wire.OpInput:
		if request.IfInputs != nil && *request.IfInputs != h.inputs {
			reply.Busy = wire.BusyTyped
			break
		}
		reply.Discarded, err = h.input(request.Data, request.By)
	case wire.OpResize:
		if h.viewers.owner != nil && !request.Force {
			reply.Busy = wire.BusyWindow
			break
		}
		h.viewers.owner = nil
		h.resize(request.Size)
	default:
		err = fmt.Errorf("this terminal was started by an older Porthole that cannot do %q; create a new terminal", request.Op)
	}
	return err
}
