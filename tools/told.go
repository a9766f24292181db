package tools

import (
	"context"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/caller"
)

// noteTold is notePlace for what a reply tells the client. If the client drops that reply, its place goes back,
// unless a later call has moved it on.
func (s *Service) noteTold(ctx context.Context, t *capture.Terminal, change func(*place)) {
	var before, after place
	s.notePlace(t, func(p *place) {
		before = *p
		change(p)
		after = *p
	})
	caller.Of(ctx).IfDropped(func() { s.places.CompareAndSwap(t.ID, after, before) })
}
