package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/porthole-mcp/porthole/internal/caller"
)

// replies is the server's end of stdio. It keeps back the reply to a cancelled call, which mcp-go would send.
type replies struct {
	out io.Writer

	mu         sync.Mutex
	unanswered map[string]*caller.Call // by request id
}

func (r *replies) expect(id string) *caller.Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unanswered[id] = &caller.Call{}
	return r.unanswered[id]
}

// cancel does nothing once the reply has gone: OpenCode cancels each call whose reply it has used.
func (r *replies) cancel(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if call := r.unanswered[id]; call != nil {
		call.Drop()
	}
}

// Write takes one whole message.
func (r *replies) Write(message []byte) (int, error) {
	id := replyID(message)
	r.mu.Lock()
	call := r.unanswered[id]
	delete(r.unanswered, id)
	r.mu.Unlock()
	if call != nil && call.Dropped() {
		return len(message), nil
	}
	return r.out.Write(message)
}

// replyID is "" for a message that is no reply. It reads no further than the start of a result, which may be long.
func replyID(message []byte) (id string) {
	decoder := json.NewDecoder(bytes.NewReader(message))
	for _, err := decoder.Token(); err == nil; {
		key, _ := decoder.Token()
		if key == "result" || key == "error" {
			return id
		}
		var value any
		if err = decoder.Decode(&value); key == "id" {
			id = idKey(value)
		}
	}
	return ""
}

// dropIfCancelled is for HTTP, where a client may also cancel by closing the connection.
func dropIfCancelled(next server.ToolHandlerFunc) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result, err := next(ctx, request)
		if ctx.Err() != nil {
			caller.Of(ctx).Drop()
		}
		return result, err
	}
}

// withoutCancelledReply ends the response to a cancelled call with no message in it.
func withoutCancelledReply(w http.ResponseWriter, r *http.Request) (http.ResponseWriter, *http.Request) {
	call := &caller.Call{}
	return &response{ResponseWriter: w, call: call}, r.WithContext(caller.With(r.Context(), call))
}

type response struct {
	http.ResponseWriter
	call *caller.Call
}

func (r *response) WriteHeader(status int) {
	if r.call.Dropped() {
		r.Header().Set("Content-Type", "text/event-stream") // which, unlike JSON, may be empty
	}
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) Write(data []byte) (int, error) {
	if r.call.Dropped() {
		return len(data), nil
	}
	return r.ResponseWriter.Write(data)
}

func (r *response) Flush() { _ = http.NewResponseController(r.ResponseWriter).Flush() }

func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }
