package tools

import (
	"context"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/window"
)

// OpenWindow gives a terminal a window, unless it has one and another is not wanted. Unlike Show, it
// does not fall back on the web page. With no window, Detail says why, also beside ErrEnded.
func (s *Service) OpenWindow(ctx context.Context, sessionID string, another bool) (Shown, error) {
	t, err := s.registry.Find(sessionID, s.scope)
	if err != nil {
		return Shown{}, err
	}
	result := window.Open(ctx, s.Home(), t, s.settings.Terminal, another)
	shown := Shown{Window: result.State, Detail: result.Reason}
	if record, err := t.Record(); err == nil && record.State != capture.Running {
		return shown, &capture.EndedError{Record: record}
	}
	return shown, nil
}
