package holder

import "time"

// broadcast wakes any number of waiters, and costs nothing while there are none.
type broadcast struct{ next chan struct{} }

func (b *broadcast) wait() <-chan struct{} {
	if b.next == nil {
		b.next = make(chan struct{})
	}
	return b.next
}

func (b *broadcast) wake() {
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}

// event announces a change other than output.
func (h *holder) event() {
	h.events++
	h.onEvent.wake()
	h.scheduleCheckpoint()
}

func (h *holder) activity() { h.record.LastActivity = time.Now() }

// awaitEvent waits, without the lock, until a condition that is checked with it holds.
func (h *holder) awaitEvent(limit time.Duration, done func() bool) {
	h.await(limit, false, nil, done)
}

func (h *holder) await(limit time.Duration, output bool, cancel <-chan struct{}, done func() bool) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for {
		h.mu.Lock()
		if done() {
			h.mu.Unlock()
			return
		}
		var printed <-chan struct{}
		if output {
			printed = h.onOutput.wait()
		}
		happened := h.onEvent.wait()
		h.mu.Unlock()
		select {
		case <-happened:
		case <-printed:
		case <-timer.C:
			return
		case <-cancel:
			return
		}
	}
}
