package mcpserver

import (
	"context"
	"strings"
	"sync"
	"unicode"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/porthole-mcp/porthole/tools"
)

const maxClientName = 60

// peer is what the client of a request has said of itself, at initialize or in the request.
type peer struct {
	name         string
	session      string // empty if it has none
	capabilities mcp.ClientCapabilities
}

func peerOf(ctx context.Context) (p peer) {
	session := server.ClientSessionFromContext(ctx)
	if session != nil {
		p.session = session.SessionID()
	}
	if known, ok := session.(server.SessionWithClientInfo); ok {
		p.name, p.capabilities = known.GetClientInfo().Name, known.GetClientCapabilities()
	}
	if protocol := server.RequestProtocolInfoFromContext(ctx); protocol != nil && protocol.Modern {
		if p.capabilities = *protocol.ClientCapabilities; protocol.ClientInfo != nil {
			p.name = protocol.ClientInfo.Name
		}
	}
	return p
}

// isNamed reports whether the name that a client gives starts with these words, which hyphens join.
func isNamed(given, words string) bool {
	return strings.HasPrefix(strings.ReplaceAll(strings.ToLower(given), " ", "-")+"-", words+"-")
}

// client is what is kept of a peer between its calls.
type client struct {
	service *tools.Service
	roots   roots
}

type clients struct {
	service *tools.Service
	known   sync.Map // session id, or name → *client
}

// of gives each session its own place in the terminals' output, and its own lines. Clients that have no
// session share those with all of the same name.
func (all *clients) of(p peer) *client {
	name := clientName(p.name)
	key, create := "name "+name, all.service.Client
	if p.session != "" {
		key, create = p.session, all.service.Session
	} else if p.name == "" {
		key, create = "", func(string) *tools.Service { return all.service }
	}
	found, known := all.known.Load(key)
	if !known {
		found, _ = all.known.LoadOrStore(key, &client{service: create(name)})
	}
	return found.(*client)
}

// clientName is the name that a client has given itself, unless that would pass for a person's.
func clientName(given string) string {
	name := []rune(strings.Join(strings.FieldsFunc(given, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	if len(name) == 0 || strings.EqualFold(string(name), "person") {
		return "agent"
	}
	return string(name[:min(len(name), maxClientName)])
}
