package tools

import (
	"sync"
	"testing"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/caller"
)

func TestADroppedReplyGivesBackItsPlaceUnlessALaterOneHasMovedIt(t *testing.T) {
	s, terminal := &Service{places: new(sync.Map)}, &capture.Terminal{}
	tell := func(line int64) *caller.Call {
		call := &caller.Call{}
		s.noteTold(caller.With(t.Context(), call), terminal, func(p *place) { p.Line = line })
		return call
	}
	first, _ := tell(10), tell(20)
	tell(30).Drop()
	if first.Drop(); s.placeIn(terminal).Line != 20 {
		t.Errorf("the place is %d", s.placeIn(terminal).Line)
	}
}
