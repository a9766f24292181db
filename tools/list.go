package tools

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/capture/activity"
	"github.com/porthole-mcp/porthole/tools/internal/excerpt"
	"github.com/porthole-mcp/porthole/window"
)

const (
	// listPatience keeps one stopped holder from holding up the list.
	listPatience   = 3 * time.Second
	listedCommand  = 200
	listedAtATime  = 16
	endedForModels = 5
)

// ListRequest asks for the project's terminals.
type ListRequest struct {
	All bool `json:"all,omitempty" desc:"Those of other projects too"`
}

// Info describes a terminal.
type Info struct {
	SessionID    string    `json:"session_id"`
	Name         string    `json:"name"`
	Platform     string    `json:"platform"`
	Project      string    `json:"project"`
	State        string    `json:"state"`             // idle, running, needs_input, exited or lost
	Running      string    `json:"running,omitempty"` // the command
	LastExitCode *int      `json:"last_exit_code,omitempty"`
	Host         string    `json:"host,omitempty"` // inside ssh or a container; Cwd is then the directory there
	Cwd          string    `json:"cwd"`
	Ports        []int     `json:"ports,omitempty"`
	Attached     bool      `json:"attached"` // a person has a window or a page on it
	PID          int       `json:"pid"`
	Shell        string    `json:"shell"`
	Created      time.Time `json:"created"`
	Note         string    `json:"note,omitempty"`
}

// Listing is the terminals that run, and those that have exited or were lost and are not closed yet.
type Listing struct {
	Count     int    `json:"count"` // of those that run
	Terminals []Info `json:"terminals"`
	Ended     []Info `json:"ended,omitempty"`
	Omitted   int    `json:"omitted,omitempty"` // from a tool's reply, to keep it in budget
}

func listTool() Tool {
	tool := Tool{
		Name:        "terminal_list",
		Description: "List terminals with what each runs, its last exit code, directory and listening ports, and whether the user is watching.",
		ReadOnly:    true, Idempotent: true,
	}
	return define(tool, func(s *Service, ctx context.Context, request ListRequest) Result {
		listing, err := s.List(ctx, request)
		if err != nil {
			return toolError(tool.Name, err)
		}
		return jsonResult(listing.inBudget())
	})
}

func (l Listing) inBudget() Listing {
	total, budget := len(l.Terminals)+len(l.Ended), maxOutput
	over := func(info Info) bool {
		text, _ := json.MarshalIndent(info, "    ", "  ")
		budget -= len(text) + 6
		return budget < 0
	}
	l.Terminals = slices.DeleteFunc(l.Terminals, over)
	l.Ended = slices.DeleteFunc(l.Ended[max(len(l.Ended)-endedForModels, 0):], over)
	l.Omitted = total - len(l.Terminals) - len(l.Ended)
	return l
}

// List describes the terminals, oldest first.
func (s *Service) List(ctx context.Context, request ListRequest) (Listing, error) {
	statuses, err := s.statuses(ctx, request.All)
	listing := Listing{Terminals: []Info{}}
	for _, status := range statuses {
		if status.State == capture.Running {
			listing.Terminals = append(listing.Terminals, describe(status))
		} else {
			listing.Ended = append(listing.Ended, describe(status))
		}
	}
	listing.Count = len(listing.Terminals)
	return listing, err
}

// statuses probes the terminals that belong in a list.
func (s *Service) statuses(ctx context.Context, all bool) ([]capture.Status, error) {
	records, err := s.registry.List()
	records = slices.DeleteFunc(records, func(record capture.Record) bool {
		return record.State == capture.Closed || !all && !s.scope.Sees(record)
	})
	statuses := make([]capture.Status, len(records))
	var probes errgroup.Group
	probes.SetLimit(listedAtATime)
	for i, record := range records {
		if statuses[i].Record = record; record.State != capture.Running {
			continue
		}
		probes.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, listPatience)
			defer cancel()
			if status, err := s.registry.Terminal(record).Probe(ctx, true); err == nil {
				statuses[i] = status
			} else {
				statuses[i].Warning = "The terminal does not answer; this is its last record."
			}
			return nil
		})
	}
	_ = probes.Wait() // no probe fails the list
	return statuses, err
}

func describe(status capture.Status) Info {
	info := Info{
		SessionID: status.ID, Name: status.Name, Platform: window.Platform(), Project: status.Project,
		State: "idle", Host: status.Host, Cwd: status.Cwd, Ports: status.Ports, Attached: status.Viewers > 0,
		PID: status.PID, Shell: status.Shell, Created: status.Created.UTC().Truncate(time.Second), Note: status.Warning,
	}
	if status.State != capture.Running {
		info.State, info.LastExitCode = string(status.State), status.ExitCode
		return info
	}
	if status.Last != nil {
		info.LastExitCode = status.Last.ExitCode
	}
	if doing := activity.Of(status); doing.Kind.IsBusy() {
		info.State, info.Running = StateRunning, excerpt.Abbreviate(doing.Command, listedCommand)
		if doing.Kind.Waits() {
			info.State = StateNeedsInput
		}
	}
	return info
}
