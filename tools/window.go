package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/turn"
	"github.com/porthole-mcp/porthole/internal/webui"
	"github.com/porthole-mcp/porthole/window"
)

// ShowRequest asks for a window on a terminal.
type ShowRequest struct {
	SessionID string `json:"session_id"`
	Message   string `json:"message,omitempty" desc:"Asks the user to step in, such as: Please type the sudo password"`
}

// Shown says where a person can see a terminal.
type Shown struct {
	Window string `json:"window"`        // opened, already_open or none
	URL    string `json:"url,omitempty"` // the terminal's page, if it has no window
	Detail string `json:"detail,omitempty"`
}

func (s Shown) String() string { return sentences("Window: "+s.Window+".", s.Detail) }

func showTool() Tool {
	return defineMethod(Tool{
		Name:        "terminal_show",
		Description: "Open a window on a terminal, optionally asking the user to step in. A password that they type never reaches you. Follow with terminal_wait.",
		Idempotent:  true,
	}, (*Service).Show)
}

// Show opens a window on the terminal unless it has one. A message stands in the window's title and
// on the page until the person presses Enter or the command ends.
func (s *Service) Show(ctx context.Context, request ShowRequest) (Shown, error) {
	t, err := s.find(request.SessionID, request)
	if err != nil {
		return Shown{}, err
	}
	message := strings.TrimSpace(request.Message)
	if message != "" {
		var status capture.Status
		status, err = t.Ask(ctx, message)
		s.notePlace(t, func(p *place) { p.noteHandOver(status) })
	} else {
		_, _, err = t.Screen(ctx) // fails if the terminal has ended
	}
	if err != nil {
		return Shown{}, err
	}
	turn.Of(ctx).End()
	shown := s.openWindow(ctx, t, true)
	if message != "" {
		shown.Detail = sentences(shown.Detail, "The request is in the terminal's title. Tell the user too, then call terminal_wait.")
	}
	return shown, nil
}

// openWindow gives the terminal a window, or says how else to watch it. needed is true if the caller
// has asked for a person to see it.
func (s *Service) openWindow(ctx context.Context, t *capture.Terminal, needed bool) Shown {
	result := window.Open(ctx, s.Home(), t, s.settings.Terminal, false)
	shown := Shown{Window: result.State}
	if result.State == "none" {
		var hint string
		hint, shown.URL = s.watchHint(ctx, t, needed)
		shown.Detail = sentences(result.Reason, hint)
	}
	return shown
}

// watchHint says how to watch a terminal that has no window.
func (s *Service) watchHint(ctx context.Context, t *capture.Terminal, needed bool) (hint, url string) {
	if needed || !strings.EqualFold(strings.TrimSpace(s.settings.Terminal), window.None) {
		if server, link, err := s.pageLink(ctx, 0, t.ID); err == nil {
			hint = fmt.Sprintf("The user can watch it and type at %s or with: porthole attach %s.", link, t.ID)
			return sentences(hint, webui.LinkAdvice(), server.Warning), link
		}
	}
	return fmt.Sprintf("To watch it, run: porthole attach %s", t.ID), ""
}
