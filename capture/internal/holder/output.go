package holder

import (
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/track"
)

// Output that is costly to draw, such as endless erasing of a huge screen, is read in small parts.
// Requests then get the lock in between, and the rest is still with the system, where Ctrl-C drops it.
const (
	slowRead     = 10 * time.Millisecond
	smallestRead = 64
)

// readOutput waits for the emulator and the history, and never for a viewer.
func (h *holder) readOutput() {
	buf := make([]byte, 32<<10)
	for size := len(buf); ; {
		n, err := h.pty.Read(buf[:size])
		if n > 0 {
			if size = min(2*size, len(buf)); h.take(buf[:n]) > slowRead {
				size = max(n/8, smallestRead)
			}
		}
		if err != nil {
			return
		}
	}
}

// take returns how long the output took to draw.
func (h *holder) take(output []byte) time.Duration {
	h.intake.Store(true)
	h.raw.write(output)
	junk := binaryEnd(output)
	h.mu.Lock()
	h.intake.Store(false)
	h.output += int64(len(output))
	h.activity()
	if junk > 0 {
		h.step(track.Output(output[:junk]))
		h.answers.waiting = nil
	}
	h.step(track.Output(output[junk:]))
	h.onOutput.wake()
	h.scheduleCheckpoint()
	took, due := time.Since(h.record.LastActivity), h.history.Due()
	h.mu.Unlock()
	if due {
		h.history.Flush()
	}
	return took
}

// collect hands on what the emulator has produced.
func (h *holder) collect() {
	h.show(h.term.TakeDisplay())
	h.showTitle()
	h.history.Append(h.term.TakeHistory())
	h.answer(h.term.TakeReplies())
}
