package capture

import (
	"context"
	"iter"
	"slices"
	"sync"
)

// listing is every terminal that is kept, closed ones too, oldest first.
type listing struct {
	statuses []Status
	err      error
}

// Roster is all terminals at a glance. It shares one watch among its readers, and has none while nobody looks.
type Roster struct {
	registry *Registry

	mu          sync.Mutex
	subscribers []chan listing
	latest      *listing
	stop        context.CancelFunc
}

// NewRoster returns a roster of the registry's terminals. It needs no closing.
func NewRoster(registry *Registry) *Roster { return &Roster{registry: registry} }

// Watch yields every terminal that is kept, oldest first, now and after each probe until ctx ends.
// Readers share the list, and must not change it. An error comes with the last list that could be read.
func (r *Roster) Watch(ctx context.Context) iter.Seq2[[]Status, error] {
	return func(yield func([]Status, error) bool) {
		updates := r.subscribe()
		defer r.unsubscribe(updates)
		for {
			select {
			case <-ctx.Done():
				return
			case l := <-updates:
				if !yield(l.statuses, l.err) {
					return
				}
			}
		}
	}
}

// subscribe delivers the present listing and each change. A slow reader gets only the newest.
func (r *Roster) subscribe() chan listing {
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
	return channel
}

func (r *Roster) unsubscribe(channel chan listing) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.subscribers = slices.DeleteFunc(r.subscribers, func(other chan listing) bool { return other == channel })
	if len(r.subscribers) == 0 {
		r.stop()
		r.latest = nil
	}
}

func (r *Roster) publish(ctx context.Context, l listing) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ctx.Err() != nil {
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
