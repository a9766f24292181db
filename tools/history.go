package tools

import (
	"context"
	"time"
)

// Command is a command line that a terminal's shell has taken.
type Command struct {
	Number     int64     `json:"number"`
	Command    string    `json:"command"`
	By         string    `json:"by"` // "person", or a client's name
	Started    time.Time `json:"started"`
	DurationMS int64     `json:"duration_ms"`
	ExitCode   *int      `json:"exit_code,omitempty"`
	Running    bool      `json:"running,omitempty"`
	Line       int64     `json:"line"` // where its output starts

	InterruptedBy string `json:"interrupted_by,omitempty"` // who stopped it, if not its author
	Host          string `json:"host,omitempty"`           // where it ran, inside ssh or a container
}

// History lists a terminal's commands, oldest first. A shell without integration reports none.
func (s *Service) History(ctx context.Context, sessionID string) ([]Command, error) {
	t, err := s.registry.Find(sessionID, s.scope)
	if err != nil {
		return nil, err
	}
	stored, err := t.Commands(ctx)
	commands := make([]Command, len(stored))
	for i, c := range stored {
		commands[i] = Command{
			Number: c.Number, Command: c.Text, By: c.By, Started: c.Started, DurationMS: duration(c).Milliseconds(),
			ExitCode: c.ExitCode, Running: c.Ended.IsZero(), Line: c.FirstLine, InterruptedBy: c.InterruptedBy, Host: c.Host,
		}
	}
	return commands, err
}
