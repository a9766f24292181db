package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/args"
	"github.com/porthole-mcp/porthole/platform"
)

const (
	settlePause = 20 * time.Millisecond
	// promptPatience is the least that a run waits for a shell to come to its prompt, whatever its timeout.
	promptPatience = 5 * time.Second
	// interruptGrace is how long a command that has just been given input may take to end.
	interruptGrace = time.Second
)

// RunRequest is a command for a terminal's shell.
type RunRequest struct {
	SessionID   string `json:"session_id" desc:"Id or name"`
	Command     string `json:"command" desc:"May have several lines"`
	TimeoutMS   int    `json:"timeout_ms,omitempty" desc:"Default 30000; the command goes on" max:"86400000"`
	WaitFor     string `json:"wait_for,omitempty" desc:"Return when a line of output matches this regex"`
	WaitForPort int    `json:"wait_for_port,omitempty" desc:"Return when this TCP port listens" max:"65535"`
	MaxChars    int    `json:"max_chars,omitempty" desc:"Default 8000"`
}

func runTool() Tool {
	return defineMethod(Tool{
		Name: "terminal_run",
		Description: "Run a command and return its output and exit code the moment it ends. Returns early if it asks for input. " +
			"For a server pass wait_for or wait_for_port. Also works at a REPL or ssh prompt.",
		Destructive: true, OpenWorld: true,
	}, (*Service).Run)
}

// Run types a command at the terminal's prompt and waits for its end, or for whatever comes first
// of a question, the request's conditions and its timeout. Cancelling leaves the command running.
func (s *Service) Run(ctx context.Context, request RunRequest) (Outcome, error) {
	t, err := s.find(request.SessionID, request)
	if err != nil {
		return Outcome{}, err
	}
	command := strings.TrimRight(strings.ReplaceAll(typedKeys(request.Command, false), "\r", "\n"), "\n")
	if strings.TrimSpace(command) == "" || hasControl(command) {
		return Outcome{}, &args.Error{Field: "command", Got: request.Command,
			Accepts: "text that is not blank and has no control characters (terminal_send_keys presses keys)"}
	}
	w, err := s.newWaiter(t, WaitRequest{
		TimeoutMS: request.TimeoutMS, WaitFor: request.WaitFor, WaitForPort: request.WaitForPort, MaxChars: request.MaxChars,
	})
	if err != nil {
		return Outcome{}, err
	}
	w.port.ignoreIfTaken(ctx)
	status, refused, err := w.submit(ctx, command)
	if ended, ok := errors.AsType[*capture.EndedError](err); ok {
		out := Outcome{State: StateClosed, ExitCode: ended.Record.ExitCode, Cwd: ended.Record.Cwd, Detail: err.Error()}
		if ended.Record.State != capture.Lost { // which the command itself may have caused
			out.Detail = "Nothing was sent. " + out.Detail
		}
		return out, nil
	}
	if err != nil {
		return Outcome{}, err
	}
	if refused != "" {
		return busy(status, refused), nil
	}
	w.place.asked, w.place.typed = asking{}, typed{}
	return w.wait(ctx, status)
}

func busy(status capture.Status, why string) Outcome {
	return Outcome{State: StateBusy, Cwd: status.Cwd, Cursor: status.Line, Detail: "Nothing was sent: " + why}
}

const whyTyped = "somebody has typed at the prompt and not pressed Enter. Try again later, or use another terminal."

// submit hands the command to the shell or to a REPL, or says why it did not.
func (w *waiter) submit(ctx context.Context, command string) (status capture.Status, refused string, err error) {
	limit := w.started.Add(max(w.timeout, promptPatience))
	quick := min(settlePause, w.timeout) // a command that ends by then takes one exchange in all
	if w.expectsSignal() {
		quick = 0
	}
	for {
		output, reply, err := w.t.Run(ctx, command, w.s.client, quick)
		status = reply.Status
		switch {
		case err != nil:
			return status, "", err
		case reply.Busy == "":
			w.command, w.output, w.outputStatus = reply.Started, output, status
			return status, "", nil
		case reply.Busy == capture.BusyTyped:
			return status, whyTyped, nil
		}
		if status.Phase != capture.PhasePrompt {
			if status, err = w.t.Probe(ctx, false); err != nil {
				return status, "", err
			}
			if atOwnPrompt(status) {
				return w.submitToREPL(ctx, status, command)
			}
			if !w.mayBecomeFree(status) {
				return status, whyRunning(status), nil
			}
		}
		if time.Now().After(limit) {
			return status, "the shell has not shown a prompt. See terminal_screen.", nil
		}
		if _, err := w.t.Watch(ctx, status, false, settlePause); err != nil {
			return status, "", err
		}
	}
}

// atOwnPrompt reports a program that shows a prompt for commands, with no mark to prove it.
func atOwnPrompt(status capture.Status) bool {
	waiting := capture.Waiting(status)
	return waiting == capture.WaitCommand ||
		waiting == capture.WaitAnswer && status.Phase == capture.PhaseUnknown && status.Probe.IsShell && status.Inputs == 0
}

// mayBecomeFree reports whether a prompt may be a moment away.
func (w *waiter) mayBecomeFree(status capture.Status) bool {
	waited := time.Since(w.started)
	switch {
	case status.Probe == nil || status.Phase == capture.PhasePrompt:
		return true
	case capture.Waiting(status) != capture.WaitNothing:
		return status.Phase == capture.PhaseStarting && waited < promptPatience
	case status.Phase == capture.PhaseStarting || status.Phase == capture.PhaseUnknown && status.Inputs == 0:
		return true
	case status.Probe.Reading != platform.ReadingNo:
		return status.QuietMS < capture.QuietAtMost.Milliseconds() && waited < 2*capture.QuietAtMost
	}
	return status.TypedInto && waited < interruptGrace
}

func whyRunning(status capture.Status) string {
	what := "a program"
	if command, _ := runningCommand(status); command != "" {
		what = fmt.Sprintf("%q", abbreviate(command, listedCommand))
	}
	if capture.Waiting(status) != capture.WaitNothing {
		return what + " waits for input. Answer with terminal_send_input or terminal_send_keys, or stop it with ctrl+c."
	}
	return what + " is running. Use terminal_wait, stop it with terminal_send_keys ctrl+c, or use another terminal."
}

func (w *waiter) submitToREPL(ctx context.Context, at capture.Status, command string) (capture.Status, string, error) {
	lines := strings.Split(command, "\n")
	if last := lines[len(lines)-1]; at.BeforeCursor == ">>> " && len(lines) > 1 && strings.TrimLeft(last, " \t") != last {
		lines = append(lines, "") // Python ends a block at a blank line
	}
	keys, echoed := strings.Join(lines, "\r"), 1
	if at.BracketedPaste {
		keys, echoed = capture.Paste(keys), len(lines)
	}
	keys, w.continued = keys+"\r", lines[echoed:]
	reply, err := w.t.InputIf(ctx, []byte(keys), w.s.client, &at.Inputs)
	if reply.Busy != "" {
		return reply.Status, "somebody else has just typed at the prompt.", err
	}
	w.command = at.Current
	w.from, w.prompt, w.promptOutput = at.Line+int64(echoed), at.BeforeCursor, at.Output
	return reply.Status, "", err
}
