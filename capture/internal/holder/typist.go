package holder

import (
	"bytes"
	"runtime"
	"sync"
	"time"

	"github.com/porthole-mcp/porthole/platform"
)

const interruptKey = 0x03

// typist writes input to the terminal no faster than the program reads it. The kernel's own queue
// then always has room for Ctrl-C, and a terminal in line mode never cuts a long line.
type typist struct {
	pty    *platform.PTY
	window int // how much the kernel holds, less a margin

	mu     sync.Mutex
	queue  []byte
	typing bool
	nudge  chan struct{}
	unread int // written since the kernel's queue was last seen empty
	line   int // written of the present line, in line mode
}

func newTypist(pty *platform.PTY) *typist {
	t := &typist{pty: pty, window: 4000, nudge: make(chan struct{}, 1)}
	if runtime.GOOS == "darwin" {
		t.window = 1000
	}
	return t
}

func (t *typist) queued() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.queue)
}

func (t *typist) add(input []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.queue = append(t.queue, input...)
	t.wake()
}

func (t *typist) wake() {
	if !t.typing {
		t.typing = true
		go t.drain()
		return
	}
	select {
	case t.nudge <- struct{}{}:
	default:
	}
}

// interrupt replaces the queue with Ctrl-C and returns the number of bytes that it overtook.
func (t *typist) interrupt() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	discarded := len(t.queue)
	if discarded > 0 {
		t.pty.FlushInput() // the start of the same input, which is worthless without its end
	}
	t.queue, t.unread, t.line = []byte{interruptKey}, 0, 0
	t.wake()
	return discarded
}

func (t *typist) drain() {
	const shortest, longest = 50 * time.Microsecond, 250 * time.Millisecond
	pause := shortest
	for {
		chunk, more := t.next()
		switch {
		case !more:
			return
		case len(chunk) > 0:
			_, _ = t.pty.Write(chunk) // fails only once the program has ended
			pause = shortest
		default:
			select {
			case <-time.After(pause):
			case <-t.nudge:
			}
			pause = min(pause*3/2, longest)
		}
	}
}

// next takes what the terminal has room for, which may be nothing yet.
func (t *typist) next() (chunk []byte, more bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.queue) == 0 {
		t.queue, t.typing = nil, false
		return nil, false
	}
	size := min(len(t.queue), t.window)
	if t.unread+size > t.window {
		if t.pty.InputPending() {
			return nil, true
		}
		t.unread = 0
	}
	chunk = t.queue[:size:size]
	mode := t.pty.Mode()
	firstLine := bytes.IndexAny(chunk, lineEnds)
	if firstLine < 0 {
		firstLine = size
	}
	switch last := bytes.LastIndexAny(chunk, lineEnds); {
	case !mode.Canonical:
		t.line = 0
	case t.line+firstLine > t.window:
		// The end-of-file character hands over a part of a line without ending it.
		size = max(t.window-t.line, 1)
		chunk = append(chunk[:size:size], mode.EOF)
		t.line, t.unread = 0, t.window
	case last >= 0:
		if size < len(t.queue) {
			size = last + 1
			chunk = chunk[:size]
		}
		t.unread += t.line
		t.line = size - last - 1
	default:
		t.line += size
	}
	t.queue, t.unread = t.queue[size:], t.unread+size
	return chunk, true
}

// lineEnds are the characters after which the kernel's line is empty.
const lineEnds = "\r\n\x03\x04\x15"
