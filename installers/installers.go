// Package installers adds Porthole to the config files of MCP clients, takes it out again, and checks the result.
package installers

import "github.com/porthole-mcp/porthole/installers/internal/clients"

// entryName is the name of Porthole's entry among a client's servers.
const entryName = "porthole"

// ClientNames lists the names that Install and Uninstall take.
func ClientNames() []string { return clients.Names() }
