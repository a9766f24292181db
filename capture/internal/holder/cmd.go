package holder

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/shell"
	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

// cmdStep is what the holder has last typed for a run request.
type cmdStep int

const (
	stepNone cmdStep = iota
	stepReset
	stepStatement
	stepReport
	stepLost // somebody else's line may have run since the statement
)

// cmdState takes cmd.exe through a run request, a step at each prompt: reset an errorlevel that is
// left over, since commands such as echo keep it; type each statement; have the errorlevel reported.
type cmdState struct {
	prompt cmdPrompt

	step      cmdStep
	statement shell.CmdStatement
	remaining []shell.CmdStatement

	errorlevel int
	unknown    bool // the errorlevel, since a line that was not a run request's

	echo     []byte // what is yet to be echoed of the line that was entered
	echoing  bool
	echoLine int64 // the next line to look at
}

func (h *holder) isCmd() bool { return h.record.Dialect == shell.Cmd }

// runInCmd starts a run request at an idle prompt.
func (h *holder) runInCmd(command, by string) error {
	statements, err := shell.SplitCmd(command)
	if err != nil {
		return err
	}
	c, s := &h.cmd, &h.shell
	c.remaining = statements
	if (c.unknown || c.errorlevel != 0) && !strings.Contains(strings.ToLower(command), "errorlevel") {
		if err := h.typeHook(stepReset); err != nil {
			return fmt.Errorf("nothing was sent: %w; make room there, or type the command with terminal_send_input", err)
		}
		c.errorlevel, c.unknown = 0, false
	}
	h.openCommand(command, by)
	s.byRun, s.touched, s.halfLine = true, false, false
	if c.step == stepNone {
		h.nextStep()
	}
	h.inputs++
	h.activity()
	h.event()
	return nil
}

// nextStep goes on with the current command at a prompt.
func (h *holder) nextStep() {
	c := &h.cmd
	switch {
	case !h.shell.byRun || c.step == stepLost || c.step == stepReport: // the last: the hook said nothing
		h.endInCmd(nil)
	case len(c.remaining) > 0:
		c.step, c.statement, c.remaining = stepStatement, c.remaining[0], c.remaining[1:]
		h.awaitEcho(c.statement.Text)
		h.typist.add([]byte(strings.ReplaceAll(c.statement.Text, "\n", "\r") + "\r"))
	case h.typeHook(stepReport) != nil:
		h.endInCmd(nil)
	}
}

func (h *holder) typeHook(step cmdStep) error {
	_, column := h.term.Cursor()
	before, _, _ := h.term.CursorLine()
	cols := h.record.Size.Cols
	wrapped := max(len([]rune(before))-1, 0)/cols + (column+len(shell.CmdHookLine))/cols
	hook := shell.CmdHook{Report: step == stepReport, Rows: int(h.cmd.prompt.height) + wrapped + 1}
	if err := shell.WriteCmdHook(h.spec.Dir, h.spec.Secret, hook); err != nil {
		return err
	}
	h.cmd.step = step
	h.typist.add([]byte(shell.CmdHookLine + "\r"))
	return nil
}

func (h *holder) errorlevelReported(value string) {
	c := &h.cmd
	code, err := strconv.Atoi(value)
	if c.step != stepReport || err != nil {
		return
	}
	// A command that looks at the errorlevel gets no reset, so the same failure again may be the old one.
	if stale := code != 0 && (c.unknown || code == c.errorlevel); stale {
		h.endInCmd(nil)
	} else {
		h.endInCmd(&code)
	}
	c.errorlevel, c.unknown = code, false
}

// endOutputInCmd leaves out the line feed that cmd.exe prints before its prompt.
func (h *holder) endOutputInCmd() {
	current, s := h.record.Current, &h.shell
	s.outputEnded = true
	last := h.cmd.prompt.firstLine() - 1
	current.Begun = true // if its echo was never whole, better some of that in the output than no output
	current.EndLine = max(last, current.FirstLine)
	if last >= current.FirstLine {
		text := strings.TrimRight(h.lineFrom(place{line: last}), " ")
		if current.EndBytes = len(text); len(text) <= maxPartial {
			current.Partial = text
		}
	}
}

func (h *holder) endInCmd(code *int) {
	c := &h.cmd
	h.endOutputInCmd()
	h.reachPrompt(code, true)
	c.step, c.statement, c.remaining, c.echoing, c.unknown = stepNone, shell.CmdStatement{}, nil, false, true
}

// awaitEcho notes a line that has been entered. Its output starts below its echo, whose end a line
// feed does not show: a console may also send one where it wraps.
func (h *holder) awaitEcho(text string) {
	c := &h.cmd
	c.echoing, c.echo = true, []byte(visibleASCII(text))
	c.echoLine = h.shell.anchor.line
	if current := h.record.Current; current.Begun {
		from := c.prompt.firstLine()
		if from > current.FirstLine && strings.TrimSpace(h.lineFrom(place{line: from - 1})) == "" {
			from--
		}
		current.Echoes = append(current.Echoes, wire.LineRange{From: from, To: math.MaxInt64})
	}
}

// closeEcho ends the range that awaitEcho left open, in a copy: a reply may be reading the old one.
func closeEcho(command *wire.Command, to int64) {
	if last := len(command.Echoes) - 1; last >= 0 && command.Echoes[last].To == math.MaxInt64 {
		command.Echoes = slices.Clone(command.Echoes)
		command.Echoes[last].To = to
	}
}

// visibleASCII keeps the characters that every console echoes as they were typed.
func visibleASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' {
			return -1
		}
		return r
	}, text)
}

// followEcho looks at the lines that have been finished since the last time.
func (h *holder) followEcho() {
	c := &h.cmd
	for c.echoing && c.echoLine < h.term.Line() {
		from := place{line: c.echoLine}
		if from.line == h.shell.anchor.line {
			from = h.shell.anchor
		}
		text := h.lineFrom(from)
		for _, char := range []byte(text) { // passes over "More?"
			if len(c.echo) > 0 && char == c.echo[0] {
				c.echo = c.echo[1:]
			}
		}
		// A line whose start has left the screen is one that the console has wrapped well.
		if c.echoLine++; len(c.echo) == 0 || !h.history.View(from.line, nil).Whole {
			h.echoEndedInCmd(text)
		}
	}
}

func (h *holder) echoEndedInCmd(lastLine string) {
	c, current := &h.cmd, h.record.Current
	c.echoing = false
	if current.Begun {
		closeEcho(current, c.echoLine)
		return
	}
	if !h.shell.byRun && current.By == wire.ByPerson {
		current.Text = shorten(strings.TrimSpace(lastLine))
	}
	current.Begun, current.FirstLine = true, c.echoLine
	h.event()
	h.releaseHeld()
}

// lineFrom returns the transcript from a place to the end of its line.
func (h *holder) lineFrom(from place) string {
	line, _, _ := strings.Cut(h.textSince(from), "\n")
	return line
}

// typedInCmd is told of all input but the holder's own.
func (h *holder) typedInCmd(data []byte, by string) {
	c, s := &h.cmd, &h.shell
	if isInterrupt(data) {
		c.remaining, c.echo, c.prompt.typed = nil, nil, ""
		return
	}
	text := string(data)
	if enter := strings.IndexAny(text, "\r\n"); enter >= 0 && s.phase == wire.PhasePrompt && s.ready {
		h.openTyped(text[:enter], by)
		text = text[enter+1:]
	}
	if !s.ready && len(c.prompt.typed) < maxTypedAhead {
		c.prompt.typed += text
	}
	c.prompt.lastChange = time.Now()
}

// openTyped starts a command that no run request sent, and whose exit code stays unknown.
func (h *holder) openTyped(text, by string) {
	h.openCommand(text, by)
	if by == wire.ByPerson || visibleASCII(text) != strings.ReplaceAll(text, " ", "") {
		text = "" // it may have editing keys in it
	}
	h.awaitEcho(text)
	h.event()
}
