package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/platform"
)

// verdict is a decision to stop waiting. The zero value means to go on.
type verdict struct {
	state  string
	detail string
	asked  asking
	atREPL bool // finished by the look of the prompt alone
}

func (w *waiter) judge(ctx context.Context, status *capture.Status) (verdict, error) {
	if v, err := w.judgeEnd(ctx, *status); v.state != "" || err != nil {
		return v, err
	}
	if w.command == nil || w.command.Begun || !w.command.Ended.IsZero() {
		if found, err := w.pattern.look(ctx, w, *status); found != "" || err != nil {
			return verdict{state: StateMatched, detail: found}, err
		}
	}
	if found := w.port.look(ctx, w.t); found != "" {
		return verdict{state: StateMatched, detail: found}, nil
	}
	quiet := time.Duration(status.QuietMS) * time.Millisecond
	if status.Phase != capture.PhasePrompt && quiet >= capture.QuietIfBlocked {
		probed, err := w.t.Probe(ctx, false)
		if err != nil {
			return verdict{}, err
		}
		// If anything has happened meanwhile, the next look starts from there.
		if probed.Events == status.Events && probed.Output == status.Output {
			*status = probed
			if v := w.judgeQuestion(probed); v.state != "" {
				return v, nil
			}
		}
	}
	if w.quiet > 0 && min(quiet, time.Since(w.started)) >= w.quiet {
		return verdict{state: StateMatched, detail: fmt.Sprintf("No output for %d ms.", w.quiet.Milliseconds())}, nil
	}
	return verdict{}, nil
}

// judgeEnd brings the command up to date and decides whether its end, or the shell's, ends the wait.
func (w *waiter) judgeEnd(ctx context.Context, status capture.Status) (verdict, error) {
	if err := w.update(ctx, status); err != nil {
		return verdict{}, err
	}
	if status.State != capture.Running {
		return verdict{state: StateClosed, detail: "The terminal has ended: " + capture.Fate(status.Record) + "."}, nil
	}
	command := w.command
	switch {
	case command != nil && command.Ended.IsZero(), w.joined && status.Unsettled:
		return verdict{}, nil
	case command == nil:
		if status.Phase == capture.PhasePrompt && !w.expectsSignal() && w.quiet == 0 && status.Ask == "" {
			w.command = status.Last
			return verdict{state: StateFinished, detail: "No command is running."}, nil
		}
		return verdict{}, nil
	case command.Refused:
		return verdict{state: StateBusy, detail: "Nothing was sent: " + whyTyped}, nil
	case !w.expectsSignal():
		return verdict{state: StateFinished, detail: endDetail(*command)}, nil
	case w.inBackground():
		return verdict{}, nil
	}
	found, err := w.pattern.look(ctx, w, status)
	found = cmp.Or(found, w.port.lookNow(ctx, w.t), "What you waited for did not come before its end.")
	return verdict{state: StateFinished, detail: sentences(endDetail(*command), found)}, err
}

// inBackground reports whether the ended command may have left a job that can still bring what is waited for.
func (w *waiter) inBackground() bool {
	succeeded := w.command.ExitCode != nil && *w.command.ExitCode == 0
	text := strings.ToLower(strings.TrimSpace(w.command.Text))
	return succeeded && (w.endedBefore || strings.HasSuffix(text, "&") || strings.HasPrefix(text, "start "))
}

func endDetail(command capture.Command) string {
	if command.ExitCode == nil {
		return "The shell is back at its prompt and gave no exit code."
	}
	return "The shell reported the end."
}

func (w *waiter) update(ctx context.Context, status capture.Status) error {
	latest := cmp.Or(status.Current, status.Last)
	switch {
	case w.command == nil && status.Current == nil && (latest == nil || latest.Number <= w.place.reported):
	case w.command == nil || latest != nil && latest.Number == w.command.Number:
		w.command = latest
	case w.joined && latest != nil && latest.Number > w.command.Number && (latest.TypedAhead || !w.command.Ended.IsZero()):
		// Commands that were sent one after another count as one.
		w.from, w.fixedFrom, w.command, w.endedBefore = w.start(), true, latest, false
	case w.command.Ended.IsZero() && status.State == capture.Running:
		ended, err := w.t.Command(ctx, w.command.Number)
		if err != nil {
			return err
		}
		if ended == nil { // so many have run since that the holder has forgotten it
			ended = &capture.Command{Number: w.command.Number, Started: w.command.Started, Ended: time.Now(), FirstLine: w.command.FirstLine, EndLine: status.Line}
		}
		w.command = ended
	}
	return nil
}

const guessed = "Judged by the prompt and by quiet, so there is no exit code."

func (w *waiter) judgeQuestion(status capture.Status) verdict {
	waiting := capture.Waiting(status)
	if waiting == capture.WaitNothing || w.prompt != "" && status.Output == w.promptOutput {
		return verdict{}
	}
	backAtPrompt := waiting == capture.WaitCommand && strings.TrimSpace(status.BeforeCursor) != "..." ||
		w.prompt != "" && strings.HasSuffix(status.BeforeCursor, w.prompt) && waiting != capture.WaitSecret
	if backAtPrompt && (w.prompt != "" || status.Phase == capture.PhaseUnknown && status.Probe.IsShell && !w.expectsSignal()) {
		return verdict{state: StateFinished, atREPL: true, detail: "The program's own prompt is back. " + guessed}
	}
	vague := status.Probe.Reading != platform.ReadingBlocked && waiting == capture.WaitAnswer && strings.TrimSpace(status.BeforeCursor) == ""
	if status.Ask != "" || w.place.asked == (asking{status.Line, waiting}) || vague && w.expectsSignal() && status.QuietMS < menuPatience.Milliseconds() {
		return verdict{} // the caller knows of the question, and waits for somebody to answer it
	}
	return question(status, waiting)
}

func question(status capture.Status, waiting capture.Wait) verdict {
	v := verdict{state: StateNeedsInput, asked: asking{status.Line, waiting}}
	switch {
	case waiting == capture.WaitSecret:
		v.detail = "It asks for a secret. Have the user type it: terminal_show with a message, then terminal_wait."
	case status.Current != nil && !status.Current.Begun:
		v.detail = "The shell waits for the rest of the command, such as a closing quote. Send it with terminal_send_input, or cancel with terminal_send_keys ctrl+c."
	case waiting == capture.WaitCommand:
		v.detail = "It shows a prompt of its own, at which terminal_run works, with no exit codes."
	case status.FullScreen:
		v.detail = "A full-screen program waits for keys: use terminal_send_keys."
	default:
		v.detail = "It waits for input. Answer with terminal_send_input or terminal_send_keys, then terminal_wait."
	}
	return v
}

func (w *waiter) timedOut(status capture.Status) verdict {
	if waiting := capture.Waiting(status); waiting != capture.WaitNothing {
		return question(status, waiting)
	}
	detail := "The time limit came and the command goes on. Call terminal_wait for more, or terminal_send_keys ctrl+c to stop it."
	if status.Phase == capture.PhasePrompt {
		detail = "The time limit came before what you waited for. The shell is at its prompt."
	}
	return verdict{state: StateRunning, detail: sentences(detail, w.port.remark())}
}
