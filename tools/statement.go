package tools

import (
	"context"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/tools/internal/follow"
)

// submitToProgram types the command at a prompt that has no marks.
func (w *wait) submitToProgram(ctx context.Context, at capture.Status, command string) (capture.Status, error) {
	lines := strings.Split(command, "\n")
	if last := lines[len(lines)-1]; at.BeforeCursor == ">>> " && len(lines) > 1 && strings.TrimLeft(last, " \t") != last {
		lines = append(lines, "") // Python ends a block at a blank line
	}
	keys, echoed := strings.Join(lines, "\r"), 1
	if at.BracketedPaste {
		keys, echoed = capture.Paste(keys), len(lines)
	}
	w.continued = lines[echoed:]
	w.Subject = follow.Subject{
		Command: at.Current, From: at.Line + int64(echoed),
		Statement: &follow.Statement{Prompt: at.BeforeCursor, Output: at.Output, Edited: at.BracketedPaste},
	}
	typed, err := w.Terminal.Type(ctx, capture.Input{Keys: [][]byte{[]byte(keys + "\r")}, AtPrompt: &at, For: w.number()})
	return typed.Status, err
}
