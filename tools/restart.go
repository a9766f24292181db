package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/capture/activity"
	"github.com/porthole-mcp/porthole/tools/internal/excerpt"
	"github.com/porthole-mcp/porthole/tools/internal/restart"
	"github.com/porthole-mcp/porthole/tools/internal/shellword"
)

// recordedText is the length from which a command's record may lack its middle.
const recordedText = 990

// commandAgain is what a restart runs when it is given no command, or why it will not guess.
func commandAgain(status capture.Status) (string, error) {
	last := cmp.Or(status.Current, status.Last)
	switch {
	case last == nil || last.Text == "":
		return "", errors.New("this terminal has no command to run again; pass command")
	case len(last.Text) > recordedText && strings.Contains(last.Text, "…"):
		return "", errors.New("the last command was too long to be kept whole; pass command")
	case status.Current == nil && last.By == capture.ByPerson:
		return "", fmt.Errorf("the last command, %q, was a person's and has ended, so it is not run again unasked; pass command", excerpt.Abbreviate(last.Text, listedCommand))
	}
	return last.Text, nil
}

// makeWay stops what runs so that the command can, and returns that command: the last one if it was given none.
func (w *wait) makeWay(ctx context.Context, command string) (string, capture.Status, error) {
	status, err := w.Terminal.Probe(ctx, false)
	switch {
	case err != nil:
		return "", status, err
	case status.State != capture.Running:
		return "", status, &capture.EndedError{Record: status.Record}
	case status.Paused:
		return "", status, capture.Held()
	case w.onlyAfter != 0 && (status.Current != nil || status.Last == nil || status.Last.Number != w.onlyAfter):
		return "", status, notFree("another command has run meanwhile.")
	case command == "":
		if command, err = commandAgain(status); err != nil {
			return "", status, err
		}
		w.again = command
	}
	old := cmp.Or(status.Current, status.Last)
	isSame := old != nil && strings.TrimSpace(old.Text) == strings.TrimSpace(command)
	switch {
	case status.Current != nil || isSame: // one that has ended may have left processes behind
		status, err = w.stop(ctx, old.Number)
	case activity.Of(status).Kind.IsBusy() && status.Phase == capture.PhaseUnknown:
		status, err = w.stop(ctx, 0)
	}
	if err == nil && isSame && old.Dir != "" && old.Dir != status.Cwd && old.Host == status.Host {
		var line string // the command itself has moved the shell, as "cd api && npm start" does
		if line, err = shellword.Shell(status.Dialect).Cd(old.Dir); err == nil {
			err = w.s.runAside(ctx, w.Terminal, line)
		}
	}
	return command, status, err
}

func (w *wait) stop(ctx context.Context, number int64) (capture.Status, error) {
	result, err := restart.Stop(ctx, w.Terminal, number)
	switch {
	case errors.Is(err, restart.ErrStuck) && result.Old:
		err = notFree("the command ignores Ctrl-C, and this terminal was started by an older version of Porthole, which can do no more. Close it and create it again.")
	case errors.Is(err, restart.ErrStuck):
		err = notFree("the command did not stop. It may be another user's, as under sudo, or on another machine. terminal_close ends the whole terminal.")
	case err == nil:
		w.s.notePlace(w.Terminal, func(p *place) { p.told.NoteEnd(number) })
		w.AwaitFreePort(ctx)
	}
	if result.Signal != "" {
		w.notes = append(w.notes, "The old command, or a process that it had started, took "+result.Signal+" to stop.")
	}
	return result.Status, err
}

// runAside runs a line of Porthole's own, which must succeed, ahead of a client's command.
func (s *Service) runAside(ctx context.Context, t *capture.Terminal, line string) error {
	w, err := s.newWait(t, WaitRequest{})
	if err != nil {
		return err
	}
	status, err := w.submit(ctx, line)
	if err != nil {
		return err
	}
	out, err := w.finish(ctx, status)
	if err == nil && (out.State != StateFinished || out.ExitCode != nil && *out.ExitCode != 0) {
		err = fmt.Errorf("the command was not run, as %q had to come first and failed: %s", line, excerpt.Abbreviate(out.Output, listedCommand))
	}
	return err
}
