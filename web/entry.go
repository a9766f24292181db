package web

import (
	"os"
	"strings"

	"github.com/porthole-mcp/porthole/internal/settings"
	"github.com/porthole-mcp/porthole/tools"
)

// entry is one terminal in the page's list; page/src/model.ts has its twin.
type entry struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Project      string `json:"project"`
	State        string `json:"state"`
	PID          int    `json:"pid"`
	Shell        string `json:"shell"`
	Cwd          string `json:"cwd"`
	Command      string `json:"command,omitempty"`
	LastExitCode *int   `json:"lastExitCode,omitempty"`
	ExitCode     *int   `json:"exitCode,omitempty"`
	Ports        []int  `json:"ports,omitempty"`
	Waiting      string `json:"waiting,omitempty"`
	Asker        int64  `json:"asker,omitempty"`
	Ask          string `json:"ask,omitempty"`
	Warning      string `json:"warning,omitempty"`
}

func entriesOf(glances []tools.Glance) []entry {
	entries := make([]entry, len(glances))
	for i, glance := range glances {
		glance.Cwd = withTilde(glance.Cwd)
		entries[i] = entry(glance)
	}
	return entries
}

func withTilde(dir string) string {
	home := settings.UserHome()
	if rest, ok := strings.CutPrefix(dir, home); ok && home != "" && (rest == "" || os.IsPathSeparator(rest[0])) {
		return "~" + rest
	}
	return dir
}
