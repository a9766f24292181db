package holder

import (
	"strconv"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/shell"
	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

const (
	maxCommandText = 1000
	maxPartial     = 4096
)

// place is a position in the transcript.
type place struct {
	line  int64
	bytes int
}

// shellState is what the shell's marks, described in package shell, have told so far.
type shellState struct {
	phase    wire.Phase
	method   shell.Method
	ready    bool      // the prompt is drawn
	changed  time.Time // of the last mark or input
	anchor   place     // where the command line starts
	column   int       // the same on the screen
	commands int64
	text     string // the command line that the shell has announced

	byRun       bool // the current command came whole from a run request
	runText     string
	outputEnded bool
	awaitsEcho  bool // the shell has no mark for a command's start: the echo of Enter stands in
	editing     bool // a line editor had the terminal at the last look
	repaired    bool // the hooks came back after this prompt was drawn, too late for bash to mark the next start
	poked       bool

	touched    bool   // somebody has typed since a run request last found the prompt empty
	halfLine   bool   // and not ended with Enter
	typedAhead bool   // during the current command
	followed   bool   // input was waiting when the last command ended
	typedBy    string // who typed last
	held       []heldInput
	heldBytes  int
	holdTimer  *time.Timer
}

func (h *holder) cursorPlace() (at place, after string) {
	before, after, scrolled := h.term.CursorLine()
	return place{h.term.Line(), scrolled + len(before)}, after
}

func (h *holder) onMark(mark string) {
	kind, rest, _ := strings.Cut(mark, ";")
	secret, value, _ := strings.Cut(rest, ";")
	if h.spec.Secret == "" || secret != h.spec.Secret {
		return
	}
	s := &h.shell
	s.changed = time.Now()
	if h.isCmd() {
		h.onCmdMark(kind, value)
		return
	}
	switch kind {
	case shell.MarkDirectory:
		if value != "" {
			h.record.Cwd = shell.NativeDir(value)
		}
		return
	case shell.MarkText:
		s.text = value
		return
	case shell.MarkOutputEnd:
		h.endOutput(true)
		return
	case shell.MarkStart:
		h.beginCommand()
	case shell.MarkDone, shell.MarkDoneLate:
		code, err := strconv.Atoi(value)
		if err != nil && value != "" {
			return // a prompt's definition, printed by `set`
		}
		var known *int
		if value != "" {
			known = &code
		}
		h.reachPrompt(known, kind == shell.MarkDone)
	case shell.MarkRefused:
		if current := h.record.Current; current != nil && !current.Begun {
			current.Refused = true
			h.endCommand(nil, false)
			s.phase, s.ready, s.touched, s.halfLine = wire.PhasePrompt, true, true, true
		}
	case shell.MarkReady:
		h.promptDrawn(shell.Method(value))
	}
	h.event()
	h.releaseHeld()
}

func (h *holder) promptDrawn(method shell.Method) {
	s := &h.shell
	if current := h.record.Current; current != nil {
		if current.Begun {
			h.poke()
			return
		}
		if s.byRun || h.term.Line() <= s.anchor.line {
			return // a redraw
		}
		h.endCommand(nil, false) // the line was dropped, as after a failed history expansion
	}
	s.phase, s.method, s.ready = wire.PhasePrompt, method, true
	s.anchor, _ = h.cursorPlace()
	_, s.column = h.term.Cursor()
}

// openCommand notes that the shell has been given a line.
func (h *holder) openCommand(text, by string) {
	s := &h.shell
	s.commands++
	s.phase, s.ready, s.outputEnded, s.typedAhead, s.poked = wire.PhaseCommand, false, false, false, false
	s.changed = time.Now()
	s.awaitsEcho = s.method == shell.MethodEval || s.method == shell.MethodPaste && s.repaired
	h.record.Current = &wire.Command{
		Number: s.commands, Text: shorten(text), By: by, Started: s.changed, TypedAhead: s.followed,
		// Stands if the shell never starts the command, as after a syntax error.
		FirstLine: h.term.Line() + int64(strings.Count(text, "\n")) + 1,
	}
}

func shorten(text string) string {
	if len(text) <= maxCommandText {
		return text
	}
	return strings.ToValidUTF8(text[:maxCommandText], "") + "…"
}

func (h *holder) beginCommand() {
	s := &h.shell
	if h.record.Current == nil {
		h.openCommand("", s.typedBy)
		s.typedAhead = true // for all we know
	}
	current := h.record.Current
	if current.Begun {
		return // bash marks each command of a pasted block
	}
	if !s.byRun {
		if s.text == "" {
			s.text = h.textSince(s.anchor)
		}
		current.Text = shorten(strings.TrimSpace(s.text))
	}
	current.Begun, current.FirstLine = true, h.term.Line()
	s.awaitsEcho, s.editing = false, h.term.Modes().BracketedPaste
}

// textSince returns the transcript from a place on, as far as it is in memory.
func (h *holder) textSince(from place) string {
	view := h.view(from.line)
	if view.Line != from.line || !view.Whole {
		return view.Text
	}
	return view.Text[min(from.bytes, len(view.Text)):]
}

// endOutput notes where the command's output ends. The cursor's line is its last, if it is not the prompt's yet.
func (h *holder) endOutput(beforePrompt bool) {
	current := h.record.Current
	if current == nil || h.shell.outputEnded {
		return
	}
	h.shell.outputEnded = true
	h.dropAnswers()
	h.term.Tidy()
	h.collect()
	if beforePrompt {
		h.passLeftovers()
	}
	current.EndLine = h.term.Line()
	if before, after, scrolled := h.term.CursorLine(); beforePrompt && current.EndLine >= current.FirstLine {
		text := strings.TrimRight(before+after, " ")
		current.EndBytes = scrolled + len(text)
		if scrolled == 0 && len(text) <= maxPartial {
			current.Partial = text
		}
	}
}

// passLeftovers has the prompt start on a row of its own, below all that the command printed. Line
// editors count on that, and would otherwise draw over the output.
func (h *holder) passLeftovers() {
	row, _ := h.term.Cursor()
	down := 0
	if before, after, _ := h.term.CursorLine(); before+after != "" {
		down = 1
	}
	for below, content := range h.term.Rows()[row+1:] {
		if content.Text != "" {
			down = below + 2
		}
	}
	if down > 0 && h.ownsScreen() {
		h.feed([]byte("\r" + strings.Repeat("\n", down)))
	}
}

// ownsScreen is false under ConPTY, which keeps a screen of its own that ours must follow.
func (h *holder) ownsScreen() bool { return h.pty.Mode().Known }

func (h *holder) reachPrompt(code *int, beforePrompt bool) {
	h.endCommand(code, beforePrompt)
	h.shell.phase, h.shell.ready, h.shell.repaired = wire.PhasePrompt, false, !beforePrompt
}

func (h *holder) endCommand(code *int, beforePrompt bool) {
	current, s := h.record.Current, &h.shell
	if current == nil {
		return
	}
	h.endOutput(beforePrompt)
	current.Ended = time.Now()
	if h.spec.HistoryBytes == 0 {
		h.removeScratch()
	}
	if h.ask != "" {
		h.setAsk("") // the question has gone with its command
	}
	// With nothing run and nothing said, the shell's status is still that of the command before.
	if current.Begun || current.EndLine > current.FirstLine {
		current.ExitCode = code
	}
	if s.byRun || current.Text != "" {
		h.remember(*current)
	}
	h.record.Current, s.followed = nil, s.typedAhead || len(s.held) > 0
	s.byRun, s.runText, s.text, s.awaitsEcho = false, "", "", false
}

// noticeUnmarkedPrompt catches a line editor that starts up with no mark before it: the command may
// have removed the shell's hooks along with its prompt.
func (h *holder) noticeUnmarkedPrompt() {
	current, s := h.record.Current, &h.shell
	if current == nil || !current.Begun || s.method != shell.MethodPaste {
		return
	}
	editing := h.term.Modes().BracketedPaste
	if editing && !s.editing && !strings.Contains(current.Text, "exec") && h.pty.Foreground().IsShell {
		h.poke()
	}
	s.editing = editing
}

// poke has bash put its hooks back and report the status.
func (h *holder) poke() {
	if h.shell.method == shell.MethodPaste && !h.shell.poked {
		h.shell.poked = true
		h.typist.add([]byte(shell.BashKey))
	}
}
