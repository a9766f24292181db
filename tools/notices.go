package tools

import (
	"context"
	"encoding/json"
	"strings"
	"sync"

	"github.com/porthole-mcp/porthole/internal/amend"
	"github.com/porthole-mcp/porthole/internal/caller"
	"github.com/porthole-mcp/porthole/tools/internal/notice"
)

// Notices returns up to five sentences about the terminals that this client has used, each only once: a command
// has ended, a question waits, a person has run, interrupted or paused something. It asks no terminal, as they
// are followed in the background from the first call of it on. Call adds them to its replies.
func (s *Service) Notices(ctx context.Context) []string {
	texts, undo := s.notices.Take()
	if len(texts) > 0 {
		caller.Of(ctx).IfDropped(undo)
	}
	return texts
}

// newInbox keeps no reference to a service, so that its watches end once the client is forgotten.
func newInbox(client string, places *sync.Map) *notice.Inbox {
	return notice.NewInbox(client, func(id string) notice.Told {
		stored, _ := places.Load(id)
		p, _ := stored.(place)
		return p.told
	})
}

// amended adds a note and notices to both forms of a result.
func (r Result) amended(note string, notices []string) Result {
	if note == "" && len(notices) == 0 {
		return r
	}
	r.Structured = amend.Reply(r.Structured, note, notices)
	if strings.HasPrefix(r.Text, "{") && json.Valid([]byte(r.Text)) {
		r.Text = jsonResult(amend.Reply(json.RawMessage(r.Text), note, notices)).Text
		return r
	}
	r.Text = joinOutput(r.Text, note)
	for _, text := range notices {
		r.Text += "\n[notice] " + text
	}
	return r
}
