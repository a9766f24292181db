package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/tools/internal/declared"
	"github.com/porthole-mcp/porthole/tools/internal/notice"
	"github.com/porthole-mcp/porthole/tools/internal/shellword"
)

const (
	upClient = "porthole up"
	// settleMS is how long a command must last to count as up, if nothing says what to wait for.
	settleMS         = 1500
	defaultUpTimeout = 60_000
	// detachedMS is how long a server has to come up once its command has ended.
	detachedMS     = 5000
	linesOfFailure = 20
)

// The values of ServerState.State.
const (
	serverStarting = "starting"
	serverUp       = "up"
	serverDone     = "done"
	serverWaiting  = "waiting"
	serverFailed   = "failed"
	serverSkipped  = "skipped"
	serverClosed   = "closed"
)

// UpRequest picks among a project's declared servers.
type UpRequest struct {
	File     string   // by default the nearest porthole.toml, Procfile.dev, Procfile or .claude/launch.json
	Names    []string // by default all
	NoWindow bool
	// Supervisor is a program and its arguments, which calls Supervise for the file whose path follows them. Up runs it in
	// a terminal of its own if a server is to be restarted on failure.
	Supervisor []string
	Progress   func(ServerState) // if set, is told of each change, one at a time
}

// ServerState is how a server stands.
type ServerState struct {
	Name      string `json:"name"`
	SessionID string `json:"session_id,omitempty"`
	State     string `json:"state"` // starting, up, done, waiting, failed, skipped or closed
	Ports     []int  `json:"ports,omitempty"`
	Detail    string `json:"detail,omitempty"`
	Output    string `json:"output,omitempty"` // the end of it, if it is not up
}

// OK reports whether the server is up, or is a task that is done.
func (s ServerState) OK() bool { return s.State == serverUp || s.State == serverDone }

func (r UpRequest) reporter() func(ServerState) {
	var mu sync.Mutex
	return func(state ServerState) {
		mu.Lock()
		defer mu.Unlock()
		if r.Progress != nil {
			r.Progress(state)
		}
	}
}

// Up starts the declared servers that are not running, each in a window and once those that it starts after are up.
// An error in the file starts nothing.
func (s *Service) Up(ctx context.Context, request UpRequest) ([]ServerState, error) {
	s, file, err := s.loadDeclared(request)
	if err != nil {
		return nil, err
	}
	servers, err := file.Pick(request.Names, true)
	if err != nil {
		return nil, err
	}
	report, states := request.reporter(), make([]ServerState, len(servers))
	results := map[string]func() ServerState{}
	for _, server := range servers {
		results[server.Name] = sync.OnceValue(func() (state ServerState) {
			defer func() { report(state) }()
			for _, name := range server.After {
				if !results[name]().OK() {
					return ServerState{Name: server.Name, State: serverSkipped, Detail: name + " is not up."}
				}
			}
			return s.bringUp(ctx, server, request.NoWindow, report)
		})
	}
	var all sync.WaitGroup
	for i, server := range servers {
		all.Go(func() { states[i] = results[server.Name]() })
	}
	all.Wait()
	return states, s.keepSupervised(ctx, file, request.Supervisor)
}

func (s *Service) bringUp(ctx context.Context, server declared.Server, noWindow bool, report func(ServerState)) ServerState {
	state := ServerState{Name: server.Name, State: serverStarting}
	session, err := s.CreateOrGet(ctx, CreateOrGetRequest{Name: server.Name, WorkingDir: server.Dir, Env: server.Env, NoWindow: true})
	if err != nil {
		return state.failed(err)
	}
	state.SessionID = session.SessionID
	if !noWindow {
		_, _ = s.OpenWindow(ctx, session.SessionID, false) // a server needs none
	}
	t, err := s.find(session.SessionID, struct{}{})
	if err != nil {
		return state.failed(err)
	}
	out, err := s.start(ctx, t, server, session.Created, func() { report(state) })
	if err != nil {
		return state.failed(err)
	}
	return s.judge(ctx, t, state, out, server)
}

func (s ServerState) failed(err error) ServerState {
	s.State, s.Detail = serverFailed, err.Error()
	return s
}

// readiness is what to wait for in a server's terminal.
func readiness(t *capture.Terminal, server declared.Server) WaitRequest {
	request := WaitRequest{SessionID: t.ID, WaitFor: server.WaitFor, WaitForPort: server.Port, TimeoutMS: settleMS}
	if server.WaitFor != "" {
		request.WaitForPort = 0 // either would do, and the line is what was asked for
	}
	if server.Port > 0 || server.WaitFor != "" || server.WaitForExit {
		request.TimeoutMS = cmp.Or(server.TimeoutMS, defaultUpTimeout)
	}
	return request
}

// start runs the server's command unless it runs already or is done, and waits for it to be up.
func (s *Service) start(ctx context.Context, t *capture.Terminal, server declared.Server, isNew bool, starting func()) (Outcome, error) {
	status, err := t.Probe(ctx, true)
	if err != nil {
		return Outcome{}, err
	}
	command, err := server.Command(status.Dialect)
	if err != nil {
		return Outcome{}, err
	}
	ready := readiness(t, server)
	switch now, last := status.Current, status.Last; {
	case now != nil && slices.Contains(status.Ports, server.Port):
		return Outcome{State: StateMatched}, nil
	case now != nil && now.Text == command:
		if ready.TimeoutMS == settleMS {
			ready.TimeoutMS = 1
		}
		return s.Wait(ctx, ready)
	case now != nil:
		return Outcome{State: StateBusy, Detail: "Its terminal runs " + notice.Quote(now.Text) + ", which was left alone."}, nil
	case server.WaitForExit && last != nil && last.Text == command && last.ExitCode != nil && *last.ExitCode == 0:
		return Outcome{State: StateFinished, ExitCode: last.ExitCode}, nil
	}
	starting()
	if !isNew {
		if err := s.prepare(ctx, t, status, server); err != nil {
			return Outcome{}, err
		}
	}
	out, err := s.Run(ctx, RunRequest{SessionID: t.ID, Command: command, WaitFor: ready.WaitFor, WaitForPort: ready.WaitForPort, TimeoutMS: ready.TimeoutMS})
	if now, _ := t.Status(ctx); out.State == StateBusy && now.Current != nil && now.Current.Text == command {
		return s.Wait(ctx, ready) // another Up was quicker
	}
	if endedWell(out) && (server.Port > 0 || server.WaitFor != "") { // it may have left the server behind, as "docker compose up -d" does
		ready.Since, ready.TimeoutMS = new(status.Line+1), min(ready.TimeoutMS, detachedMS)
		if later, err := s.Wait(ctx, ready); err == nil && later.State == StateMatched {
			return later, nil
		}
	}
	return out, err
}

func endedWell(out Outcome) bool {
	return out.State == StateFinished && (out.ExitCode == nil || *out.ExitCode == 0)
}

// prepare gives a shell that was there already the server's directory and variables.
func (s *Service) prepare(ctx context.Context, t *capture.Terminal, status capture.Status, server declared.Server) error {
	shell := shellword.Shell(status.Dialect)
	run := func(line string, err error) error {
		if err != nil {
			return err
		}
		return s.runAside(ctx, t, line)
	}
	if status.Host != "" {
		return fmt.Errorf("its terminal is at a prompt on %s; leave that, or close the terminal", status.Host)
	}
	if status.Cwd != server.Dir {
		if err := run(shell.Cd(server.Dir)); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		if err := run(shell.Export(name, server.Env[name])); err != nil {
			return err
		}
	}
	return nil
}

// judge completes a state from the outcome of a start.
func (s *Service) judge(ctx context.Context, t *capture.Terminal, state ServerState, out Outcome, server declared.Server) ServerState {
	status, _ := t.Probe(ctx, true) // the ports are only shown
	awaited := server.Port > 0 || server.WaitFor != "" || server.WaitForExit
	state.State, state.Ports = serverFailed, status.Ports
	switch {
	case out.State == StateMatched, out.State == StateRunning && !awaited:
		state.State = serverUp
	case endedWell(out) && server.Port == 0 && server.WaitFor == "":
		state.State = serverDone
	case endedWell(out):
		state.Detail = "It ended, and what it waits for did not come."
	case out.State == StateFinished:
		state.Detail = "It " + notice.Fate(capture.Command{Ended: status.LastActivity, ExitCode: out.ExitCode, InterruptedBy: out.InterruptedBy}) + "."
	case out.State == StateRunning:
		state.State, state.Detail = serverWaiting, "It runs, and what it waits for has not come in time."
	case out.State == StateNeedsInput:
		state.State, state.Detail = serverWaiting, "It waits for input."
	default:
		state.Detail = out.Detail
	}
	if state.Detail = sentences(state.Detail, out.Note); !state.OK() {
		lines := strings.Split(out.Output, "\n")
		state.Output = strings.Join(lines[max(len(lines)-linesOfFailure, 0):], "\n")
	}
	return state
}

// Down closes the terminals of the declared servers, each before those that it starts after, paused or not.
func (s *Service) Down(ctx context.Context, request UpRequest) (states []ServerState, err error) {
	s, file, err := s.loadDeclared(request)
	if err != nil {
		return nil, err
	}
	servers, err := file.Pick(request.Names, false)
	if err != nil {
		return nil, err
	}
	if len(request.Names) == 0 {
		_, err = s.closeIfThere(ctx, s.supervisorName(file))
	}
	report := request.reporter()
	for _, server := range slices.Backward(servers) {
		closed, failure := s.closeIfThere(ctx, server.Name)
		if err = errors.Join(err, failure); closed {
			states = append(states, ServerState{Name: server.Name, State: serverClosed})
			report(states[len(states)-1])
		}
	}
	return states, err
}

func (s *Service) closeIfThere(ctx context.Context, name string) (closed bool, err error) {
	err = s.Close(ctx, CloseRequest{SessionID: name, ByPerson: true})
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrEnded) {
		return false, nil
	}
	return err == nil, err
}
