package web

import (
	"cmp"
	"os"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/settings"
)

// entry is one terminal in the page's list; page/src/model.ts has its twin.
type entry struct {
	ID           string        `json:"id"`
	Name         string        `json:"name"`
	Project      string        `json:"project"`
	State        capture.State `json:"state"`
	PID          int           `json:"pid"`
	Shell        string        `json:"shell"`
	Cwd          string        `json:"cwd"`
	Command      string        `json:"command,omitempty"`
	LastExitCode *int          `json:"lastExitCode,omitempty"`
	ExitCode     *int          `json:"exitCode,omitempty"`
	Ports        []int         `json:"ports,omitempty"`
	Waiting      string        `json:"waiting,omitempty"`
	Ask          string        `json:"ask,omitempty"`
	Warning      string        `json:"warning,omitempty"`
}

func entryOf(s capture.Status) entry {
	e := entry{
		ID: s.ID, Name: s.Name, Project: s.Project, State: s.State, PID: s.PID, Shell: s.Shell,
		Cwd: withTilde(cmp.Or(s.Cwd, s.StartDir)), ExitCode: s.ExitCode, Ports: s.Ports, Ask: s.Ask, Warning: s.Warning,
	}
	if s.Last != nil {
		e.LastExitCode = s.Last.ExitCode
	}
	if s.State == capture.Running {
		e.Command, e.Waiting = capture.Abbreviate(commandOf(s)), waitingOf(s)
	}
	return e
}

func withTilde(dir string) string {
	home := settings.UserHome()
	if rest, ok := strings.CutPrefix(dir, home); ok && home != "" && (rest == "" || os.IsPathSeparator(rest[0])) {
		return "~" + rest
	}
	return dir
}

func commandOf(s capture.Status) string {
	switch {
	case s.Current != nil && s.Current.Text != "":
		return s.Current.Text
	case s.Probe != nil && !s.Probe.IsShell && s.Phase != capture.PhasePrompt:
		return s.Probe.Command
	}
	return ""
}

func waitingOf(s capture.Status) string {
	switch capture.Waiting(s) {
	case capture.WaitSecret:
		return "secret"
	case capture.WaitAnswer:
		return "answer"
	case capture.WaitCommand:
		// A shell without integration, at its own prompt, is idle like any other.
		if s.Current != nil || !s.Probe.IsShell {
			return "program"
		}
	}
	return ""
}
