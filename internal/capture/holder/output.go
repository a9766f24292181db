package holder

import "bytes"

// readOutput waits for the emulator and the history, and never for a viewer.
func (h *holder) readOutput() {
	buf := make([]byte, 32<<10)
	for {
		n, err := h.pty.Read(buf)
		if n > 0 {
			h.mu.Lock()
			h.take(buf[:n])
			h.mu.Unlock()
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
