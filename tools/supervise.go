package tools

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/tools/internal/declared"
	"github.com/porthole-mcp/porthole/tools/internal/notice"
)

const (
	firstBackOff, lastBackOff = time.Second, 30 * time.Second
	// A server that has run this long starts over at firstBackOff.
	steadyRun = time.Minute
)

// backOff is the pause before a restart, after the pause before the last one and the run that followed it.
func backOff(last, ran time.Duration) time.Duration {
	if ran >= steadyRun {
		return firstBackOff
	}
	return min(max(2*last, firstBackOff), lastBackOff)
}

// supervisorName tells apart the files of one project.
func (s *Service) supervisorName(file declared.File) string {
	if below, err := filepath.Rel(capture.ProjectOf(file.Dir), realDir(file.Dir)); err == nil && below != "." {
		return "porthole-up " + filepath.ToSlash(below)
	}
	return "porthole-up"
}

// keepSupervised starts the supervisor anew, as the file may have changed.
func (s *Service) keepSupervised(ctx context.Context, file declared.File, program []string) error {
	if len(program) == 0 {
		return nil
	}
	name := s.supervisorName(file)
	if _, err := s.closeIfThere(ctx, name); err != nil || !slices.ContainsFunc(file.Servers, func(server declared.Server) bool { return server.Restart }) {
		return err
	}
	_, err := s.create(ctx, capture.Options{
		Name: name, Dir: file.Dir, Program: slices.Concat(program, []string{file.Path}),
		Env: map[string]string{"PORTHOLE_HOME": s.Home(), "PORTHOLE_PROJECT": s.scope.Project},
	})
	if err != nil {
		return fmt.Errorf("nothing will restart the servers: %w", err)
	}
	return nil
}

// Supervise runs a declared server again, with a growing pause, each time that it fails, if its entry asks for that.
// It leaves one that somebody has stopped or paused, and returns when their terminals have all ended.
func (s *Service) Supervise(ctx context.Context, request UpRequest) error {
	s, file, err := s.loadDeclared(request)
	if err != nil {
		return err
	}
	servers, err := file.Pick(request.Names, false)
	report := request.reporter()
	var all sync.WaitGroup
	for _, server := range servers {
		if t, err := s.find(server.Name, struct{}{}); err == nil && server.Restart {
			all.Go(func() { s.supervise(ctx, t, server, report) })
		}
	}
	all.Wait()
	return err
}

func (s *Service) supervise(ctx context.Context, t *capture.Terminal, server declared.Server, report func(ServerState)) {
	var pause time.Duration
	var failure int64 // the command that has been reported
	var due time.Time
	state := ServerState{Name: server.Name, SessionID: t.ID}
	for status, err := t.Status(ctx); err == nil && status.State == capture.Running; {
		command, _ := server.Command(status.Dialect) // Up has reported an error
		last, patience := status.Last, time.Hour
		switch {
		case status.Current != nil || status.Paused || last == nil || last.Text != command || !last.Failed():
		case last.Number != failure:
			pause = backOff(pause, last.Ended.Sub(last.Started))
			failure, due, patience = last.Number, time.Now().Add(pause), pause
			report(state.failed(fmt.Errorf("it %s, and starts again in %v", notice.Fate(*last), pause)))
		case time.Now().Before(due):
			patience = time.Until(due)
		default:
			// Refused while somebody's line is at the prompt, it is tried again.
			due, patience = time.Now().Add(pause), pause
			w, _ := s.newWait(t, WaitRequest{TimeoutMS: 1}) // only a pattern can be wrong
			w.onlyAfter = last.Number
			if out, err := w.run(ctx, command, true); err != nil {
				report(state.failed(err))
			} else if out.State != StateBusy {
				report(ServerState{Name: server.Name, SessionID: t.ID, State: serverStarting})
			}
		}
		status, err = t.Watch(ctx, status, false, patience)
	}
}
