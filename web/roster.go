package web

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/porthole-mcp/porthole/capture"
)

// listing is every terminal that is kept, closed ones too, oldest first.
type listing struct {
	entries []entry
	problem string
}

// roster shares one watch on the terminals among all connections, and has none while nobody looks.
type roster struct {
	registry *capture.Registry

	mu          sync.Mutex
	subscribers []chan listing
	latest      *listing
	stop        context.CancelFunc
}

// subscribe delivers the present listing and each change. A slow reader gets only the newest.
func (r *roster) subscribe() (updates <-chan listing, leave func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	channel := make(chan listing, 1)
	if r.subscribers = append(r.subscribers, channel); len(r.subscribers) == 1 {
		var ctx context.Context
		ctx, r.stop = context.WithCancel(context.Background())
		go watchRegistry(ctx, r.registry, func(l listing) { r.publish(ctx, l) })
	} else if r.latest != nil {
		channel <- *r.latest
	}
	return channel, func() { r.unsubscribe(channel) }
}

func (r *roster) unsubscribe(channel chan listing) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.subscribers = slices.DeleteFunc(r.subscribers, func(other chan listing) bool { return other == channel })
	if len(r.subscribers) == 0 {
		r.stop()
		r.latest = nil
	}
}

func (r *roster) publish(ctx context.Context, l listing) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ctx.Err() != nil || reflect.DeepEqual(r.latest, &l) {
		return
	}
	r.latest = &l
	for _, channel := range r.subscribers {
		select {
		case <-channel:
		default:
		}
		channel <- l
	}
}
