package tools

import (
	"context"

	"github.com/porthole-mcp/porthole/window"
)

// Attach shows a terminal in the one that this program runs in, until the person detaches or it ends.
func (s *Service) Attach(ctx context.Context, sessionID string) error {
	t, err := s.registry.Find(sessionID, s.scope)
	if err != nil {
		return err
	}
	return window.Attach(ctx, t)
}
