package holder

import (
	"bytes"
	"time"
	"unicode/utf8"
)

const (
	maxAnswers = 16 << 10
	// manyAnswers marks a flood of queries, which is answered only if the program then falls silent.
	manyAnswers = 512
	answerDelay = 250 * time.Millisecond
)

// answerState holds the emulator's answers to queries until a program is ready to read them.
// Binary output is full of accidental queries, whose answers must not end up at the next prompt.
type answerState struct {
	waiting []byte
	sending bool
	sent    bool // since the last prompt
}

func (h *holder) answer(replies []byte) {
	a := &h.answers
	if len(replies) == 0 || len(a.waiting)+len(replies) > maxAnswers {
		return
	}
	a.waiting = append(a.waiting, replies...)
	if !a.sending {
		a.sending = true
		go h.sendAnswers()
	}
}

func (h *holder) sendAnswers() {
	listeningAt := int64(-1) // the output's length at the last look, if the program seemed to listen then
	for deadline := time.Now().Add(answerDelay); ; time.Sleep(time.Millisecond) {
		// In this order: if the raw mode is the shell's own, the mark before its prompt is in the output.
		mode := h.pty.Mode()
		drained := !h.pty.OutputPending()
		h.mu.Lock()
		a := &h.answers
		listening := drained && !mode.Canonical
		// During a command it takes a second look, as that mark may be read and not yet taken in.
		ready := !mode.Known || listening && (h.tracker.IsAtPrompt() || listeningAt == h.output) || time.Now().After(deadline)
		if mode.Known && len(a.waiting) > manyAnswers {
			ready = drained && time.Since(h.record.LastActivity) > answerDelay
		}
		if listeningAt = -1; listening {
			listeningAt = h.output
		}
		if ready && len(a.waiting) > 0 {
			if h.typist.queued() < maxAnswers {
				h.typist.add(stroke{keys: a.waiting})
			}
			a.waiting, a.sent = nil, true
		}
		done := len(a.waiting) == 0
		a.sending = !done
		h.mu.Unlock()
		if done {
			return
		}
	}
}

// binaryEnd returns the length of the output's start that is plainly not text, so that no query in it was meant.
func binaryEnd(output []byte) int {
	if bytes.IndexByte(output, 0) < 0 || utf8.Valid(output) {
		return 0
	}
	for end := len(output); ; {
		r, size := utf8.DecodeLastRune(output[:end])
		if r == utf8.RuneError {
			return end
		}
		end -= size
	}
}

// dropAnswers forgets the answers that the ended command did not read. Those in the kernel's queue can
// go only with all else in it, so they stay if anything has been typed that might be there too.
func (h *holder) dropAnswers(nothingTyped bool) {
	if h.answers.sent && nothingTyped {
		h.typist.flush()
	}
	h.answers.waiting, h.answers.sent = nil, false
}
