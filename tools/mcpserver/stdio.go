package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/porthole-mcp/porthole/tools"
)

const (
	// workers is mcp-go's most. With its default of five, five waiting calls would stall all others.
	workers = 100
	// turnPatience frees a queue whose head never reached a tool.
	turnPatience = 30 * time.Second
	// lastCalls is how long the calls under way get once the input has ended, which cancels them.
	lastCalls = time.Second
)

// ServeStdio serves one client until its input ends or the context does. A process can serve one at a time.
func ServeStdio(ctx context.Context, service *tools.Service, in io.Reader, out io.Writer) error {
	out = &sharedWriter{out: out}
	order := &inputOrder{in: lineReader{bufio.NewReader(in), out}, turns: map[string]*turn{}, last: map[string]*turn{}}
	hooks := &server.Hooks{}
	hooks.AddBeforeCallTool(func(_ context.Context, id any, _ *mcp.CallToolRequest) { order.await(id) })
	hooks.AddOnSuccess(func(_ context.Context, id any, _ mcp.MCPMethod, _, _ any) { order.release(id) })
	hooks.AddOnError(func(_ context.Context, id any, _ mcp.MCPMethod, _ any, _ error) { order.release(id) })
	stdio := server.NewStdioServer(newServer(service, hooks))
	server.WithWorkerPoolSize(workers)(stdio)
	server.WithQueueSize(10_000)(stdio)
	if err := stdio.Listen(ctx, order, out); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// inputOrder makes calls that type into one terminal run in the order in which they were sent.
// mcp-go hands calls to its workers in no fixed order, so the order is noted as they are read.
type inputOrder struct {
	in   lineReader
	line []byte

	mu    sync.Mutex
	turns map[string]*turn // by request id
	last  map[string]*turn // by terminal
}

type turn struct {
	terminal    string
	after, done chan struct{}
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
	var call struct {
		ID     any
		Method string
		Params struct {
			Name      string
			Arguments struct {
				SessionID  string `json:"session_id"`
				TerminalID string `json:"terminalId"`
			}
		}
	}
	if json.Unmarshal(line, &call) != nil || call.ID == nil || call.Method != string(mcp.MethodToolsCall) {
		return
	}
	t := &turn{terminal: call.Params.Arguments.SessionID + call.Params.Arguments.TerminalID, done: make(chan struct{})}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.turns[idKey(call.ID)] = t
	switch call.Params.Name {
	case "terminal_send_input", "terminal_send_keys", "write_terminal":
		if before := o.last[t.terminal]; before != nil {
			t.after = before.done
		}
		o.last[t.terminal] = t
	}
}

// awaitCalls lets a script that pipes in its requests and closes the pipe have its answers.
func (o *inputOrder) awaitCalls() {
	o.mu.Lock()
	turns := slices.Collect(maps.Values(o.turns))
	o.mu.Unlock()
	limit := time.After(lastCalls)
	for _, t := range turns {
		select {
		case <-t.done:
		case <-limit:
			return
		}
	}
}

func idKey(id any) string {
	if number, ok := id.(float64); ok {
		id = int64(number)
	}
	return fmt.Sprint(id)
}

func (o *inputOrder) await(id any) {
	o.mu.Lock()
	t := o.turns[idKey(id)]
	o.mu.Unlock()
	if t != nil && t.after != nil {
		select {
		case <-t.after:
		case <-time.After(turnPatience):
		}
	}
}

func (o *inputOrder) release(id any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if t := o.turns[idKey(id)]; t != nil {
		close(t.done)
		delete(o.turns, idKey(id))
		if o.last[t.terminal] == t {
			delete(o.last, t.terminal)
		}
	}
}
