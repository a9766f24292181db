package tools

import (
	"cmp"
	"context"
	"fmt"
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
	stateIdle      = "idle"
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

	LastCommand string `json:"last_command,omitempty"` // the last that has ended
	By          string `json:"by,omitempty"`           // who sent the command that runs, or else the last
	Failed      bool   `json:"failed,omitempty"`       // the last command did, and nobody had stopped it
	Secret      bool   `json:"secret,omitempty"`       // the input that it needs is a password
	Ask         string `json:"ask,omitempty"`          // an agent's open request to the person
	HeldBy      string `json:"held_by,omitempty"`      // person, while they have paused it
	Survivors   int    `json:"survivors,omitempty"`    // processes that an ended terminal has left running
}

// Listing is the terminals that run, and those that have exited or were lost and are not closed yet.
type Listing struct {
	Count     int    `json:"count"` // of those that run
	Terminals []Info `json:"terminals"`
	Ended     []Info `json:"ended,omitempty"`
	Omitted   int    `json:"omitted,omitempty"` // from a tool's reply, to keep it in budget

	Declared []Declared `json:"declared,omitempty"`
	Note     string     `json:"note,omitempty"`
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
		listing = listing.inBudget()
		return Result{Text: jsonResult(listing.brief(s.scope.Project)).Text, Structured: listing}
	})
}

// briefInfo is an Info less what a model has no use for: its empty fields hide those of the same names.
type briefInfo struct {
	Info
	Project  string `json:"project,omitempty"` // only another's
	Attached bool   `json:"attached,omitempty"`
	PID      int    `json:"pid,omitempty"`
	Shell    string `json:"shell,omitempty"`
	Created  string `json:"created,omitempty"`
	By       string `json:"by,omitempty"` // only a person
	Failed   bool   `json:"failed,omitempty"`
}

// brief is the listing as the tool's text has it.
func (l Listing) brief(project string) any {
	shorten := func(infos []Info) []briefInfo {
		briefs := make([]briefInfo, len(infos))
		for i, info := range infos {
			if briefs[i] = (briefInfo{Info: info, Attached: info.Attached}); info.Project != project {
				briefs[i].Project = info.Project
			}
			if info.By == capture.ByPerson {
				briefs[i].By = info.By
			}
		}
		return briefs
	}
	return struct {
		Listing
		Terminals []briefInfo `json:"terminals"`
		Ended     []briefInfo `json:"ended,omitempty"`
	}{l, shorten(l.Terminals), shorten(l.Ended)}
}

func (l Listing) inBudget() Listing {
	total, budget := len(l.Terminals)+len(l.Ended)+len(l.Declared), maxOutput
	spend := func(entry any) (over bool) {
		if budget >= 0 {
			budget -= len(jsonResult(entry).Text) + 1
		}
		return budget < 0
	}
	over := func(info Info) bool { return spend(info) }
	l.Terminals = slices.DeleteFunc(l.Terminals, over)
	l.Declared = slices.DeleteFunc(l.Declared, func(server Declared) bool { return spend(server) })
	older := max(len(l.Ended)-endedForModels, 0)
	stillRun := slices.DeleteFunc(slices.Clone(l.Ended[:older]), func(info Info) bool { return info.Survivors == 0 })
	l.Ended = slices.DeleteFunc(append(stillRun, l.Ended[older:]...), over)
	l.Omitted = total - len(l.Terminals) - len(l.Ended) - len(l.Declared)
	return l
}

// List describes the terminals, oldest first.
func (s *Service) List(ctx context.Context, request ListRequest) (Listing, error) {
	glanced, err := s.registry.Glance()
	elsewhere := 0
	for _, status := range glanced {
		if status.State == capture.Running && !request.All && !s.scope.Sees(status.Record) {
			elsewhere++
		}
	}
	statuses := s.probeAll(ctx, glanced, request.All)
	if ctx.Err() != nil {
		return Listing{}, ctx.Err()
	}
	listing := Listing{Terminals: make([]Info, 0, len(statuses))}
	for _, status := range statuses {
		if len(status.Ports) > 0 && s.scope.Sees(status.Record) {
			s.notices.Follow(s.registry.Terminal(status.Record)) // a client that has seen a server hears of its death
		}
		if status.State == capture.Running {
			listing.Terminals = append(listing.Terminals, describe(status))
		} else {
			listing.Ended = append(listing.Ended, describe(status))
		}
	}
	listing.Count = len(listing.Terminals)
	if elsewhere > 0 {
		listing.Note = fmt.Sprintf("Other projects have %d running; all: true lists them.", elsewhere)
	}
	var unread error
	if listing.Declared, unread = s.notRunning(listing.Terminals); unread != nil {
		listing.Note = sentences(listing.Note, fmt.Sprintf("The project's servers cannot be read: %.500v.", unread))
	}
	return listing, err
}

// statuses probes the terminals that belong in a list.
func (s *Service) statuses(ctx context.Context, all bool) ([]capture.Status, error) {
	glanced, err := s.registry.Glance()
	return s.probeAll(ctx, glanced, all), err
}

// probeAll asks those of the terminals that a glance has not told all about.
func (s *Service) probeAll(ctx context.Context, glanced []capture.Status, all bool) []capture.Status {
	statuses := slices.DeleteFunc(glanced, func(status capture.Status) bool {
		return status.State == capture.Closed || !all && !s.scope.Sees(status.Record)
	})
	var probes errgroup.Group
	probes.SetLimit(listedAtATime)
	for i := range statuses {
		if statuses[i].State != capture.Running || statuses[i].Probe != nil || ctx.Err() != nil {
			continue
		}
		probes.Go(func() error {
			if probed := probeOrRecord(ctx, s.registry.Terminal(statuses[i].Record), true); probed.ID != "" { // else it has just been removed
				statuses[i] = probed
			}
			return nil
		})
	}
	_ = probes.Wait() // no probe fails the list
	return statuses
}

// probeOrRecord falls back on the record if the terminal does not answer soon.
func probeOrRecord(ctx context.Context, t *capture.Terminal, ports bool) capture.Status {
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	status, err := t.Probe(ctx, ports)
	if err != nil {
		status = capture.Status{Warning: "The terminal does not answer; this is its last record."}
		status.Record, _ = t.Record()
	}
	return status
}

func describe(status capture.Status) Info {
	info := Info{
		SessionID: status.ID, Name: status.Name, Platform: window.Platform(), Project: status.Project,
		State: stateIdle, Host: status.Host, Cwd: status.Cwd, Ports: status.Ports, Attached: status.Viewers > 0,
		PID: status.PID, Shell: status.Shell, Created: status.Created.UTC().Truncate(time.Second), Note: status.Warning,
	}
	if last := status.Last; last != nil {
		info.LastCommand, info.LastExitCode, info.Failed = excerpt.Abbreviate(last.Text, listedCommand), last.ExitCode, last.Failed()
	}
	latest := cmp.Or(status.Current, status.Last, &capture.Command{})
	if info.By = latest.By; status.State != capture.Running {
		info.State, info.LastExitCode, info.Failed = string(status.State), status.ExitCode, false
		info.LastCommand = excerpt.Abbreviate(latest.Text, listedCommand)
		if info.Survivors = status.Survivors; info.Survivors > 0 {
			info.Note = sentences(info.Note, fmt.Sprintf("It has left processes running (%d); closing it ends them.", info.Survivors))
		}
		return info
	}
	if info.Ask = status.Ask; status.Paused {
		info.HeldBy = capture.ByPerson
	}
	if doing := activity.Of(status); doing.Kind.IsBusy() {
		info.State, info.Running = StateRunning, excerpt.Abbreviate(doing.Command, listedCommand)
		if doing.Kind.Waits() {
			info.State, info.Secret = StateNeedsInput, doing.Kind == activity.Secret
		}
	}
	return info
}
