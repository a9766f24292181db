package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/turn"
	"github.com/porthole-mcp/porthole/platform"
	"github.com/porthole-mcp/porthole/window"
)

// CreateOrGetRequest names a terminal. All but Name count only if the terminal is new.
type CreateOrGetRequest struct {
	Name       string            `json:"name,omitempty" desc:"Unique in the project, such as dev-server"`
	WorkingDir string            `json:"working_dir,omitempty" desc:"Where a new terminal starts"`
	Shell      string            `json:"shell,omitempty" desc:"Default: the user's"`
	Env        map[string]string `json:"-"`
	Cols, Rows int               `json:"-"`
	NoWindow   bool              `json:"-"`
}

// Session is a terminal that is ready.
type Session struct {
	SessionID string `json:"session_id"`
	Name      string `json:"name"`
	Platform  string `json:"platform"`
	Message   string `json:"message"`
	Created   bool   `json:"created"`
	Window    string `json:"window"`        // opened, already_open or none
	URL       string `json:"url,omitempty"` // where to watch it if it has no window
	Note      string `json:"note,omitempty"`
}

func createOrGetTool() Tool {
	tool := Tool{
		Name:        "terminal_create_or_get",
		Description: "Open a named terminal in a window that the user can watch and type in, or get the running one of that name. It outlives this session.",
		Idempotent:  true, OpenWorld: true,
	}
	return define(tool, func(s *Service, ctx context.Context, request CreateOrGetRequest) Result {
		session, err := s.CreateOrGet(ctx, request)
		if err != nil {
			return toolError(tool.Name, err)
		}
		return jsonResult(session)
	})
}

// CreateOrGet returns the running terminal of that name or starts one, and gives it a window.
func (s *Service) CreateOrGet(ctx context.Context, request CreateOrGetRequest) (Session, error) {
	created, err := s.create(ctx, capture.Options{
		Name: request.Name, Dir: request.WorkingDir, Shell: request.Shell, Env: request.Env, Cols: request.Cols, Rows: request.Rows,
	})
	if err != nil {
		return Session{}, err
	}
	session := Session{
		SessionID: created.ID,
		Name:      created.Name,
		Platform:  window.Platform(),
		Message:   fmt.Sprintf("Terminal '%s' is ready (session: %s)", created.Name, created.ID),
		Created:   created.New,
		Window:    "none",
	}
	notes := []string{created.Warning}
	if !created.New && request.WorkingDir != "" {
		notes = append(notes, s.directoryNote(ctx, created.Terminal, request.WorkingDir))
	}
	if !request.NoWindow {
		shown := s.openWindow(ctx, created.Terminal, false)
		session.Window, session.URL = shown.Window, shown.URL
		notes = append(notes, shown.Detail)
	}
	session.Note = sentences(notes...)
	return session, nil
}

func (s *Service) create(ctx context.Context, options capture.Options) (capture.Created, error) {
	options.Scope, options.Desktop = s.scope, platform.Desktop()
	if options.Scope.Project != "" {
		options.Scope.All = false // another project's terminal of that name is not the one meant
	}
	defer turn.Of(ctx).End()
	return s.registry.Create(ctx, options)
}

func (s *Service) directoryNote(ctx context.Context, t *capture.Terminal, asked string) string {
	status, err := t.Status(ctx)
	if dir, _ := s.scope.ResolveDir(asked); err != nil || dir == status.Cwd && status.Host == "" {
		return ""
	}
	return fmt.Sprintf("The terminal was already running, and its directory is %s, not %s.", whereabouts(status), capture.Abbreviate(asked))
}

// whereabouts is a terminal's directory, with the host if that is another.
func whereabouts(status capture.Status) string {
	if status.Host != "" {
		return status.Host + ":" + status.Cwd
	}
	return status.Cwd
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	var kept []string
	for _, sentence := range all {
		if sentence != "" {
			kept = append(kept, sentence)
		}
	}
	return strings.Join(kept, " ")
}
