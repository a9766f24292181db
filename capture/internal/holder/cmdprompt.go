package holder

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/shell"
	"github.com/porthole-mcp/porthole/capture/internal/wire"
	"github.com/porthole-mcp/porthole/platform"
)

const (
	// promptSettle is longer than a frame of the older ConPTY, which sends a mark ahead of the text before it.
	promptSettle = 25 * time.Millisecond
	// echoingSettle is for a command that has echoed a prompt before: on a busy machine it may stall behind the next.
	echoingSettle = 250 * time.Millisecond
	// unmarkedSettle is the quiet that stands in for a prompt's marks after a command that may have removed them.
	unmarkedSettle = 400 * time.Millisecond
	maxTypedAhead  = 64 << 10
)

// cmdPrompt tells the prompts at which cmd.exe waits from those that it prints, marks and all, before
// each command of a batch file or a for loop: nothing follows the former.
type cmdPrompt struct {
	marked bool  // one has been printed and not yet judged
	echoed bool  // and another before it was not waited at
	start  int64 // the line of its first mark
	end    place
	height int64 // its lines but one

	typed      string // input that may still be waiting for a prompt
	lastChange time.Time
	timer      *time.Timer
	judging    bool // the timer runs
}

func (p *cmdPrompt) firstLine() int64 { return p.end.line - p.height }

func (h *holder) onCmdMark(kind, value string) {
	p := &h.cmd.prompt
	switch kind {
	case shell.MarkDirectory:
		h.noticeTypedAhead()
		p.echoed = p.marked
		if p.start = h.term.Line(); value != "" {
			h.record.Cwd = value
		}
	case shell.MarkReady:
		p.end, _ = h.cursorPlace()
		p.marked, p.height = true, max(p.end.line-p.start, 0)
	case shell.MarkDone:
		h.errorlevelReported(value)
		h.event()
	}
}

// takeFromCmd feeds the emulator. During an echo it goes line by line, lest a flood push the echo to disk.
func (h *holder) takeFromCmd(output []byte) {
	for len(output) > 0 {
		part := output
		if end := bytes.IndexByte(output, '\n'); end >= 0 && h.cmd.echoing {
			part = output[:end+1]
		}
		output = output[h.feedToMark(part):]
		h.followEcho()
	}
	p := &h.cmd.prompt
	p.lastChange = time.Now()
	if p.marked || h.mayBeUnmarked() {
		h.judgePromptAfter(promptSettle)
	}
}

func (h *holder) mayBeUnmarked() bool {
	return h.cmd.step == stepStatement && h.cmd.statement.MayHidePrompt && !h.cmd.echoing
}

func (h *holder) judgePromptAfter(delay time.Duration) {
	p := &h.cmd.prompt
	if p.judging = true; p.timer != nil {
		p.timer.Reset(delay)
		return
	}
	p.timer = time.AfterFunc(delay, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if p.judging = false; h.record.State == wire.Running {
			h.judgePrompt()
		}
	})
}

func (h *holder) judgePrompt() {
	p := &h.cmd.prompt
	settle := promptSettle
	if !p.marked {
		settle = unmarkedSettle
	} else if p.echoed {
		settle = echoingSettle
	}
	if left := settle - time.Since(p.lastChange); left > 0 || h.pty.OutputPending() {
		h.judgePromptAfter(max(left, promptSettle/5))
		return
	}
	at, _ := h.cursorPlace()
	before, _, _ := h.term.CursorLine()
	switch {
	case p.marked && (at == p.end && before != "" || strings.HasSuffix(before, h.record.Cwd+">")):
		h.atCmdPrompt(at)
	case p.marked && h.cmd.statement.Background:
		h.atCmdPrompt(p.end)
	case p.marked:
		h.noticeTypedAhead()
	case h.mayBeUnmarked() && h.pty.Foreground().IsShell:
		p.height = int64(strings.Count(h.cmd.statement.Text, "$_")) // a prompt's line break
		h.atCmdPrompt(at)
	case h.mayBeUnmarked():
		h.judgePromptAfter(unmarkedSettle)
	}
}

func (h *holder) atCmdPrompt(at place) {
	p, s := &h.cmd.prompt, &h.shell
	p.marked, p.end, p.typed = false, at, ""
	lastPrompt := s.anchor.line
	s.anchor = at
	if current := h.record.Current; current != nil {
		closeEcho(current, lastPrompt+1)
		h.nextStep()
	}
	if h.record.Current == nil {
		s.phase, s.method, s.ready = wire.PhasePrompt, shell.MethodType, true
		h.event()
		h.releaseHeld()
	}
}

// refineProbe adds what Windows cannot say. A prompt that the holder is about to use is no question.
// And cmd.exe has no command of its own that sleeps, so if it is alone and quiet, it reads.
func (h *holder) refineProbe(probe *wire.Probe) {
	switch c := &h.cmd; {
	case probe == nil || !h.isCmd() || probe.Reading == platform.ReadingNo:
	case c.step == stepReset || c.step == stepReport || c.prompt.judging && probe.IsShell:
		probe.Reading = platform.ReadingNo
	case probe.IsShell && !c.echoing && h.record.Current != nil:
		probe.Reading = platform.ReadingWatching
	}
}

// noticeTypedAhead finds a prompt at which cmd.exe did not have to wait, as input was there already.
// The command before it has ended, and the next one will overwrite its errorlevel.
func (h *holder) noticeTypedAhead() {
	p, s := &h.cmd.prompt, &h.shell
	if !p.marked || p.typed == "" {
		return
	}
	echoed := strings.TrimSpace(h.lineFrom(p.end))
	if echoed == "" {
		return
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\r", "\n", "\r", "\x1b[I", "", "\x1b[O", "").Replace(p.typed), "\r")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), echoed) })
	if at < 0 {
		if h.cmd.step == stepStatement && strings.ContainsAny(strings.Join(lines, ""), "\x1b\x7f\b\t") {
			h.cmd.step = stepLost // a line that was edited cannot be told from a batch file's
		}
		return
	}
	if h.record.Current != nil {
		h.endInCmd(nil)
	}
	p.marked, p.typed = false, strings.Join(lines[at+1:], "\r")
	s.phase, s.method, s.ready, s.anchor = wire.PhasePrompt, shell.MethodType, true, p.end
	if entered := at < len(lines)-1; entered {
		h.openTyped(lines[at], s.typedBy)
		h.record.Current.TypedAhead = true
		h.followEcho()
	}
	h.event()
	h.releaseHeld()
}
