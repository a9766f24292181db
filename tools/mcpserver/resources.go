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

func addResources(s *server.MCPServer, service *tools.Service) {
	addJSON := func(uri, name, description string, get func(context.Context) (any, error)) {
		resource := mcp.NewResource(uri, name, mcp.WithResourceDescription(description), mcp.WithMIMEType(jsonType))
		s.AddResource(resource, func(ctx context.Context, _ mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
			value, err := get(ctx)
			if err != nil {
				return nil, err
			}
			text, err := json.MarshalIndent(value, "", "  ")
			return []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: jsonType, Text: string(text)}}, err
		})
	}
	addJSON("terminal://list", "terminal-list", "This project's terminals", func(ctx context.Context) (any, error) {
		result, err := service.Call(ctx, "list_terminals", nil) // which keeps to the size of a reply
		if result.IsError {
			err = errors.New(result.Text)
		}
		return result.Structured, err
	})
	addJSON("terminal://stats", "terminal-stats", "Counts of terminals and lines, and the settings", func(ctx context.Context) (any, error) {
		return service.ManagerStats(ctx)
	})

	output := mcp.NewResourceTemplate("terminal://output/{terminalId}", "terminal-output",
		mcp.WithTemplateDescription("A terminal's last 1000 lines"), mcp.WithTemplateMIMEType(textType))
	s.AddResourceTemplate(output, func(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		refs, _ := request.Params.Arguments["terminalId"].([]string) // a comma in a name splits it
		read, err := service.ReadTerminal(ctx, tools.ReadTerminalRequest{TerminalID: strings.Join(refs, ","), MaxChars: resourceChars})
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: request.Params.URI, MIMEType: textType, Text: read.Output}}, err
	})
}
