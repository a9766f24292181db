// Package installers adds Porthole to the config files of MCP clients, takes it out again, and checks the result.
package installers

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/installers/internal/configfile"
)

// entryName is the name of Porthole's entry among a client's servers.
const entryName = "porthole"

// client is all that the installer, the doctor and docs/clients.md know of one MCP client.
type client struct {
	id, title string
	program   string // its command, which shows that it is installed before it has any settings
	format    configfile.Format
	key       string // the setting that holds its servers
	typed     bool   // its entries say "type": "stdio"
	byFolder  bool   // its user file also has servers for single folders, under "projects"
	desktop   carrier
	refuses   []configfile.Quirk
	places    func(system) []place // the first is the usual one
	project   string               // its file in a project, if it reads one
	next      string               // what the user does after a change
}

func clients() []client {
	utf8Only := []configfile.Quirk{configfile.UTF16}
	strictJSON := []configfile.Quirk{configfile.UTF16, configfile.ByteOrderMark, configfile.Comments, configfile.TrailingCommas}
	return []client{
		{
			id: "claude-desktop", title: "Claude Desktop", format: configfile.JSON, key: "mcpServers",
			desktop: byValue, refuses: strictJSON, places: claudeDesktopPlaces,
			next: "Quit Claude Desktop and open it again.",
		},
		{
			id: "claude-code", title: "Claude Code", program: "claude", format: configfile.JSON, key: "mcpServers",
			typed: true, byFolder: true, desktop: inherited, places: claudeCodePlaces, project: ".mcp.json",
			refuses: []configfile.Quirk{configfile.UTF16, configfile.Comments, configfile.TrailingCommas},
			next:    "Start a new Claude Code session; /mcp lists the server.",
		},
		{
			id: "cursor", title: "Cursor", program: "cursor", format: configfile.JSON, key: "mcpServers",
			desktop: byReference, refuses: utf8Only, project: ".cursor/mcp.json",
			places: func(s system) []place { return []place{in(filepath.Join(s.home, ".cursor"), "mcp.json")} },
			next:   "Restart Cursor.",
		},
		{
			id: "cline", title: "Cline", program: "cline", format: configfile.JSON, key: "mcpServers",
			desktop: byReference, refuses: strictJSON, places: clinePlaces,
			next: "Restart the editor that Cline runs in.",
		},
		{
			id: "windsurf", title: "Windsurf", program: "windsurf", format: configfile.JSON, key: "mcpServers",
			desktop: byReference, refuses: utf8Only,
			places: func(s system) []place {
				return []place{in(filepath.Join(s.home, ".codeium/windsurf"), "mcp_config.json")}
			},
			next: "Restart Windsurf.",
		},
		{
			id: "vscode", title: "VS Code", program: "code", format: configfile.JSON, key: "servers",
			typed: true, desktop: inherited, refuses: utf8Only, project: ".vscode/mcp.json",
			places: func(s system) []place {
				return []place{in(filepath.Join(s.apps(), "Code/User"), "mcp.json"), in(filepath.Join(s.apps(), "Code - Insiders/User"), "mcp.json")}
			},
			next: `Start it from "MCP: List Servers" in VS Code.`,
		},
		{
			id: "codex", title: "Codex", program: "codex", format: configfile.TOML, key: "mcp_servers",
			desktop: byName, refuses: utf8Only, project: ".codex/config.toml",
			places: func(s system) []place {
				return []place{in(s.dir("CODEX_HOME", filepath.Join(s.home, ".codex")), "config.toml")}
			},
			next: "Start a new Codex session; /mcp lists the server.",
		},
		{
			id: "gemini", title: "Gemini CLI", program: "gemini", format: configfile.JSON, key: "mcpServers",
			desktop: byExpansion, project: ".gemini/settings.json",
			refuses: []configfile.Quirk{configfile.UTF16, configfile.ByteOrderMark, configfile.TrailingCommas},
			places: func(s system) []place {
				return []place{in(filepath.Join(s.dir("GEMINI_CLI_HOME", s.home), ".gemini"), "settings.json")}
			},
			next: "Start a new Gemini CLI session in a trusted folder; /mcp lists the server.",
		},
	}
}

func claudeCodePlaces(s system) []place {
	return []place{{
		sign: s.dir("CLAUDE_CONFIG_DIR", filepath.Join(s.home, ".claude")),
		file: filepath.Join(s.dir("CLAUDE_CONFIG_DIR", s.home), ".claude.json"),
	}}
}

// claudeDesktopPlaces knows that the Microsoft Store's build has a private copy of %APPDATA%. It reads
// the real one until it has a file of its own, so making that file would hide the user's other servers.
func claudeDesktopPlaces(s system) []place {
	const name = "claude_desktop_config.json"
	usual := in(filepath.Join(s.apps(), "Claude"), name)
	places := []place{usual}
	if s.os != "windows" {
		return places
	}
	packages := filepath.Join(s.dir("LOCALAPPDATA", filepath.Join(s.home, "AppData/Local")), "Packages")
	for _, folder := range s.folders(packages, "*Claude_*") {
		if store := in(folder, "LocalCache/Roaming/Claude/"+name); exists(store.file) || !exists(usual.file) {
			places = append(places, store)
		}
	}
	return places
}

func clinePlaces(s system) []place {
	const name = "settings/cline_mcp_settings.json"
	var places []place
	for _, editor := range []string{"Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"} {
		places = append(places, in(filepath.Join(s.apps(), editor, "User/globalStorage/saoudrizwan.claude-dev"), name))
	}
	return append(places, in(filepath.Join(s.home, ".cline"), "data/"+name))
}

// ClientNames lists the names that Install and Uninstall take.
func ClientNames() []string {
	var names []string
	for _, c := range clients() {
		names = append(names, c.id)
	}
	return names
}

// clientNamed also takes a client's title, in any case and with any separators.
func clientNamed(name string) (client, error) {
	plain := strings.NewReplacer(" ", "", "-", "", "_", "").Replace
	wanted := plain(strings.ToLower(name))
	all := clients()
	i := slices.IndexFunc(all, func(c client) bool {
		return wanted == plain(c.id) || wanted == plain(strings.ToLower(c.title))
	})
	if i < 0 {
		return client{}, fmt.Errorf("unknown client %q: choose from %s", name, strings.Join(ClientNames(), ", "))
	}
	return all[i], nil
}
