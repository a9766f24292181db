package notice

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/porthole-mcp/porthole/capture"
)

const (
	perReply = 5
	// Of a person's commands in one terminal only the newest are named, so that they crowd nothing out.
	ranNamed = 3
	maxKept  = 1000
	// firstLook is how long Take waits for new watches, from whose start on nothing is missed.
	firstLook = 250 * time.Millisecond
)

// Inbox is one client's notices. It needs no closing: its watches end once it is unreachable.
type Inbox struct{ *box }

type box struct {
	client string
	told   func(terminal string) Told
	ctx    context.Context

	mu       sync.Mutex
	followed map[string]bool
	fresh    []*capture.Terminal // to be watched from the next Take on
	queue    []notice
}

// NewInbox returns the inbox of the client with that name.
func NewInbox(client string, told func(terminal string) Told) *Inbox {
	ctx, cancel := context.WithCancel(context.Background())
	inbox := &Inbox{&box{client: client, told: told, ctx: ctx, followed: map[string]bool{}}}
	runtime.AddCleanup(inbox, func(cancel context.CancelFunc) { cancel() }, cancel)
	return inbox
}

// Follow makes a terminal one of the client's.
func (b *box) Follow(t *capture.Terminal) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.followed[t.ID] {
		b.followed[t.ID], b.fresh = true, append(b.fresh, t)
	}
}

// Take returns the oldest notices that are still news, and a way to put them back.
func (b *box) Take() (texts []string, undo func()) {
	b.watchFresh()
	b.mu.Lock()
	defer b.mu.Unlock()
	var taken []notice
	for len(b.queue) > 0 && len(taken) < perReply {
		if n := b.queue[0]; !n.isStale(b.told(n.terminal)) {
			taken, texts = append(taken, n), append(texts, n.text)
		}
		b.queue = b.queue[1:]
	}
	return texts, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.queue = slices.Concat(taken, b.queue)
	}
}

func (b *box) watchFresh() {
	b.mu.Lock()
	fresh := b.fresh
	b.fresh = nil
	b.mu.Unlock()
	if len(fresh) == 0 {
		return
	}
	looked, limit := make(chan struct{}, len(fresh)), time.After(firstLook)
	for _, t := range fresh {
		go (&watch{box: b, terminal: t}).run(b.ctx, looked)
	}
	for range fresh {
		select {
		case <-looked:
		case <-limit:
			return
		}
	}
}

func (b *box) post(n notice, name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queue = append(b.queue[max(len(b.queue)+1-maxKept, 0):], n)
	var runs []int
	for i, other := range b.queue {
		if other.terminal == n.terminal && other.kind == ran {
			runs = append(runs, i)
		}
	}
	if len(runs) > ranNamed {
		b.queue[runs[0]] = notice{terminal: n.terminal, kind: ranMore, text: "A person ran further commands in " + name + "; terminal_get_output shows them."}
		first := slices.IndexFunc(b.queue, func(other notice) bool { return other.terminal == n.terminal && other.kind == ranMore })
		if first != runs[0] {
			b.queue = slices.Delete(b.queue, runs[0], runs[0]+1)
		}
	}
}

// withdraw takes back a terminal's notices of one kind, which no longer hold.
func (b *box) withdraw(terminal string, k kind) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queue = slices.DeleteFunc(b.queue, func(n notice) bool { return n.terminal == terminal && n.kind == k })
}
