package tools

import (
	"context"
	"fmt"

	"github.com/porthole-mcp/porthole/internal/args"
	"github.com/porthole-mcp/porthole/internal/webui"
)

// OpenUIRequest asks for the web page.
type OpenUIRequest struct {
	Port     int   `json:"port,omitempty" max:"65535" desc:"The first port to try; default 3002"`
	AutoOpen *bool `json:"autoOpen,omitempty" desc:"Open a browser if the server is new; default true"`
}

// UI says where the web page is.
type UI struct {
	URL        string `json:"url"` // lets its holder in for a few minutes
	Port       int    `json:"port"`
	Mode       string `json:"mode"` // new or existing
	AutoOpened bool   `json:"autoOpened"`
	Note       string `json:"note"`
}

func (u UI) String() string {
	return fmt.Sprintf("Terminal UI started successfully!\n\n🌐 URL: %s\n📡 Port: %d\n📊 Mode: %s\n\n%s", u.URL, u.Port, u.Mode, u.Note)
}

func openUITool() Tool {
	return define(Tool{
		Name:        "open_terminal_ui",
		Title:       "Open Terminal UI",
		Description: "Get a link to a web page on which the user can watch and type in every terminal.",
		ReadOnly:    true,
	}, func(s *Service, ctx context.Context, request OpenUIRequest) Result {
		ui, err := s.OpenUI(ctx, request)
		if err != nil {
			return Result{Text: "Error starting terminal UI: " + err.Error(), IsError: true}
		}
		return Result{Text: ui.String(), Structured: ui}
	})
}

// OpenUI returns a link to the web page. If the user has no page server, it starts one that outlives
// this program, which must have called web.Init for that.
func (s *Service) OpenUI(ctx context.Context, request OpenUIRequest) (UI, error) {
	if err := args.Check(request); err != nil {
		return UI{}, err
	}
	server, link, err := s.pageLink(ctx, request.Port, "")
	if err != nil {
		return UI{}, err
	}
	ui := UI{URL: link, Port: server.Port, Mode: "existing", Note: "No browser was opened."}
	if server.New {
		ui.Mode = "new"
	}
	if server.New && (request.AutoOpen == nil || *request.AutoOpen) {
		if err := server.Browse(ctx, s.settings, "", OpenBrowser); err != nil {
			ui.Note = fmt.Sprintf("No browser was opened: %v.", err)
		} else {
			ui.AutoOpened, ui.Note = true, "The page was opened in a browser."
		}
	}
	ui.Note = sentences(ui.Note, "Give the user the whole link.", webui.LinkAdvice(), server.Warning)
	return ui, nil
}

func (s *Service) pageLink(ctx context.Context, port int, terminalID string) (webui.Found, string, error) {
	server, err := webui.Ensure(ctx, s.settings, webui.Wish{Port: port})
	if err != nil {
		return server, "", err
	}
	link, err := server.Link(s.settings, terminalID)
	return server, link, err
}
