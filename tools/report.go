package tools

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/tools/internal/excerpt"
	"github.com/porthole-mcp/porthole/tools/internal/follow"
)

var outcomeStates = map[follow.State]string{
	follow.Finished: StateFinished, follow.Returned: StateFinished, follow.Idle: StateFinished,
	follow.Matched: StateMatched, follow.TimedOut: StateRunning, follow.Asking: StateNeedsInput, follow.Entered: StateNeedsInput,
	follow.Closed: StateClosed,
}

// report reads the output that goes with a wait's result, and moves the client's place past it.
func (w *wait) report(ctx context.Context, result follow.Result) (Outcome, error) {
	subject := &w.Subject
	if last := result.Status.Last; result.State == follow.Idle && last != nil && last.Number <= w.place.ended {
		subject.Command = last // nothing has happened since the client had its end, or that of a command inside it
	}
	command := subject.Command
	switch {
	case result.State == follow.Refused:
		return w.refused(ctx)
	case command != nil && command.Failure != "":
		return Outcome{}, fmt.Errorf("nothing was sent: %s; make room there, or type the command with terminal_send_input", command.Failure)
	}
	transcript, status, err := w.transcript(ctx, result)
	if err != nil {
		return Outcome{}, err
	}
	lines, cursor := w.span(result, transcript, status)
	cut, err := lines.Cut(transcript, w.budget, int64(max(defaultLines, w.budget*defaultLines/defaultChars)))
	out := Outcome{
		State: outcomeStates[result.State], Output: cut.Text, Secret: result.Asked.Secret, Host: status.Host, Cwd: status.Cwd, Cursor: cursor,
		OmittedLines: cut.Omitted, Detail: sentences(result.Detail, status.Warning), DurationMS: time.Since(w.began).Milliseconds(),
	}
	if newest := follow.In(status, w.number()); newest != nil && newest.Overdrawn != command.Overdrawn {
		subject.Command = new(*command)
		subject.Command.Overdrawn = newest.Overdrawn
	}
	w.describeCommand(&out, result, status)
	if status.Paused {
		out.HeldBy = capture.ByPerson
	}
	out.Note = w.takenPortNote(ctx, out)
	w.describeStatement(ctx, &out, result)
	if status.FullScreen && out.State != StateFinished && out.State != StateClosed {
		out.Output = joinOutput(out.Output, screenText(ctx, w.Terminal, max(w.budget-excerpt.Cost(out.Output), minOutput)))
	}
	w.s.noteTold(ctx, w.Terminal, func(p *place) { p.noteOutcome(*subject, result, cursor); p.noteHeld(status) })
	return out, err
}

func (w *wait) refused(ctx context.Context) (Outcome, error) {
	status, err := w.Terminal.Probe(ctx, false)
	if err != nil {
		return Outcome{}, err
	}
	return unsent(status, capture.LineTaken(status))
}

func (w *wait) transcript(ctx context.Context, result follow.Result) (*capture.Transcript, capture.Status, error) {
	if w.output.Output != nil && result.State == follow.Finished {
		return w.output.Output, w.output.Status, nil
	}
	if result.State == follow.Finished {
		return w.Terminal.Collect(ctx, w.Subject.Start(), w.number())
	}
	return w.Terminal.Transcript(ctx, w.Subject.Start())
}

// span returns the lines that go with the result, and the first that they leave to a later call.
func (w *wait) span(result follow.Result, transcript *capture.Transcript, status capture.Status) (lines excerpt.Span, cursor int64) {
	command := w.Subject.Command
	lines = excerpt.Span{From: w.Subject.Start(), To: transcript.End(), Command: command, Echoes: w.Subject.Statement.Echoes()}
	switch newest := follow.In(status, w.number()); {
	case result.State == follow.Closed:
		return lines, status.Line
	case result.State == follow.Returned:
		lines.From, lines.To = w.afterEcho(transcript, lines.From), result.Status.Line
		if statement := w.Subject.Statement; statement != nil {
			if part, found := strings.CutSuffix(result.Status.BeforeCursor, statement.Prompt); found {
				lines.Part, lines.PartBytes = part, len(part)
			}
		}
	case result.State == follow.Finished:
		lines.To, lines.Part, lines.PartBytes = command.EndLine, command.Partial, command.EndBytes
	case result.State == follow.Idle && command != nil:
		lines.To = command.EndLine
	case result.State == follow.Idle:
		lines.To = status.Line
	case newest != nil && !newest.Ended.IsZero() && command.Ended.IsZero():
		lines.To = newest.EndLine // it has ended since the last look, and what follows is another's
	case status.Phase == capture.PhasePrompt && result.State != follow.Matched:
		lines.To = status.Line
	default:
		return lines, status.Line
	}
	return lines, max(min(lines.From, status.Line), lines.To)
}

// describeCommand adds what is known of the command that the outcome is about.
func (w *wait) describeCommand(out *Outcome, result follow.Result, status capture.Status) {
	command := w.Subject.Command
	if result.State == follow.Closed {
		out.ExitCode = status.ExitCode
	}
	if command == nil {
		return
	}
	if w.Subject.Statement == nil {
		out.DurationMS = duration(*command).Milliseconds()
	}
	if result.State == follow.Finished || result.State == follow.Idle {
		out.ExitCode, out.InterruptedBy = command.ExitCode, command.InterruptedBy
	}
	if command.Overdrawn != "" && result.State != follow.Idle && (w.Subject.Tie == follow.Started || command.Overdrawn != w.place.overdrawn) {
		out.Output = joinOutput(excerpt.Abbreviate(command.Overdrawn, max(w.budget-excerpt.Cost(out.Output), minOutput)), out.Output)
	}
	if w.Subject.Tie == follow.Started {
		out.Command = excerpt.Abbreviate(w.again, listedCommand)
		return
	}
	out.Command = excerpt.Abbreviate(command.Text, listedCommand)
	if now := status.Current; now != nil && result.State == follow.Finished && now.Number > command.Number {
		out.Detail = sentences(out.Detail, fmt.Sprintf("Since then %s has started another command; terminal_wait follows that.", now.By))
	}
}

func joinOutput(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n" + second
}

// afterEcho passes over the echo of a command's later lines at a REPL.
func (w *wait) afterEcho(transcript *capture.Transcript, from int64) int64 {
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
