package holder

import (
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/track"
)

// attention is what the holder keeps in order to tell and call the person.
type attention struct {
	stopped time.Time // when somebody last asked a command to stop
}

// attend sees each of the tracker's effects; the caller holds the lock.
func (a *attention) attend(_ *holder, effect track.Effect) {
	if _, ok := effect.(track.Interrupt); ok {
		a.stopped = time.Now()
	}
}
