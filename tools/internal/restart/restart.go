// Package restart stops a terminal's command, as gently as will do, and keeps its shell.
package restart

import (
	"context"
	"errors"
	"time"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/capture/activity"
)

// ErrStuck means that the command has outlasted every step.
var ErrStuck = errors.New("the command did not stop")

const ctrlC = "ctrl+c"

// steps are tried in order, each with the time that it gets. A second Ctrl-C is what many programs take for
// "now", and answers cmd.exe's question about a batch job. The last two are for what has been started meanwhile.
var steps = []struct {
	what     string
	patience time.Duration
}{
	{ctrlC, 3 * time.Second}, {ctrlC, time.Second}, {"SIGTERM", 2 * time.Second}, {"SIGKILL", 2 * time.Second},
	{ctrlC, time.Second}, {"SIGKILL", 2 * time.Second},
}

const (
	// strayPatience is for the processes that a command has left behind, which no Ctrl-C reaches any more.
	strayPatience = time.Second
	lookPause     = 20 * time.Millisecond
)

// Result is how a stop went.
type Result struct {
	Status capture.Status
	Signal string // the hardest that was sent, if any
	Old    bool   // the terminal was started by a version that can send none
}

type stopper struct {
	Result
	terminal *capture.Terminal
	command  int64 // 0 in a shell that reports none
	running  bool
	left     int // processes
}

// Stop ends the command of that number and every process that it has started, and with them their ports.
// With 0 it is whatever runs, and only Ctrl-C is tried.
func Stop(ctx context.Context, t *capture.Terminal, command int64) (Result, error) {
	s := &stopper{terminal: t, command: command}
	err := s.look(ctx)
	for _, step := range steps {
		switch {
		case err != nil || s.isDone():
			return s.Result, err
		case step.what == ctrlC && s.running:
			_, err = t.Type(ctx, capture.Input{Keys: [][]byte{{3}}})
		case step.what != ctrlC && s.left > 0:
			s.Signal = step.what
			_, err = t.Signal(ctx, command, step.what)
		default:
			continue
		}
		if err == nil {
			err = s.await(ctx, step.patience, step.what == ctrlC)
		}
	}
	if err == nil && !s.isDone() {
		err = ErrStuck
	}
	return s.Result, err
}

func (s *stopper) isDone() bool { return !s.running && s.left == 0 }

func (s *stopper) await(ctx context.Context, patience time.Duration, afterCtrlC bool) error {
	for deadline := time.Now().Add(patience); ; {
		if err := s.look(ctx); err != nil || s.isDone() || time.Now().After(deadline) {
			return err
		}
		if sooner := time.Now().Add(strayPatience); afterCtrlC && !s.running && sooner.Before(deadline) {
			deadline = sooner
		}
		if _, err := s.terminal.Watch(ctx, s.Status, false, lookPause); err != nil {
			return err
		}
	}
}

func (s *stopper) look(ctx context.Context) (err error) {
	if s.Status, err = s.terminal.Probe(ctx, false); err != nil {
		return err
	} else if s.Status.State != capture.Running {
		return &capture.EndedError{Record: s.Status.Record}
	}
	if s.command == 0 {
		s.running = activity.Of(s.Status).Kind != activity.Idle
		return nil
	}
	s.running = s.Status.Current != nil && s.Status.Current.Number == s.command
	if s.left, err = s.terminal.Signal(ctx, s.command, ""); errors.Is(err, errors.ErrUnsupported) {
		s.Old, err = true, nil
	}
	return err
}
