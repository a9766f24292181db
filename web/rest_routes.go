package web

import (
	"net/http"
	"slices"

	"github.com/porthole-mcp/porthole/tools"
)

func routes() []route {
	return slices.Concat(lifeRoutes(new(healthCache)), terminalRoutes(), toolRoutes(), sessionRoutes())
}

// lifeRoutes make, count and end terminals. These and terminalRoutes are persistent-terminal-mcp's,
// down to the words of a failure and its 400 for an unknown terminal.
func lifeRoutes(health *healthCache) []route {
	return []route{
		health.changedBy(toolOperation(route{
			method: http.MethodPost, path: "/terminals", name: "createTerminal", status: http.StatusCreated,
			summary: "Create a terminal", failure: "Failed to create terminal",
		}, (*tools.Service).CreateTerminal)),
		operation(route{
			method: http.MethodGet, path: "/terminals", name: "listTerminals",
			summary: "List terminals", failure: "Failed to list terminals",
		}, listTerminals),
		operation(route{
			method: http.MethodGet, path: "/terminals/{id}", name: "getTerminal",
			summary: "Describe a terminal", failure: "Failed to get terminal",
		}, getTerminal),
		health.changedBy(operation(route{
			method: http.MethodDelete, path: "/terminals/{id}", name: "killTerminal", unknown: http.StatusBadRequest,
			summary: "End a terminal and all its processes", failure: "Failed to terminate terminal", apiFailure: "Failed to kill terminal",
		}, killTerminal)),
		operation(route{
			method: http.MethodGet, path: "/stats", name: "getStats",
			summary: "Count terminals and lines, and give the settings", failure: "Failed to get stats",
		}, getStats),
		operation(route{
			method: http.MethodGet, path: "/health", name: "getHealth", open: true,
			summary: "Say that the server is up; needs no token", failure: "Failed to check health",
		}, health.answer),
	}
}

func terminalRoutes() []route {
	return []route{
		operation(route{
			method: http.MethodPost, path: "/terminals/{id}/input", name: "writeInput", unknown: http.StatusBadRequest,
			summary: "Type into a terminal and return at once", failure: "Failed to write to terminal", require: requireText,
		}, writeInput),
		operation(route{
			method: http.MethodGet, path: "/terminals/{id}/output", name: "readOutput", unknown: http.StatusBadRequest,
			summary: "Read a terminal's output", failure: "Failed to read terminal output",
		}, readOutput),
		operation(route{
			method: http.MethodGet, path: "/terminals/{id}/stats", name: "getTerminalStats", unknown: http.StatusBadRequest,
			summary: "Measure a terminal's output", failure: "Failed to get terminal stats",
		}, getTerminalStats),
		operation(route{
			method: http.MethodPut, path: "/terminals/{id}/resize", name: "resizeTerminal", unknown: http.StatusBadRequest,
			summary: "Resize a terminal", failure: "Failed to resize terminal", require: requireSize,
		}, resizeTerminal),
	}
}

// toolRoutes take the arguments and give the results of the MCP tools of the same names.
func toolRoutes() []route {
	return []route{
		tool(route{
			method: http.MethodPost, path: "/terminals/{id}/run", name: "runCommand",
			summary: "Run a command and wait for its output and exit code", failure: "Failed to run command",
		}, (*tools.Service).Run),
		tool(route{
			method: http.MethodPost, path: "/terminals/{id}/wait", name: "waitForTerminal",
			summary: "Wait for the command's end, a pattern, a port or quiet", failure: "Failed to wait for terminal",
		}, (*tools.Service).Wait),
		tool(route{
			method: http.MethodPost, path: "/terminals/{id}/keys", name: "sendKeys",
			summary: "Press keys and get the screen", failure: "Failed to send keys",
		}, (*tools.Service).SendKeys),
		tool(route{
			method: http.MethodPost, path: "/terminals/{id}/show", name: "showTerminal",
			summary: "Open a window on a terminal", failure: "Failed to show terminal",
		}, (*tools.Service).Show),
		tool(route{
			method: http.MethodGet, path: "/terminals/{id}/screen", name: "getScreen",
			summary: "Get the screen as a person sees it", failure: "Failed to read screen",
		}, (*tools.Service).Screen),
		tool(route{
			method: http.MethodGet, path: "/terminals/{id}/search", name: "searchOutput",
			summary: "Find lines in the whole history", failure: "Failed to search terminal",
		}, (*tools.Service).Search),
		operation(route{
			method: http.MethodGet, path: "/terminals/{id}/history", name: "listCommands",
			summary: "List the commands that have run", failure: "Failed to list commands",
		}, listCommands),
	}
}
