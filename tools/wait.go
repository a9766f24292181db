package tools

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture"
)

const (
	defaultTimeout = 30 * time.Second
	// A program can start to read or to listen without a word, and no event tells of it.
	longestLook = 400 * time.Millisecond
	// menuPatience keeps a server that merely hides its cursor from counting as a question.
	menuPatience = 3 * time.Second
)

// WaitRequest says what to wait for; with no condition, the command's end.
type WaitRequest struct {
	SessionID   string `json:"session_id"`
	TimeoutMS   int    `json:"timeout_ms,omitempty" desc:"Default 30000" max:"86400000"`
	WaitFor     string `json:"wait_for,omitempty" desc:"Regex for a line of output"`
	WaitForPort int    `json:"wait_for_port,omitempty" max:"65535"`
	QuietMS     int    `json:"quiet_ms,omitempty" desc:"Return after this long without output" max:"86400000"`
	Since       *int64 `json:"since,omitempty" desc:"Line to start from"`
	MaxChars    int    `json:"max_chars,omitempty"`
}

func waitTool() Tool {
	return defineMethod(Tool{
		Name:        "terminal_wait",
		Description: "Wait for the running command's end, or for a pattern, a listening port or quiet. Returns the output that you have not had yet.",
		ReadOnly:    true,
	}, (*Service).Wait)
}

// Wait follows the command that is running, and returns the output that this client has not had.
func (s *Service) Wait(ctx context.Context, request WaitRequest) (Outcome, error) {
	t, err := s.find(request.SessionID, request)
	if err != nil {
		return Outcome{}, err
	}
	w, err := s.newWaiter(t, request)
	if err != nil {
		return Outcome{}, err
	}
	status, err := t.Status(ctx)
	if err != nil {
		return Outcome{}, err
	}
	w.joined, w.from = true, w.place.line
	if w.fixedFrom = request.Since != nil; w.fixedFrom {
		w.from = *request.Since
	}
	if status.Current == nil && status.Last != nil && status.Last.Number > w.place.reported && !status.Unsettled {
		w.command, w.endedBefore = status.Last, true
	}
	return w.wait(ctx, status)
}

// waiter is one call's wait on one terminal.
type waiter struct {
	s       *Service
	t       *capture.Terminal
	place   place
	started time.Time
	timeout time.Duration
	budget  int

	pattern *patternWatch
	port    *portWatch
	quiet   time.Duration

	command     *capture.Command // as last seen; nil if there is none to follow
	joined      bool             // the command is not this call's own
	endedBefore bool             // and was over before the call
	from        int64            // the first line to return
	fixedFrom   bool

	prompt       string // the REPL's prompt at which the command was typed
	promptOutput int64
	continued    []string // its later lines, whose echo comes after a prompt of their own

	output       *capture.Transcript // set if it came with the command's end
	outputStatus capture.Status
}

func (s *Service) newWaiter(t *capture.Terminal, request WaitRequest) (*waiter, error) {
	w := &waiter{
		s: s, t: t, place: s.placeIn(t), started: time.Now(),
		timeout: cmp.Or(time.Duration(request.TimeoutMS)*time.Millisecond, defaultTimeout),
		budget:  outputBudget(request.MaxChars, defaultChars),
		quiet:   time.Duration(request.QuietMS) * time.Millisecond,
	}
	if request.WaitForPort > 0 {
		w.port = &portWatch{port: request.WaitForPort}
	}
	if request.WaitFor != "" {
		pattern, err := compilePattern("wait_for", request.WaitFor)
		if err != nil {
			return nil, err
		}
		w.pattern = &patternWatch{pattern: pattern}
	}
	return w, nil
}

func (w *waiter) expectsSignal() bool { return w.pattern != nil || w.port != nil }

// start is the first line of the output to return.
func (w *waiter) start() int64 {
	if w.fixedFrom || w.command == nil {
		return w.from
	}
	return max(w.from, w.command.FirstLine)
}

func (w *waiter) wait(ctx context.Context, status capture.Status) (Outcome, error) {
	deadline := time.Now().Add(w.timeout)
	for {
		verdict, err := w.judge(ctx, &status)
		left := time.Until(deadline)
		if err == nil && verdict.state == "" && left <= 0 {
			verdict = w.timedOut(status)
		}
		if err != nil {
			return Outcome{}, err
		}
		if verdict.state != "" {
			return w.report(ctx, verdict)
		}
		pause, onOutput := w.nextLook(status)
		if status, err = w.t.Watch(ctx, status, onOutput, min(pause, left)); err != nil {
			return Outcome{}, err
		}
	}
}

// nextLook says when to look again if no event comes first, and whether output is such an event.
func (w *waiter) nextLook(status capture.Status) (pause time.Duration, onOutput bool) {
	quiet := time.Duration(status.QuietMS) * time.Millisecond
	if quiet < capture.QuietIfBlocked {
		// In a flood of output, a look at each write would slow the program down.
		if w.pattern != nil || status.Unsettled {
			return settlePause, false
		}
		return capture.QuietIfBlocked - quiet + time.Millisecond, false
	}
	pause = min(quiet, longestLook)
	if w.port != nil {
		pause = min(pause, portInterval)
	}
	if w.quiet > 0 {
		pause = min(pause, max(w.quiet-min(quiet, time.Since(w.started)), time.Millisecond))
	}
	return pause, true
}

func (w *waiter) transcript(ctx context.Context, from int64) (*capture.Transcript, capture.Status, error) {
	if w.output != nil && from >= w.outputStatus.Asked.FirstLine {
		return w.output, w.outputStatus, nil
	}
	return w.t.Transcript(ctx, from)
}

// report reads the output that goes with the verdict, and moves the client's place past it.
func (w *waiter) report(ctx context.Context, v verdict) (Outcome, error) {
	lines := span{from: w.start(), command: w.command}
	transcript, status, err := w.transcript(ctx, lines.from)
	if err != nil {
		return Outcome{}, err
	}
	out := Outcome{
		State: v.state, Secret: v.asked.kind == capture.WaitSecret, Cwd: status.Cwd, Cursor: status.Line,
		Detail: sentences(v.detail, status.Warning), DurationMS: time.Since(w.started).Milliseconds(),
	}
	if w.command != nil && w.prompt == "" {
		out.DurationMS = duration(*w.command).Milliseconds()
	}
	lines.to = transcript.End()
	switch {
	case v.state == StateBusy:
		return out, nil
	case v.state == StateClosed:
		out.ExitCode = status.ExitCode
	case v.atREPL:
		lines.from, lines.to = w.afterEcho(transcript, lines.from), status.Line
		if part, found := strings.CutSuffix(status.BeforeCursor, w.prompt); found && w.prompt != "" {
			lines.part, lines.partBytes = part, len(part)
		}
	case v.state == StateFinished && w.command != nil:
		out.ExitCode = w.command.ExitCode
		lines.to, lines.part, lines.partBytes = w.command.EndLine, w.command.Partial, w.command.EndBytes
	case status.Phase == capture.PhasePrompt && v.state != StateMatched:
		lines.to = status.Line
	}
	if v.state == StateFinished {
		out.Cursor = max(min(lines.from, status.Line), lines.to)
		if w.command != nil && !v.atREPL && w.command.Number <= w.place.reported && !w.fixedFrom {
			lines.partBytes, lines.part = 0, "" // returned before
		}
	}
	cut, err := lines.cut(transcript, w.budget, int64(max(defaultLines, w.budget*defaultLines/defaultChars)))
	out.Output, out.OmittedLines = cut.text, cut.omitted
	if status.FullScreen && v.state != StateFinished && v.state != StateClosed {
		out.Output = strings.TrimPrefix(out.Output+"\n"+screenText(ctx, w.t, max(w.budget-cost(out.Output), minOutput)), "\n")
	}
	w.s.notePlace(w.t, func(p *place) {
		p.line, p.asked = out.Cursor, v.asked
		if p.line > p.typed.line {
			p.typed = typed{}
		}
		if v.state == StateFinished && w.command != nil && !v.atREPL {
			p.reported = w.command.Number
		}
	})
	return out, err
}

// afterEcho passes over the echo of a command's later lines at a REPL.
func (w *waiter) afterEcho(transcript *capture.Transcript, from int64) int64 {
	next := from
	_ = transcript.Scan(from, from+int64(len(w.continued)), func(number int64, line []byte) bool {
		prompt, echoed := strings.CutSuffix(string(line), strings.TrimSpace(w.continued[number-from]))
		if prompt = strings.TrimSpace(prompt); echoed && (strings.HasSuffix(prompt, "...") || strings.HasSuffix(prompt, ">")) {
			next = number + 1
		}
		return next > number
	})
	return next
}
