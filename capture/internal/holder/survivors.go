package holder

import (
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

// Jobs get the first pause to obey the hang-up. No event tells of their end, so the pauses grow to the second.
const firstSurvivorPause, lastSurvivorPause = 100 * time.Millisecond, 30 * time.Second

// awaitSurvivors returns when the processes that have outlived the terminal's program have ended, or it has
// been closed. Somebody meant them to live, as with nohup, and only their holder can list and end them.
func (h *holder) awaitSurvivors() {
	recorded := 0
	for pause, left := firstSurvivorPause, h.otherProcesses(); left > 0; pause = min(2*pause, lastSurvivorPause) {
		closed := false
		h.awaitEvent(pause, func() bool {
			closed = h.record.State != wire.Exited
			return closed
		})
		if closed {
			return
		}
		if left = h.otherProcesses(); left != recorded {
			recorded = left
			h.announce(func() { h.record.Survivors = left })
		}
	}
}
