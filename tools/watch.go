package tools

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"reflect"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/capture/activity"
)

// Glance is what a live list shows of a terminal.
type Glance struct {
	ID           string
	Name         string
	Project      string
	State        string // running, exited or lost
	PID          int
	Shell        string
	Cwd          string
	Command      string // the one that runs, shortened
	LastExitCode *int   // of the last command
	ExitCode     *int   // of the terminal's own program
	Ports        []int
	Waiting      string // what the command waits for: answer, secret, or program at a prompt of its own
	Asker        int64  // the number of the command that waits, for LineRequest
	Ask          string // an agent's open request to the person
	Warning      string
}

// Watch yields the terminals that have not been closed or expired, oldest first, now and at each
// change until ctx ends. A slow reader gets only the newest list, and no reader may change one. An
// error comes with the last list that could be read, and the watch goes on.
func (s *Service) Watch(ctx context.Context) iter.Seq2[[]Glance, error] {
	return func(yield func([]Glance, error) bool) {
		var last []Glance
		var lastErr error
		for statuses, err := range s.roster.Watch(ctx) {
			glances := s.glances(statuses)
			if reflect.DeepEqual(glances, last) && fmt.Sprint(err) == fmt.Sprint(lastErr) {
				continue
			}
			if last, lastErr = glances, err; !yield(glances, err) {
				return
			}
		}
	}
}

func (s *Service) glances(statuses []capture.Status) []Glance {
	glances := make([]Glance, 0, len(statuses))
	for _, status := range statuses {
		if status.State != capture.Closed && status.State != capture.Expired && s.scope.Sees(status.Record) {
			glances = append(glances, glanceAt(status))
		}
	}
	return glances
}

func glanceAt(s capture.Status) Glance {
	doing := activity.Of(s)
	g := Glance{
		ID: s.ID, Name: s.Name, Project: s.Project, State: string(s.State), PID: s.PID, Shell: s.Shell,
		Cwd: cmp.Or(s.Cwd, s.StartDir), Command: capture.Abbreviate(doing.Command),
		ExitCode: s.ExitCode, Ports: s.Ports, Ask: s.Ask, Warning: s.Warning,
	}
	if s.Last != nil {
		g.LastExitCode = s.Last.ExitCode
	}
	if doing.Kind.Waits() && s.Current != nil {
		g.Asker = s.Current.Number
	}
	switch doing.Kind {
	case activity.Question, activity.FullScreen:
		g.Waiting = "answer"
	case activity.Secret:
		g.Waiting = "secret"
	case activity.Prompt:
		g.Waiting = "program"
	}
	return g
}
