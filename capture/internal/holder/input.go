package holder

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/shell"
	"github.com/porthole-mcp/porthole/capture/internal/wire"
	"github.com/porthole-mcp/porthole/platform"
)

// How long a client's input waits for a better moment. Typed too early, it would be eaten by an rc
// file, read in the wrong terminal mode, or echoed into the middle of a quick command's output.
const (
	holdForFirstPrompt = 15 * time.Second
	holdForPrompt      = 2 * time.Second
	holdForStart       = 500 * time.Millisecond
	holdForEnd         = 25 * time.Millisecond
	// interruptPatience is how long Ctrl-C waits for its turn before it overtakes.
	interruptPatience = 150 * time.Millisecond
)

type heldInput struct {
	data []byte
	by   string
}

func (h *holder) queued() int { return h.shell.heldBytes + h.typist.queued() }

func (h *holder) checkRoom(size int) error {
	if queued := h.queued(); queued+size > wire.MaxInput {
		return fmt.Errorf("nothing was sent: the program has not read the %d bytes sent before, and at most %d can wait. Ctrl-C discards them", queued, wire.MaxInput)
	}
	return nil
}

func isInterrupt(data []byte) bool { return len(data) == 1 && data[0] == interruptKey }

// input takes a client's input; the caller holds the lock.
func (h *holder) input(data []byte, by string) (discarded int, err error) {
	h.inputs++
	h.activity()
	if isInterrupt(data) {
		return h.interrupt(by), nil
	}
	if err := h.checkRoom(len(data)); err != nil {
		return 0, err
	}
	h.shell.held = append(h.shell.held, heldInput{data, by})
	h.shell.heldBytes += len(data)
	h.releaseHeld()
	return 0, nil
}

// awaitTurn gives earlier input a moment to be read, so that only stuck input is overtaken. It also lets
// the shell get past starting a program, during which it can miss the signal.
func (h *holder) awaitTurn() {
	for start := time.Now(); time.Since(start) < interruptPatience; time.Sleep(time.Millisecond) {
		h.mu.Lock()
		calm := max(time.Since(h.record.LastActivity), time.Since(start)) > holdForEnd
		free := calm && h.queued() == 0 && (h.record.Current == nil || h.holdLeft() <= 0)
		h.mu.Unlock()
		if free {
			return
		}
	}
}

func (h *holder) interrupt(by string) int {
	s := &h.shell
	discarded := s.heldBytes + h.typist.interrupt()
	s.held, s.heldBytes = nil, 0
	h.noteTyping([]byte{interruptKey}, by)
	return discarded
}

// keys takes a person's input, which never waits for the shell.
func (h *holder) keys(data []byte) error {
	if err := h.checkRoom(len(data)); err != nil && !isInterrupt(data) {
		return err
	}
	h.inputs++
	h.activity()
	if h.ask != "" && bytes.ContainsAny(data, "\r\n\x03") {
		h.setAsk("")
	}
	if isInterrupt(data) {
		h.interrupt(wire.ByPerson)
	} else {
		h.typeNow(data, wire.ByPerson)
	}
	return nil
}

func (h *holder) typeNow(data []byte, by string) {
	h.noteTyping(data, by)
	h.typist.add(data)
}

func (h *holder) noteTyping(data []byte, by string) {
	s := &h.shell
	if len(data) == 0 {
		return
	}
	s.touched, s.typedAhead, s.typedBy, s.changed = true, true, by, time.Now()
	last := data[len(data)-1]
	s.halfLine = last != '\r' && last != '\n' && last != interruptKey
	if h.isCmd() {
		h.typedInCmd(data, by)
		return
	}
	// A person's Enter may only pick from a menu, so their command waits for the shell's own mark.
	enter := bytes.IndexAny(data, "\r\n")
	if s.phase == wire.PhasePrompt && enter >= 0 && (by != wire.ByPerson || s.method == shell.MethodEval) {
		h.openCommand(string(data[:enter]), by)
		s.typedAhead = enter < len(data)-1
		h.event()
	}
}

// holdLeft is how much longer a client's input should wait.
func (h *holder) holdLeft() time.Duration {
	s, current := &h.shell, h.record.Current
	switch {
	case s.phase == wire.PhaseStarting:
		age := time.Since(h.record.Created)
		if age > holdForFirstPrompt || time.Since(h.record.LastActivity) > holdForStart/2 && h.isReading() {
			return 0 // an rc file asks a question, or has started another program
		}
		return holdForStart / 2
	case s.phase == wire.PhasePrompt && !s.ready:
		return holdForPrompt - time.Since(s.changed)
	case current != nil && !current.Begun:
		return holdForStart - time.Since(current.Started)
	case current != nil:
		return holdForEnd - time.Since(current.Started)
	}
	return 0
}

func (h *holder) isReading() bool {
	reading := h.pty.Foreground().Reading
	return reading == platform.ReadingBlocked || reading == platform.ReadingWatching && h.raw.total > 0 && !h.pty.Mode().Canonical && h.cursorHasText()
}

func (h *holder) cursorHasText() bool {
	before, _, _ := h.term.CursorLine()
	return before != "" || h.term.Modes().AltScreen
}

func (h *holder) releaseHeld() {
	s := &h.shell
	for len(s.held) > 0 {
		if left := h.holdLeft(); left > 0 {
			h.releaseAfter(left)
			return
		}
		next := s.held[0]
		s.held, s.heldBytes = slices.Delete(s.held, 0, 1), s.heldBytes-len(next.data)
		h.typeNow(next.data, next.by)
	}
}

func (h *holder) releaseAfter(delay time.Duration) {
	if h.shell.holdTimer != nil {
		h.shell.holdTimer.Reset(delay)
		return
	}
	h.shell.holdTimer = time.AfterFunc(delay, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.releaseHeld()
	})
}
