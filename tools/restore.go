package tools

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/tools/internal/declared"
)

// Previous is a terminal that was lost, as in a reboot. Its history can still be read by its id.
type Previous struct {
	SessionID string `json:"session_id"`
	Name      string `json:"name"`
	Cwd       string `json:"cwd"`
	Command   string `json:"command,omitempty"` // that was running
}

func previousOf(record capture.Record) *Previous {
	previous := &Previous{SessionID: record.ID, Name: record.Name, Cwd: record.Cwd}
	if record.Current != nil {
		previous.Command = record.Current.Text
	}
	return previous
}

// Lost lists, oldest first, the lost terminals in which a command was running. It leaves out one whose name a
// newer terminal has taken, unless that runs and has had no command yet.
func (s *Service) Lost() ([]Previous, error) {
	records, err := s.registry.List()
	lost := []Previous{}
	for i, record := range records {
		replaced := slices.ContainsFunc(records[i+1:], func(newer capture.Record) bool {
			unused := (newer.State == capture.Running || newer.State == capture.Lost) && cmp.Or(newer.Current, newer.Last) == nil
			return newer.Name == record.Name && newer.Project == record.Project && !unused
		})
		if record.State == capture.Lost && record.Current != nil && record.Current.Text != "" && s.scope.Sees(record) && !replaced {
			lost = append(lost, *previousOf(record))
		}
	}
	return lost, err
}

// Restore runs a lost terminal's command again, in a window of the same name, with the same directory and shell.
// Variables are never stored, so it has those of the project's file if that declares the command, and no others.
func (s *Service) Restore(ctx context.Context, sessionID string, noWindow bool) (ServerState, error) {
	t, err := s.registry.Find(sessionID, s.scope)
	if err != nil {
		return ServerState{}, err
	}
	record, err := t.Record()
	if err != nil {
		return ServerState{}, err
	} else if record.State != capture.Lost || record.Current == nil {
		return ServerState{}, fmt.Errorf("terminal '%s' was not lost with a command running", record.Name)
	}
	state := ServerState{Name: record.Name}
	command, err := commandAgain(capture.Status{Record: record})
	if err != nil {
		return state.failed(err), nil
	}
	dir, err := capture.ResolveDir(cmp.Or(record.Current.Dir, record.Cwd))
	if err != nil {
		return state.failed(err), nil
	}
	return s.within(record.Project, "porthole restore").bringUp(ctx, asDeclared(record, dir, command), noWindow, func(ServerState) {}), nil
}

// asDeclared is the project's entry for a command, if it has one, or else one that is made up.
func asDeclared(record capture.Record, dir, command string) declared.Server {
	paths := []string{declared.Find(realDir(dir), capture.ProjectOf(dir))}
	if filepath.IsAbs(record.Project) { // with no repository, a server's own folder does not lead to its project
		paths = append(paths, declared.Find(record.Project, ""))
	}
	for _, path := range paths {
		file, _ := declared.Load(path) // a file that is missing or does not read declares nothing
		for _, server := range file.Servers {
			if same, _ := server.Command(record.Dialect); server.Name == record.Name && same == command && realDir(server.Dir) == realDir(dir) {
				return server
			}
		}
	}
	return declared.Plain(record.Name, dir, command)
}
