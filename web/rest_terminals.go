package web

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/porthole-mcp/porthole/tools"
)

type terminalRef struct {
	ID string `json:"terminalId"`
}

type commandList struct {
	Commands []tools.Command `json:"commands"`
}

func listCommands(ctx context.Context, s *tools.Service, terminal terminalRef) (commandList, error) {
	commands, err := s.History(ctx, terminal.ID)
	return commandList{commands}, err
}

type confirmation struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
	Note    string `json:"note,omitempty"`
}

type terminalList struct {
	Terminals []tools.TerminalInfo `json:"terminals"`
}

func listTerminals(ctx context.Context, s *tools.Service, request tools.ListRequest) (terminalList, error) {
	terminals, err := s.ListTerminals(ctx, request.All)
	return terminalList{terminals}, err
}

func getTerminal(ctx context.Context, s *tools.Service, terminal terminalRef) (tools.TerminalInfo, error) {
	info, err := s.TerminalInfo(ctx, terminal.ID)
	if errors.Is(err, tools.ErrNotFound) {
		err = &restError{status: http.StatusNotFound, Summary: "Terminal not found"}
	}
	return info, err
}

func getTerminalStats(ctx context.Context, s *tools.Service, terminal terminalRef) (tools.TerminalStats, error) {
	return s.TerminalStats(ctx, terminal.ID)
}

func getStats(ctx context.Context, s *tools.Service, _ struct{}) (tools.ManagerStats, error) {
	return s.ManagerStats(ctx)
}

type killRequest struct {
	ID     string `json:"terminalId"`
	Signal string `json:"signal,omitempty" desc:"Sent before force is used; default SIGTERM"`
}

func killTerminal(ctx context.Context, s *tools.Service, request killRequest) (confirmation, error) {
	err := s.Close(ctx, tools.CloseRequest{SessionID: request.ID, Signal: request.Signal})
	return confirmation{Success: true, Message: "Terminal terminated successfully"}, err
}

type inputRequest struct {
	tools.WriteTerminalRequest
	Input *string `json:"input,omitempty" desc:"Required unless sendEnter is true"`
}

var errNoInput = &restError{status: http.StatusBadRequest, Summary: "Input must be a string; only with sendEnter: true may it be left out"}

func requireText(given values) error {
	if _, isText := given["input"].(string); !isText && given["input"] != nil {
		return errNoInput
	}
	return nil
}

func writeInput(ctx context.Context, s *tools.Service, request inputRequest) (confirmation, error) {
	if request.Input == nil && !request.SendEnter {
		return confirmation{}, errNoInput
	} else if request.Input != nil {
		request.WriteTerminalRequest.Input = *request.Input
	}
	note, err := s.WriteTerminal(ctx, request.WriteTerminalRequest)
	return confirmation{Success: true, Message: "Input sent successfully", Note: note}, err
}

// outputRequest differs from the tool's in that raw output is not cleaned unless asked.
type outputRequest struct {
	tools.ReadTerminalRequest
	CleanANSI bool `json:"cleanAnsi,omitempty" desc:"For raw: remove escape sequences"`
}

func readOutput(ctx context.Context, s *tools.Service, request outputRequest) (tools.TerminalRead, error) {
	request.ReadTerminalRequest.CleanANSI = &request.CleanANSI
	return s.ReadTerminal(ctx, request.ReadTerminalRequest)
}

type resizeRequest struct {
	ID   string `json:"terminalId"`
	Cols int    `json:"cols" max:"1000"`
	Rows int    `json:"rows" max:"500"`
}

func requireSize(given values) error {
	nothing := []any{nil, "", "0", 0.0}
	if slices.Contains(nothing, given["cols"]) || slices.Contains(nothing, given["rows"]) {
		return &restError{status: http.StatusBadRequest, Summary: "Both cols and rows are required"}
	}
	return nil
}

func resizeTerminal(ctx context.Context, s *tools.Service, request resizeRequest) (confirmation, error) {
	err := s.ResizeTerminal(ctx, request.ID, request.Cols, request.Rows)
	return confirmation{Success: true, Message: "Terminal resized successfully"}, err
}
