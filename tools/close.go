package tools

import (
	"context"
	"errors"
	"fmt"

	"github.com/porthole-mcp/porthole/capture"
)

// CloseRequest names a terminal to end.
type CloseRequest struct {
	SessionID string `json:"session_id"`
	Signal    string `json:"-"` // sent before force is used; default SIGTERM
	ByPerson  bool   `json:"-"` // a person asks, so a pause does not stand in the way
}

func closeTool() Tool {
	tool := Tool{
		Name:        "terminal_close",
		Description: "End a terminal, every process in it and its window.",
		Destructive: true, Idempotent: true,
	}
	return define(tool, func(s *Service, ctx context.Context, request CloseRequest) Result {
		ref := capture.Abbreviate(request.SessionID)
		err := s.Close(ctx, request)
		gone := refusal{Error: fmt.Sprintf("Session '%s' not found or already closed.", ref)}
		if missing, ok := errors.AsType[*capture.NotFoundError](err); ok {
			gone.Suggestion = missing.Alternatives()
			return jsonResult(gone)
		} else if _, ok := errors.AsType[*capture.EndedError](err); ok {
			return jsonResult(gone)
		} else if err != nil {
			return toolError(tool.Name, err)
		}
		return jsonResult(struct {
			Success bool   `json:"success"`
			Message string `json:"message"`
		}{true, fmt.Sprintf("Terminal session '%s' has been closed.", ref)})
	})
}

// Close ends the terminal's whole process tree, politely and then by force, and returns when it is
// gone. The terminal leaves the lists; its output stays readable until it is pruned.
func (s *Service) Close(ctx context.Context, request CloseRequest) error {
	t, err := s.find(request.SessionID, request)
	if err != nil {
		return err
	}
	if request.ByPerson {
		t = t.As(capture.ByPerson, capture.ByPerson)
	}
	if err = t.Close(ctx, request.Signal); err == nil || errors.Is(err, ErrEnded) {
		s.notePlace(t, func(p *place) { p.told.Gone = true })
	}
	return err
}
