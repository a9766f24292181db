package tools

import (
	"context"
	"time"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/args"
	"github.com/porthole-mcp/porthole/internal/caller"
	"github.com/porthole-mcp/porthole/tools/internal/follow"
)

const (
	defaultTimeout = 30 * time.Second
	// defaultSettle outlasts a watcher's pause between a file's change and its first word.
	defaultSettle = time.Second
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
	Newest      bool   `json:"newest,omitempty" desc:"The last match, once output settles; for watchers"`
}

func waitTool() Tool {
	return defineMethod(Tool{
		Name:        "terminal_wait",
		Description: "Wait for the running command's end, or for a pattern, a listening port or quiet. Returns the output that you have not had yet.",
		ReadOnly:    true,
	}, (*Service).WaitAny)
}

// Wait follows a command, and returns the output that this client has not had. The command is the client's
// own newest if it has not had its end; else the one that is running, or else the last. With no condition, it
// waits for a person who has paused the terminal to hand it back.
func (s *Service) Wait(ctx context.Context, request WaitRequest) (Outcome, error) {
	w, status, err := s.join(ctx, request)
	if err != nil {
		return Outcome{}, err
	}
	if w.awaitsPerson(status) {
		return w.awaitHandBack(ctx, status)
	}
	return w.finish(ctx, status)
}

// join begins a wait for whatever goes on in a terminal.
func (s *Service) join(ctx context.Context, request WaitRequest) (w *wait, status capture.Status, err error) {
	t, err := s.find(request.SessionID, request)
	if err != nil {
		return nil, status, err
	}
	if w, err = s.newWait(t, request); err != nil {
		return nil, status, err
	}
	if status, err = t.Status(ctx); err == nil {
		err = w.Join(ctx, w.place.Memory, status)
	}
	if request.Since != nil {
		w.Subject.From, w.Subject.Pinned = *request.Since, true
	}
	return w, status, err
}

// wait is one call's wait on one terminal, and what its reply needs.
type wait struct {
	follow.Waiter
	s      *Service
	place  place // when the call began
	began  time.Time
	budget int

	continued []string        // a statement's later lines, whose echo comes after a prompt of their own
	output    capture.Started // has the output if that came with the command's end

	again     string // the command, if a restart has chosen it
	onlyAfter int64  // if set, a restart goes ahead only while that command is the last
	notes     []string
}

func (s *Service) newWait(t *capture.Terminal, request WaitRequest) (w *wait, err error) {
	w = &wait{s: s, place: s.placeIn(t), began: time.Now(), budget: outputBudget(request.MaxChars, defaultChars)}
	w.Shelf = follow.ShelfOf(t, s.actor)
	w.Terminal, w.Echo, w.Goal = t, w.place.echo, follow.Goal{
		Port: request.WaitForPort, Quiet: milliseconds(request.QuietMS, 0), Timeout: milliseconds(request.TimeoutMS, defaultTimeout),
	}
	if request.Newest && request.WaitFor == "" {
		return nil, &args.Error{Field: "wait_for", Accepts: "the regex whose newest match is wanted"}
	} else if request.Newest {
		w.Settle, w.Goal.Quiet = milliseconds(request.QuietMS, defaultSettle), 0
	}
	if request.WaitFor != "" {
		w.Goal.Pattern, err = compilePattern("wait_for", request.WaitFor)
	}
	return w, err
}

// number is that of the command that is followed, or 0.
func (w *wait) number() int64 {
	if w.Subject.Command == nil {
		return 0
	}
	return w.Subject.Command.Number
}

func (w *wait) finish(ctx context.Context, status capture.Status) (Outcome, error) {
	w.Goal.Timeout = caller.Of(ctx).Limit(w.Goal.Timeout)
	result, err := w.Wait(ctx, status)
	if err != nil {
		return Outcome{}, err
	}
	return w.report(ctx, result)
}
