package tools

import (
	"context"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/capture/activity"
	"github.com/porthole-mcp/porthole/internal/caller"
	"github.com/porthole-mcp/porthole/internal/repl"
	"github.com/porthole-mcp/porthole/tools/internal/follow"
)

// briefReturn is the detail of a statement's end for a client that has had the explanation.
const briefReturn = "Its prompt is back."

func currentNumber(status capture.Status) int64 {
	if status.Current == nil {
		return 0
	}
	return status.Current.Number
}

// takesStatement reports whether a program shows a prompt of its own, or waits for the rest of this client's statement.
func (w *wait) takesStatement(status capture.Status, kind activity.Kind) bool {
	return kind == activity.Prompt && status.Phase != capture.PhaseStarting || kind == activity.Idle && status.Phase == capture.PhaseUnknown ||
		kind == activity.Question && w.Shelf.Get(currentNumber(status)).AwaitsRest(status)
}

// submitToProgram begins to type the command at a prompt that has no marks.
func (w *wait) submitToProgram(ctx context.Context, at capture.Status, command string) (status capture.Status, err error) {
	statement := &follow.Statement{Prompt: at.BeforeCursor, Output: at.Output, Edited: at.BracketedPaste, From: at.Line + 1, Command: currentNumber(at)}
	w.Subject = follow.Subject{Command: at.Current, From: statement.From, Statement: statement}
	earlier := w.Shelf.Get(statement.Command)
	if earlier.AwaitsRest(at) {
		statement.Block, err = earlier.Block.Continue(command)
	} else {
		statement.Block, err = repl.Begin(command, activity.REPLSight(at))
	}
	switch {
	case err != nil:
	case statement.Block != nil:
		statement.Prompt = statement.Block.Prompt
		status, err = w.Type(ctx, at)
	default:
		status, err = w.typeAtOnce(ctx, at, command)
	}
	if err == nil && earlier != nil {
		w.Shelf.Clear()
		if remark := earlier.Abandoned().Remark(); remark != "" {
			w.notes = append(w.notes, "Before this call: "+remark)
		}
	}
	return status, err
}

// typeAtOnce is for a prompt of which nothing is known, not even what would ask for a further line.
func (w *wait) typeAtOnce(ctx context.Context, at capture.Status, command string) (capture.Status, error) {
	lines := strings.Split(command, "\n")
	keys, echoed := strings.Join(lines, "\r"), 1
	if at.BracketedPaste {
		keys, echoed = capture.Paste(keys), len(lines)
	}
	w.continued = lines[echoed:]
	w.Subject.From = at.Line + int64(echoed)
	w.Subject.Statement.From = w.Subject.From
	typed, err := w.Terminal.Type(ctx, capture.Input{Keys: [][]byte{[]byte(keys + "\r")}, AtPrompt: &at, For: w.number()})
	return typed.Status, err
}

// describeStatement completes the outcome of a command for a program's own prompt, and forgets one that is over.
func (w *wait) describeStatement(ctx context.Context, out *Outcome, result follow.Result) {
	statement := w.Subject.Statement
	if statement == nil {
		return
	}
	if result.IsEnd() {
		w.Shelf.Clear()
		caller.Of(ctx).IfDropped(func() { _ = w.Shelf.Put(w.Subject.Statement) }) // failing that, a wait finds a prompt
		statement = statement.Abandoned()
	}
	if result.State == follow.Returned && statement.Block != nil {
		out.Output = statement.Block.Trim(out.Output)
	}
	if result.State == follow.Returned && w.place.explained == statement.Command+1 {
		out.Detail = strings.Replace(out.Detail, result.Detail, briefReturn, 1)
	}
	out.Note = sentences(out.Note, statement.Remark())
}
