package follow

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/capture/activity"
	"github.com/porthole-mcp/porthole/internal/repl"
)

// drawPatience is how long past its time limit a wait goes on, rather than leave a block in an editor without its Enter.
const drawPatience = 5 * time.Second

// Statement is a command that was typed at a prompt with no marks. It is replaced, and never changed.
type Statement struct {
	Prompt  string `json:"prompt"`
	Output  int64  `json:"output"`  // bytes printed by then
	Edited  bool   `json:"edited"`  // a line editor had asked for bracketed pastes
	From    int64  `json:"from"`    // the first line of its output
	Command int64  `json:"command"` // the number of the command that showed the prompt, or 0

	// Block is set in a known REPL. It is typed only while the terminal has had no input but its own.
	Block   *repl.Block `json:"block,omitempty"`
	Inputs  int64       `json:"inputs"`            // the terminal's count after the last of that
	Dropped int         `json:"dropped,omitempty"` // the first line that will never be typed
}

// Echoes returns the ranges of lines that show the statement, and are not its output.
func (s *Statement) Echoes() repl.Echoes {
	if s == nil || s.Block == nil {
		return nil
	}
	return s.Block.Echoes
}

func (s *Statement) hasSteps() bool { return s != nil && s.Block != nil && len(s.Block.Steps) > 0 }

func (s *Statement) isMidway() bool { return s.hasSteps() && s.Block.IsMidway() }

// Abandoned returns the statement with nothing more to type.
func (s *Statement) Abandoned() *Statement {
	if !s.hasSteps() {
		return s
	}
	other, block := *s, *s.Block
	other.Dropped, block.Steps, other.Block = block.Unsent(), nil, &block
	return &other
}

// Remark tells of the lines that the REPL has not had, if there are any.
func (s *Statement) Remark() string {
	switch {
	case s != nil && s.Dropped > 0:
		return fmt.Sprintf("The block was not run from its line %d on.", s.Dropped)
	case s.hasSteps() && s.Block.Unsent() > 0:
		return fmt.Sprintf("The block has not been sent from its line %d on. terminal_wait sends that when the prompt is back, unless anything is typed first.", s.Block.Unsent())
	}
	return ""
}

// AwaitsRest reports that the REPL waits for the rest of this very statement.
func (s *Statement) AwaitsRest(status capture.Status) bool {
	return s != nil && s.Block != nil && s.Inputs == status.Inputs && s.Block.Stage(activity.REPLSight(status)) == repl.Incomplete
}

// Type presses the block's next keys, if they are due in that probed status, and returns the status after them.
func (w *Waiter) Type(ctx context.Context, status capture.Status) (capture.Status, error) {
	s := *w.Subject.Statement
	keys, block, due := s.Block.Next(activity.REPLSight(status))
	if !due {
		return status, nil
	}
	in := capture.Input{Keys: [][]byte{[]byte(keys.Keys)}, AtPrompt: &status, For: s.Command}
	if keys.Submits {
		in.AtPrompt = nil
	}
	// A cancelled call must still learn whether they were typed.
	typed, err := w.Terminal.Type(context.WithoutCancel(ctx), in)
	if err == nil {
		s.Block, s.Inputs = &block, status.Inputs+1
		w.Subject.Statement, w.typed = &s, time.Now()
	}
	return typed.Status, err
}

// feed goes on with a block, and returns the newest status.
func (w *Waiter) feed(ctx context.Context, status capture.Status) (capture.Status, error) {
	s := w.Subject.Statement
	if !s.hasSteps() || status.State != capture.Running || ctx.Err() != nil {
		return status, nil
	}
	if status.Inputs == s.Inputs {
		if s.Block.Stage(activity.REPLSight(status)) != repl.Typing && quiet(status) < activity.QuietAtLeast {
			return status, nil // which spares a flood of output the probes
		}
		var err error
		if status, err = w.Terminal.Probe(ctx, false); err != nil || status.State != capture.Running {
			return status, err
		}
	}
	if status.Inputs == s.Inputs {
		after, err := w.Type(ctx, status)
		_, refused := errors.AsType[*capture.RefusedError](err)
		if _, ended := errors.AsType[*capture.EndedError](err); !refused && !ended {
			return after, err
		}
	}
	w.Subject.Statement = s.Abandoned()
	return status, nil
}

// decideBlock looks at a known REPL. It leaves to decideWaiting what is not one of its prompts.
func decideBlock(goal Goal, s Subject, sight Sight, kind activity.Kind) (v Verdict, decided bool) {
	status := sight.Status
	if s.Statement == nil || s.Statement.Block == nil {
		return v, false
	}
	block := s.Statement.Block
	switch stage := block.Stage(activity.REPLSight(status)); {
	case stage == repl.Typing && (sight.Waited < goal.Timeout || block.IsMidway() && sight.Waited < goal.Timeout+drawPatience):
		return v, true
	case stage == repl.Typing:
		return Verdict{State: TimedOut, Detail: "The time limit came while the block was being typed."}, true
	case !kind.Waits() || status.Ask != "":
	case stage == repl.Done:
		return returned, true
	case stage == repl.Incomplete:
		v = incomplete(status)
		return v, s.Asked != v.Asked || sight.Waited >= goal.Timeout
	}
	return v, false
}

func incomplete(status capture.Status) Verdict {
	return Verdict{
		State: Asking, Asked: Question{Line: status.Line, Asks: true},
		Detail: "The statement is incomplete, and the program waits for the rest. Send it with terminal_send_input, or cancel with terminal_send_keys ctrl+c.",
	}
}

// isOver reports whether a prompt that is not known for a REPL's ends the statement.
func (s Statement) isOver(status capture.Status, kind activity.Kind) bool {
	before := status.BeforeCursor
	switch {
	case kind == activity.Secret || repl.IsContinuation(activity.REPLSight(status)):
		return false
	case s.Block != nil:
		// The REPL may have left for a shell on another machine. Any other prompt is the statement's, as a debugger's is.
		return kind == activity.Idle || kind == activity.Prompt && strings.ContainsAny(promptSign(before), "$#%❯➜λ»")
	case kind == activity.Prompt || kind == activity.Idle:
		return true
	}
	return strings.HasSuffix(before, s.Prompt) && (!s.Edited || status.BracketedPaste)
}
