package holder

import (
	"bytes"
	"time"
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
			h.mu.Lock()
			h.take(buf[:n])
			took := time.Since(h.record.LastActivity) // which take has just set
			h.mu.Unlock()
			if size = min(2*size, len(buf)); took > slowRead {
				size = max(n/8, smallestRead)
			}
		}
		if err != nil {
			return
		}
	}
}

func (h *holder) take(output []byte) {
	h.raw.write(output)
	h.activity()
	if end := binaryEnd(output); end > 0 {
		h.feed(output[:end])
		h.answers.waiting, output = nil, output[end:]
	}
	if h.isCmd() {
		h.takeFromCmd(output)
		output = nil
	}
	for len(output) > 0 {
		if h.shell.awaitsEcho {
			if end := bytes.IndexByte(output, '\n'); end >= 0 {
				h.feed(output[:end])
				h.echoEnded()
				output = output[end+1:]
				continue
			}
		}
		output = output[h.feedToMark(output):]
	}
	h.noticeUnmarkedPrompt()
	h.onOutput.wake()
	h.scheduleCheckpoint()
}

func (h *holder) feed(output []byte) {
	for len(output) > 0 {
		output = output[h.feedToMark(output):]
	}
}

func (h *holder) feedToMark(output []byte) int {
	n, mark := h.term.Feed(output)
	h.collect()
	if mark != nil {
		h.onMark(string(mark))
	}
	return n
}

// collect hands on what the emulator has produced.
func (h *holder) collect() {
	h.show(h.term.TakeDisplay())
	h.showTitle()
	h.history.Append(h.term.TakeHistory())
	h.answer(h.term.TakeReplies())
}
