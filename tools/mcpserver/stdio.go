package mcpserver

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/porthole-mcp/porthole/internal/caller"
	"github.com/porthole-mcp/porthole/internal/turn"
	"github.com/porthole-mcp/porthole/tools"
)

const (
	// workers is mcp-go's most. With its default of five, five waiting calls would stall all others.
	workers = 100
	// lastCalls is how long the calls under way get once the input has ended, which cancels them.
	lastCalls = time.Second

	idHeader = "Request-Id"
)

// ServeStdio serves one client until its input ends or the context does. A process can serve one at a time.
func ServeStdio(ctx context.Context, service *tools.Service, in io.Reader, out io.Writer) error {
	out = &sharedWriter{out: out}
	order := &inputOrder{in: lineReader{bufio.NewReader(in), out}, calls: map[string]*call{}}
	order.replies = &replies{out: out, unanswered: map[string]*caller.Call{}}
	hooks := &server.Hooks{}
	// A tool's handler is not given the request's id.
	hooks.AddBeforeCallTool(func(_ context.Context, id any, request *mcp.CallToolRequest) {
		request.Header = http.Header{idHeader: {idKey(id)}}
	})
	hooks.AddOnSuccess(func(_ context.Context, id any, _ mcp.MCPMethod, _, _ any) { order.release(id) })
	hooks.AddOnError(func(_ context.Context, id any, _ mcp.MCPMethod, _ any, _ error) { order.release(id) })
	stdio := server.NewStdioServer(newServer(service, hooks, server.WithToolHandlerMiddleware(order.withTurn)))
	server.WithWorkerPoolSize(workers)(stdio)
	server.WithQueueSize(10_000)(stdio)
	if err := stdio.Listen(ctx, order, order.replies); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// inputOrder makes calls to one terminal take effect in the order in which they were sent.
// mcp-go hands calls to its workers in no fixed order, so the order is noted as they are read.
type inputOrder struct {
	in      lineReader
	line    []byte
	replies *replies

	queue turn.Queue
	mu    sync.Mutex
	calls map[string]*call // those under way, by request id
}

type call struct {
	turn   *turn.Turn // nil if it names no terminal
	caller *caller.Call
	done   chan struct{}
}

func (o *inputOrder) Read(p []byte) (int, error) {
	if len(o.line) == 0 {
		var err error
		if o.line, err = o.in.next(); len(o.line) == 0 {
			o.awaitCalls()
			return 0, err
		}
		o.note(o.line)
	}
	n := copy(p, o.line)
	o.line = o.line[n:]
	return n, nil
}

func (o *inputOrder) note(line []byte) {
	var message struct {
		ID     any
		Method string
		Params struct {
			RequestID any
			Arguments struct {
				SessionID  string `json:"session_id"`
				TerminalID string `json:"terminalId"`
				Name       string `json:"name"`
			}
		}
	}
	_ = json.Unmarshal(line, &message) // an argument of another type is the tool's to refuse
	if message.Method == string(mcp.MethodNotificationCancelled) {
		o.replies.cancel(idKey(message.Params.RequestID))
	}
	if message.ID == nil || message.Method != string(mcp.MethodToolsCall) {
		return
	}
	o.release(message.ID) // a client that uses an id twice must not leave a turn open for good
	c, named := &call{caller: o.replies.expect(idKey(message.ID)), done: make(chan struct{})}, message.Params.Arguments
	if terminal := cmp.Or(named.SessionID, named.TerminalID, named.Name); terminal != "" {
		c.turn = o.queue.Take(terminal)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.calls[idKey(message.ID)] = c
}

// awaitCalls lets a script that pipes in its requests and closes the pipe have its answers.
func (o *inputOrder) awaitCalls() {
	o.mu.Lock()
	calls := slices.Collect(maps.Values(o.calls))
	o.mu.Unlock()
	limit := time.After(lastCalls)
	for _, c := range calls {
		select {
		case <-c.done:
		case <-limit:
			return
		}
	}
}

func idKey(id any) string {
	if number, ok := id.(float64); ok {
		id = int64(number)
	}
	return fmt.Sprintf("%#v", id)
}

func (o *inputOrder) withTurn(next server.ToolHandlerFunc) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		o.mu.Lock()
		if c := o.calls[request.Header.Get(idHeader)]; c != nil {
			ctx = caller.With(turn.With(ctx, c.turn), c.caller)
		}
		o.mu.Unlock()
		return next(ctx, request)
	}
}

func (o *inputOrder) release(id any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if c := o.calls[idKey(id)]; c != nil {
		c.turn.End()
		close(c.done)
		delete(o.calls, idKey(id))
	}
}
