package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/internal/turn"
	"github.com/porthole-mcp/porthole/tools/internal/keys"
)

const maxKeys = 1000

// SendKeysRequest is text and then keys to press.
type SendKeysRequest struct {
	SessionID string   `json:"session_id"`
	Text      string   `json:"text,omitempty" desc:"Typed first, with no Enter"`
	Keys      []string `json:"keys,omitempty" desc:"Such as Enter, Escape, Up, Tab, F5, ctrl+c, q"`
}

func sendKeysTool() Tool {
	return defineMethod(Tool{
		Name:        "terminal_send_keys",
		Description: "Press keys in a terminal and return the screen once it has settled. For editors, pagers, menus and ctrl+c.",
		Destructive: true, OpenWorld: true,
	}, (*Service).SendKeys)
}

// SendKeys types the text, presses the keys and returns the screen. With one unknown key it sends nothing.
func (s *Service) SendKeys(ctx context.Context, request SendKeysRequest) (Screen, error) {
	t, err := s.find(request.SessionID, request)
	if err != nil {
		return Screen{}, err
	}
	if request.Text == "" && len(request.Keys) == 0 {
		return Screen{}, errors.New("give text, keys or both; terminal_screen looks without typing")
	}
	if len(request.Keys) > maxKeys {
		return Screen{}, fmt.Errorf("keys has %d entries and the limit is %d; put plain characters in text", len(request.Keys), maxKeys)
	}
	before, err := t.Status(ctx)
	if err != nil {
		return Screen{}, err
	}
	var presses, notes []string
	if request.Text != "" {
		presses = append(presses, typedKeys(request.Text, false))
	}
	for _, name := range request.Keys {
		press, err := keys.Encode(name, before.AppCursorKeys)
		if err != nil {
			return Screen{}, err
		}
		presses = append(presses, press)
	}
	for i, part := range splitAtInterrupts(presses) {
		note, err := s.typeInto(ctx, t, part...)
		if err != nil && i > 0 {
			return Screen{}, fmt.Errorf("the keys up to a ctrl+c were sent, and those after it were not. %w", err)
		} else if err != nil {
			return Screen{}, err
		}
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	turn.Of(ctx).End()
	settle(ctx, t, before)
	screen, err := readScreen(ctx, t, maxOutput)
	if ended, ok := errors.AsType[*capture.EndedError](err); ok {
		return Screen{Cols: before.Size.Cols, Rows: before.Size.Rows, Note: "The terminal has ended: " + capture.Fate(ended.Record) + "."}, nil
	}
	screen.Note = sentences(notes...)
	return screen, err
}

// splitAtInterrupts gives each Ctrl-C a part of its own, as it must overtake input and be followed by a prompt.
func splitAtInterrupts(presses []string) (parts [][]string) {
	for len(presses) > 0 {
		end := slices.Index(presses, "\x03")
		if end < 0 {
			end = len(presses)
		}
		end = max(end, 1)
		parts, presses = append(parts, presses[:end]), presses[end:]
	}
	return parts
}
