package holder

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/porthole-mcp/porthole/capture/internal/shell"
	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

// settleTime is how long after the last key or mark a prompt can be believed.
const settleTime = 50 * time.Millisecond

// unsettled reports a prompt that is still being drawn, or at which earlier input may yet arrive.
func (h *holder) unsettled() bool {
	s := &h.shell
	if s.phase != wire.PhasePrompt {
		return false
	}
	return len(s.held) > 0 || s.touched && (h.holdLeft() > 0 || time.Since(s.changed) < settleTime || h.typist.queued() > 0 || h.pty.InputPending() || h.echoesTypedAhead())
}

// echoesTypedAhead reports that bash has read a whole line that was typed ahead, and has yet to start it.
func (h *holder) echoesTypedAhead() bool {
	s := &h.shell
	if s.method != shell.MethodPaste || !s.followed || s.halfLine || time.Since(s.changed) > holdForPrompt {
		return false
	}
	at, _ := h.cursorPlace()
	return at != s.anchor
}

func (h *holder) busy() wire.Busy {
	s := &h.shell
	switch {
	case s.phase == wire.PhaseStarting:
		return wire.BusySettling
	case s.phase != wire.PhasePrompt:
		return wire.BusyRunning
	case h.holdLeft() > 0 || h.unsettled():
		return wire.BusySettling
	case s.method != shell.MethodEval && h.pty.Mode().Canonical && time.Since(s.changed) < holdForPrompt:
		return wire.BusySettling // the line editor has yet to take the terminal
	case s.touched && s.halfLine && !s.method.ChecksLine():
		// Two spaces after the cursor lead to a right-hand prompt, not to typed text.
		if at, after := h.cursorPlace(); at != s.anchor || after != "" && !strings.HasPrefix(after, "  ") {
			return wire.BusyTyped
		}
	}
	return ""
}

// runCommand gives an idle prompt to one client; the caller holds the lock.
func (h *holder) runCommand(command, by string) (wire.Busy, error) {
	if busy := h.busy(); busy != "" {
		return busy, nil
	}
	if h.isCmd() {
		return "", h.runInCmd(command, by)
	}
	s := &h.shell
	keys, needsFile := shell.Submit(s.method, command)
	if needsFile {
		if err := os.WriteFile(filepath.Join(h.spec.Dir, shell.CommandFile), []byte(command), 0o600); err != nil {
			return "", fmt.Errorf("nothing was sent: %w; make room there, or type the command with terminal_send_input", err)
		}
	}
	s.followed = false
	h.openCommand(command, by)
	s.byRun, s.touched, s.halfLine = true, false, false
	if s.method == shell.MethodEval {
		s.runText = command
	}
	h.inputs++
	h.activity()
	h.typist.add([]byte(keys))
	h.event()
	return "", nil
}

// echoEnded stands in for the mark of a command's start. If what was typed only made the shell read
// the command's file, the screen gets the command itself in its place.
func (h *holder) echoEnded() {
	s := &h.shell
	s.awaitsEcho = false
	if s.runText != "" {
		var redraw strings.Builder
		if up := (s.column + len(shell.EvalLine) - 1) / h.record.Size.Cols; up > 0 {
			fmt.Fprintf(&redraw, "\x1b[%dA", up)
		}
		fmt.Fprintf(&redraw, "\x1b[%dG\x1b[J%s\r", s.column+1, strings.ReplaceAll(printable(s.runText, "\n\t"), "\n", "\r\n"))
		h.feed([]byte(redraw.String()))
	}
	h.feed([]byte("\n"))
	if current := h.record.Current; current != nil {
		afterEcho := current.FirstLine // the echo of a paste may have several lines
		h.beginCommand()
		current.FirstLine = max(current.FirstLine, afterEcho)
	}
	h.event()
	h.releaseHeld()
}

// printable replaces the control characters other than those kept.
func printable(text, kept string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune(kept, r) {
			return ' '
		}
		return r
	}, text)
}
