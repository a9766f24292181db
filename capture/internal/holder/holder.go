// Package holder is the process that owns one terminal: its program, emulator, history and viewers.
//
// A running holder cannot be upgraded, so it reports facts and leaves judgement to its clients.
package holder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/history"
	"github.com/porthole-mcp/porthole/capture/internal/vt"
	"github.com/porthole-mcp/porthole/capture/internal/wire"
	"github.com/porthole-mcp/porthole/platform"
)

// Flag is the argument that makes a program a holder.
const Flag = platform.BackgroundFlag + "holder"

const (
	killGrace = 2 * time.Second
	// farewell is how long an ended holder waits for its last replies and viewers.
	farewell = time.Second
	// linger keeps an ended terminal readable when its output is not on disk.
	linger = 10 * time.Minute
)

type holder struct {
	spec     wire.Spec
	lock     io.Closer
	listener net.Listener
	pty      *platform.PTY
	typist   *typist

	killing sync.Once
	killed  chan struct{} // the process tree is gone
	ended   chan struct{} // the last record is written

	mu       sync.Mutex // guards all below
	record   wire.Record
	endAs    wire.State // set once somebody has asked for the end
	term     *vt.Terminal
	history  *history.Writer
	raw      ring
	inputs   int64
	events   int64
	onEvent  broadcast
	onOutput broadcast
	serving  int // requests and viewers that an exit would cut off
	ask      string
	shell    shellState
	cmd      cmdState
	answers  answerState
	viewers  viewerSet
	store    storeState
}

// RunIfAsked turns the process into a holder if it was started as one, and then never returns.
func RunIfAsked() {
	if len(os.Args) < 2 || os.Args[1] != Flag {
		return
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "porthole:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func run() error {
	channel, err := platform.Creator()
	if err != nil {
		return err
	}
	creator := wire.NewConn(channel)
	h := &holder{killed: make(chan struct{}), ended: make(chan struct{})}
	if err := creator.Receive(wire.TypeRequest, &h.spec); err != nil {
		return err
	}
	if err := h.start(); err != nil {
		_ = creator.Send(wire.TypeReply, wire.Reply{Error: err.Error()})
		return err
	}
	if err := creator.Send(wire.TypeReply, wire.Reply{}); err != nil && !h.keepsName() {
		h.pty.Kill("SIGKILL", killGrace)
		h.lock.Close()
		return errors.Join(err, os.RemoveAll(h.spec.Dir))
	}
	creator.Close()
	h.live()
	return nil
}

func (h *holder) start() (err error) {
	command := h.spec.Command
	h.spec.Command.Env = nil
	if h.lock, err = platform.Lock(context.Background(), filepath.Join(h.spec.Dir, wire.LockFile)); err != nil {
		return storageError(err)
	}
	if h.listener, err = platform.Listen(h.spec.Dir); err != nil {
		return storageError(err)
	}
	if h.pty, err = platform.StartPTY(command); err != nil {
		return err
	}
	h.record = h.spec.Record
	h.record.Version, h.record.State = wire.Version, wire.Running
	h.record.PID, h.record.HolderPID = h.pty.PID(), os.Getpid()
	h.record.StartDir, h.record.Cwd = command.Dir, command.Dir
	h.record.Created = time.Now()
	h.record.LastActivity = h.record.Created
	h.record.Size = wire.Size{Cols: command.Cols, Rows: command.Rows}
	if err := h.writeRecord(); err != nil {
		h.pty.Kill("SIGKILL", killGrace)
		return storageError(err)
	}
	h.term = vt.New(command.Cols, command.Rows)
	h.history = history.NewWriter(h.spec.Dir, h.spec.HistoryBytes, h.spec.MemoryLines)
	h.typist = newTypist(h.pty)
	if h.record.Dialect != "" {
		h.shell.phase = wire.PhaseStarting
	}
	return nil
}

func storageError(err error) error {
	return fmt.Errorf("cannot store a new terminal: %w; %s", err, platform.StorageAdvice(err))
}

// live runs from the program's start until nobody needs the holder any more.
func (h *holder) live() {
	drained := make(chan struct{})
	go func() {
		h.readOutput()
		close(drained)
	}()
	go h.accept()
	go h.closeOnSignal()
	h.expireWhenIdle()

	exit := h.pty.Wait()
	h.mu.Lock()
	asked := h.endAs != ""
	h.mu.Unlock()
	if asked {
		<-h.killed
	}
	h.pty.Drain()
	<-drained
	_ = h.pty.Close()

	if onDisk := h.finish(exit); !onDisk {
		h.awaitEvent(linger, func() bool { return h.record.State != wire.Exited })
	}
	platform.Unlisten(h.listener, h.spec.Dir)
	h.awaitEvent(farewell, func() bool { return h.serving == 0 })
}

// finish records the end, and reports whether all the output is on disk.
func (h *holder) finish(exit platform.Exit) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.record.State = wire.Exited
	if h.endAs != "" {
		h.record.State = h.endAs
	}
	h.record.ExitCode, h.record.Signal = &exit.Code, exit.Signal
	h.record.LastActivity = time.Now()
	h.endCommand(&exit.Code, true)
	h.shell.phase = wire.PhaseUnknown
	h.event()
	h.checkpoint()
	h.history.Close()
	h.removeScratch()
	h.viewers.wakeAll()
	close(h.ended)
	return h.spec.HistoryBytes > 0 && h.store.err == nil
}

// end kills the process tree and returns when the terminal's end is on record.
func (h *holder) end(as wire.State, signal string) {
	h.killing.Do(func() {
		h.mu.Lock()
		h.endAs = as
		h.mu.Unlock()
		h.pty.Kill(signal, killGrace)
		close(h.killed)
	})
	<-h.ended
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.record.State == wire.Exited { // it had ended by itself
		h.record.State = as
		_ = h.writeRecord()
		h.event()
	}
}

func (h *holder) closeOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	<-signals
	h.end(wire.Closed, "SIGTERM")
}

// expireWhenIdle ends the terminal once it has been unused for its timeout.
func (h *holder) expireWhenIdle() {
	timeout := time.Duration(h.spec.Record.TimeoutMS) * time.Millisecond
	h.mu.Lock()
	left := timeout - time.Since(h.record.LastActivity)
	running := h.record.State == wire.Running
	inUse := len(h.viewers.all) > 0 || h.record.Current != nil
	h.mu.Unlock()
	switch {
	case timeout <= 0 || !running:
	case left > 0:
		time.AfterFunc(left, h.expireWhenIdle)
	case inUse || h.hasWork():
		time.AfterFunc(max(timeout, time.Second), h.expireWhenIdle)
	default:
		go h.end(wire.Expired, "SIGTERM")
	}
}

// hasWork finds what no mark tells: a program in place of a shell, a command in an unknown shell,
// a server in the background.
func (h *holder) hasWork() bool {
	return h.isProgram() || !h.pty.Foreground().IsShell || len(h.pty.Ports()) > 0
}

// isProgram reports whether the terminal runs a program in place of a shell.
func (h *holder) isProgram() bool { return h.spec.Record.Dialect == "" && len(h.spec.Command.Args) > 0 }
