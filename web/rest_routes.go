package web

import (
	"context"
	"net/http"

	"github.com/porthole-mcp/porthole/tools"
)

func routes() []route { return toolRoutes() }

// toolRoutes take the arguments and give the results of the MCP tools of the same names.
func toolRoutes() []route {
	return []route{
		operation(route{
			method: http.MethodPost, path: "/terminals/{id}/run", name: "runCommand",
			summary: "Run a command and wait for its output and exit code", failure: "Failed to run command",
		}, (*tools.Service).Run),
		operation(route{
			method: http.MethodPost, path: "/terminals/{id}/wait", name: "waitForTerminal",
			summary: "Wait for the command's end, a pattern, a port or quiet", failure: "Failed to wait for terminal",
		}, (*tools.Service).Wait),
		operation(route{
			method: http.MethodPost, path: "/terminals/{id}/keys", name: "sendKeys",
			summary: "Press keys and get the screen", failure: "Failed to send keys",
		}, (*tools.Service).SendKeys),
		operation(route{
			method: http.MethodPost, path: "/terminals/{id}/show", name: "showTerminal",
			summary: "Open a window on a terminal", failure: "Failed to show terminal",
		}, (*tools.Service).Show),
		operation(route{
			method: http.MethodGet, path: "/terminals/{id}/screen", name: "getScreen",
			summary: "Get the screen as a person sees it", failure: "Failed to read screen",
		}, (*tools.Service).Screen),
		operation(route{
			method: http.MethodGet, path: "/terminals/{id}/search", name: "searchOutput",
			summary: "Find lines in the whole history", failure: "Failed to search terminal",
		}, (*tools.Service).Search),
		operation(route{
			method: http.MethodGet, path: "/terminals/{id}/history", name: "listCommands",
			summary: "List the commands that have run", failure: "Failed to list commands",
		}, listCommands),
	}
}

type terminalRef struct {
	ID string `json:"terminalId"`
}

type commandList struct {
	Commands []tools.Command `json:"commands"`
}

func listCommands(s *tools.Service, ctx context.Context, terminal terminalRef) (commandList, error) { //nolint:revive // the order of a method expression
	commands, err := s.History(ctx, terminal.ID)
	return commandList{commands}, err
}
