// Package mcpserver offers a [tools.Service] over the Model Context Protocol.
package mcpserver

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/porthole-mcp/porthole/internal/settings"
	"github.com/porthole-mcp/porthole/internal/version"
	"github.com/porthole-mcp/porthole/tools"
)

const (
	progressInterval = time.Second
	maxClientName    = 60
)

const instructions = `Porthole gives you named terminals that outlive this session, in windows that the user can watch and type in.
- Start with terminal_create_or_get(name). Every tool takes a terminal's name or id; terminal_list shows what already runs.
- Run commands with terminal_run: it returns the output and exit code when the command ends. Do not poll or sleep.
- For a server or watcher, use a terminal of its own and pass wait_for or wait_for_port. terminal_wait goes on waiting.
- On needs_input, answer with terminal_send_input, or terminal_send_keys for menus, pagers, editors and ctrl+c. For a password, call terminal_show so that the user types it.
- Long output is cut in the middle: terminal_search finds lines, and terminal_get_output(since) pages.
- terminal_close ends a terminal with all its processes. Leave running what the user still needs.`

// New returns an MCP server with the service's tools, for any of mcp-go's transports.
func New(service *tools.Service) *server.MCPServer { return newServer(service, &server.Hooks{}) }

func newServer(service *tools.Service, hooks *server.Hooks, more ...server.ServerOption) *server.MCPServer {
	config, _ := settings.Load() // the service has checked them
	a := &adapter{service: service}
	if config.Debug {
		a.debug = log.New(os.Stderr, "[MCP-DEBUG] ", log.Ltime|log.Lmicroseconds)
		hooks.AddBeforeAny(func(_ context.Context, id any, method mcp.MCPMethod, _ any) { a.debug.Printf("%s (id %v)", method, id) })
		a.debug.Printf("porthole %s, terminals in %s", version.String(), service.Home())
	}
	hooks.AddOnUnregisterSession(func(_ context.Context, session server.ClientSession) { a.clients.Delete(session.SessionID()) })

	options := []server.ServerOption{
		server.WithToolCapabilities(false), server.WithResourceCapabilities(false, false), server.WithPromptCapabilities(false),
		server.WithLogging(), server.WithRecovery(), server.WithResourceRecovery(), server.WithHooks(hooks),
	}
	selected := service.Tools()
	if len(selected) > 0 && selected[0].Name == "terminal_create_or_get" {
		options = append(options, server.WithInstructions(instructions))
	}
	s := server.NewMCPServer("porthole", version.String(), append(options, more...)...)
	for _, tool := range selected {
		s.AddTool(describe(tool), a.call)
	}
	addResources(s, service)
	addPrompts(s)
	return s
}

func describe(tool tools.Tool) mcp.Tool {
	schema, _ := json.Marshal(tool.Schema()) // plain maps and strings
	described := mcp.NewToolWithRawSchema(tool.Name, tool.Description, schema)
	described.Annotations = mcp.ToolAnnotation{
		Title:        tool.Title,
		ReadOnlyHint: &tool.ReadOnly, DestructiveHint: &tool.Destructive, IdempotentHint: &tool.Idempotent, OpenWorldHint: &tool.OpenWorld,
	}
	return described
}

type adapter struct {
	service *tools.Service
	clients sync.Map // session id → *tools.Service
	debug   *log.Logger
}

// client gives each session its own place in the terminals' output, and its own lines. Clients that have no
// session share those with all of the same name.
func (a *adapter) client(ctx context.Context) *tools.Service {
	session := server.ClientSessionFromContext(ctx)
	var info mcp.Implementation
	if named, ok := session.(server.SessionWithClientInfo); ok {
		info = named.GetClientInfo()
	}
	if protocol := server.RequestProtocolInfoFromContext(ctx); protocol != nil && protocol.ClientInfo != nil {
		info = *protocol.ClientInfo
	}
	name := clientName(info.Name)
	key, create := "name "+name, a.service.Client
	if session != nil && session.SessionID() != "" {
		key, create = session.SessionID(), a.service.Session
	} else if info.Name == "" {
		return a.service
	}
	client, known := a.clients.Load(key)
	if !known {
		client, _ = a.clients.LoadOrStore(key, create(name))
	}
	return client.(*tools.Service)
}

// clientName is the name that a client has given itself, unless that would pass for a person's.
func clientName(given string) string {
	name := []rune(strings.Join(strings.FieldsFunc(given, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	if len(name) == 0 || strings.EqualFold(string(name), "person") {
		return "agent"
	}
	return string(name[:min(len(name), maxClientName)])
}

func (a *adapter) call(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	started, name := time.Now(), request.Params.Name
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		defer reportProgress(ctx, name, meta.ProgressToken)()
	}
	result, err := a.client(ctx).Call(ctx, name, request.GetArguments())
	if a.debug != nil { // never the arguments: they may hold a password
		a.debug.Printf("%s took %v (failed: %t)", name, time.Since(started), err != nil || result.IsError)
	}
	if err != nil {
		return nil, invalidParams(err)
	}
	content := []mcp.Content{mcp.NewTextContent(result.Text)}
	if len(result.Image) > 0 {
		content = append(content, mcp.NewImageContent(base64.StdEncoding.EncodeToString([]byte(result.Image)), "image/png"))
	}
	return &mcp.CallToolResult{Content: content, StructuredContent: result.Structured, IsError: result.IsError}, nil
}

// paramsError is a malformed call, which JSON-RPC has a code for.
type paramsError struct{ error }

func (e paramsError) JSONRPCError() mcp.JSONRPCError {
	return mcp.JSONRPCError{Error: mcp.NewJSONRPCErrorDetails(mcp.INVALID_PARAMS, "Invalid arguments: "+e.Error(), nil)}
}

func invalidParams(err error) error { return server.NewHandlerError(paramsError{err}) }

// reportProgress tells the client that a long call is alive, which also keeps some from timing out.
func reportProgress(ctx context.Context, tool string, token mcp.ProgressToken) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		ticks := time.NewTicker(progressInterval)
		defer ticks.Stop()
		for seconds := 1; ; seconds++ {
			select {
			case <-ctx.Done():
				return
			case <-ticks.C:
				_ = server.ServerFromContext(ctx).SendNotificationToClient(ctx, "notifications/progress", map[string]any{
					"progressToken": token, "progress": seconds, "message": fmt.Sprintf("%s has waited %d s", tool, seconds),
				})
			}
		}
	}()
	return stop
}
