package follow

import (
	"cmp"
	"context"
	"time"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/capture/activity"
)

// Waiter is one call's wait on one terminal.
type Waiter struct {
	Terminal *capture.Terminal
	Goal     Goal
	Subject  Subject
	Echo     Echo // of the client's last line, which a pattern passes over
	// Settle, if set, has the pattern's newest match count, once there has been no output for that long.
	Settle time.Duration
	Shelf  Shelf

	pattern patternWatch
	port    portWatch
	typed   time.Time // the last keys of a block
}

// Result is how a wait ended, with the status that decided it.
type Result struct {
	Verdict
	Status capture.Status
}

// Join makes the waiter follow what Join picks.
func (w *Waiter) Join(ctx context.Context, m Memory, status capture.Status) error {
	subject, number := Join(m, status)
	w.Subject = subject
	err := w.follow(ctx, number, status)
	if w.Subject.hasEnded() && w.Subject.Tie == Joined {
		w.Subject.Tie = Missed
	}
	if s := w.Shelf.Get(number); s != nil {
		w.Subject.Statement, w.Subject.From = s, max(w.Subject.From, s.From)
	}
	return err
}

// Wait looks at the terminal, from the given status on, until Decide says to stop.
func (w *Waiter) Wait(ctx context.Context, status capture.Status) (Result, error) {
	result, err := w.wait(ctx, status)
	w.shelve(result)
	return result, err
}

func (w *Waiter) wait(ctx context.Context, status capture.Status) (Result, error) {
	for began := time.Now(); ; {
		sight, err := w.look(ctx, status, time.Since(began))
		if err != nil {
			return Result{}, err
		}
		if verdict := Decide(w.Goal, w.Subject, sight); verdict.State != 0 {
			if verdict.State == TimedOut {
				verdict.Detail += w.port.remark(w.Goal.Port)
			}
			if remark := w.pattern.remark(); remark != "" && remark != sight.Signal {
				verdict.Detail += " " + remark
			}
			return Result{verdict, sight.Status}, nil
		}
		pause, onOutput := nextLook(w.Goal, sight)
		if w.Subject.Statement.hasSteps() {
			pause = min(pause, time.Since(w.typed)/2+time.Millisecond) // most lines of a block are taken at once
		}
		if status, err = w.Terminal.Watch(ctx, sight.Status, onOutput, pause); err != nil {
			return Result{}, err
		}
	}
}

func (w *Waiter) look(ctx context.Context, status capture.Status, waited time.Duration) (sight Sight, err error) {
	if status, err = w.feed(ctx, status); err != nil {
		return sight, err
	}
	sight.Status, sight.Waited = status, waited
	if err := w.follow(ctx, w.Subject.Next(status), status); err != nil || status.State != capture.Running {
		return sight, err
	}
	s := w.Subject
	over, settled := s.hasEnded() && s.Tie != Ahead && !s.inBackground(), min(quiet(status), waited) >= w.Settle
	if (s.Command == nil || s.Command.Begun || s.hasEnded()) && (settled || over || waited >= w.Goal.Timeout) {
		if sight.Signal, err = w.findPattern(ctx, status, w.Goal.Timeout-waited); err != nil {
			return sight, err
		}
		if sight.Signal != "" && !settled && !over {
			sight.Signal = "The time limit came before the output had settled. " + sight.Signal
		}
		if w.pattern.unfinished {
			if sight.Waited = w.Goal.Timeout; over {
				sight.Signal = w.pattern.remark() // nobody knows whether it came before the end
			}
		}
	}
	if sight.Signal == "" {
		sight.Signal = w.port.look(ctx, w.Terminal, w.Goal.Port, over)
	}
	if sight.Signal != "" || over || status.Phase == capture.PhasePrompt || quiet(status) < activity.QuietAtLeast {
		return sight, nil
	}
	probed, err := w.Terminal.Probe(ctx, false)
	// If anything has happened meanwhile, the next look starts from there.
	if err == nil && probed.Events == status.Events && probed.Output == status.Output {
		sight.Status = probed
	}
	return sight, err
}

// follow brings the subject up to date with the command of that number.
func (w *Waiter) follow(ctx context.Context, number int64, status capture.Status) (err error) {
	known, command := w.Subject.Command, In(status, number)
	switch {
	case number == 0:
		return nil
	case known != nil && known.Number == number && (w.Subject.hasEnded() || status.State != capture.Running):
		command = cmp.Or(command, known)
	case command == nil:
		if command, err = w.Terminal.Command(ctx, number); err != nil {
			return err
		}
	}
	if command == nil { // so many have run since that its end is forgotten
		command = &capture.Command{Number: number, Begun: true, Started: time.Now(), Ended: time.Now()}
	}
	w.Subject = w.Subject.With(command, status)
	return nil
}

// In returns the command of that number if the status has it.
func In(status capture.Status, number int64) *capture.Command {
	for _, command := range append([]*capture.Command{status.Asked, status.Current, status.Last}, status.Outer...) {
		if command != nil && command.Number == number {
			return command
		}
	}
	return nil
}
