package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/porthole-mcp/porthole/tools"
)

const (
	jsonType      = "application/json"
	textType      = "text/plain"
	resourceChars = 50_000
)

// reader returns the service for a request that is no tool's.
func (a *adapter) reader(ctx context.Context) *tools.Service {
	p := peerOf(ctx)
	c := a.clients.of(p)
	if p.capabilities.Roots == nil || p.session == "" {
		return c.service
	}
	if !server.IsModernRequest(ctx) {
		c.roots.ask(ctx)
	}
	return c.inKnownRoots()
}

func resourceNotFound(ctx context.Context, uri string, cause error) error {
	code := mcp.RESOURCE_NOT_FOUND
	if server.IsModernRequest(ctx) {
		code = mcp.INVALID_PARAMS
	}
	return server.NewHandlerError(codedError{cause, code, map[string]string{"uri": uri}})
}

func (a *adapter) addResources(s *server.MCPServer) {
	addJSON := func(uri, name, description string, get func(context.Context) (any, error)) {
		resource := mcp.NewResource(uri, name, mcp.WithResourceDescription(description), mcp.WithMIMEType(jsonType))
		s.AddResource(resource, func(ctx context.Context, _ mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
			value, err := get(ctx)
			if err != nil {
				return nil, err
			}
			text, err := json.Marshal(value)
			return []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: jsonType, Text: string(text)}}, err
		})
	}
	addJSON("terminal://list", "terminal-list", "This project's terminals", func(ctx context.Context) (any, error) {
		result, err := a.reader(ctx).Call(ctx, "list_terminals", nil) // which keeps to the size of a reply
		if result.IsError {
			err = errors.New(result.Text)
		}
		return result.Structured, err
	})
	addJSON("terminal://stats", "terminal-stats", "Counts of terminals and lines, and the settings", func(ctx context.Context) (any, error) {
		return a.reader(ctx).ManagerStats(ctx)
	})

	output := mcp.NewResourceTemplate("terminal://output/{terminalId}", "terminal-output",
		mcp.WithTemplateDescription("A terminal's last 1000 lines"), mcp.WithTemplateMIMEType(textType))
	s.AddResourceTemplate(output, func(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		refs, _ := request.Params.Arguments["terminalId"].([]string) // a comma in a name splits it
		read, err := a.reader(ctx).ReadTerminal(ctx, tools.ReadTerminalRequest{TerminalID: strings.Join(refs, ","), MaxChars: resourceChars})
		if errors.Is(err, tools.ErrNotFound) {
			return nil, resourceNotFound(ctx, request.Params.URI, err)
		}
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: request.Params.URI, MIMEType: textType, Text: read.Output}}, err
	})
}
