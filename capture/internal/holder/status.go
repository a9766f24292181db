package holder

import (
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture/internal/wire"
)

const maxBeforeCursor = 500

func (h *holder) status() wire.Status {
	modes := h.term.Modes()
	before, _, _ := h.term.CursorLine()
	s := wire.Status{
		Record:    h.record,
		Phase:     h.shell.phase,
		Unsettled: h.unsettled(),
		TypedInto: h.record.Current != nil && h.shell.touched,

		Events:  h.events,
		Output:  h.raw.total,
		Inputs:  h.inputs,
		QuietMS: time.Since(h.record.LastActivity).Milliseconds(),
		Queued:  h.queued(),

		Line:           h.term.Line(),
		BeforeCursor:   strings.ToValidUTF8(before[max(len(before)-maxBeforeCursor, 0):], ""),
		FullScreen:     modes.AltScreen,
		CursorHidden:   modes.CursorHidden,
		AppCursorKeys:  modes.AppCursorKeys,
		BracketedPaste: modes.BracketedPaste,

		Viewers: len(h.viewers.all),
		Ask:     h.ask,
	}
	if s.Current != nil {
		s.Current = new(*s.Current) // it is encoded after the lock is gone
	}
	for _, v := range h.viewers.all {
		if v.Window {
			s.Windows++
		}
		if v.Token != "" {
			s.Tokens = append(s.Tokens, v.Token)
		}
	}
	if h.store.err != nil {
		cause, _, _ := strings.Cut(h.store.err.Error(), "\n")
		s.Warning = "History cannot be saved (" + cause + "). The terminal goes on with its newest lines in memory; free some space."
	}
	return s
}

func (h *holder) findCommand(number int64) *wire.Command {
	for _, command := range h.store.recent {
		if command.Number == number {
			return &command
		}
	}
	return nil
}

func (h *holder) view(from int64) wire.View {
	view := h.history.View(from, h.term.AppendText(nil))
	for view.Line < from {
		_, rest, found := strings.Cut(view.Text, "\n")
		if !found {
			break
		}
		view.Line, view.Text = view.Line+1, rest
	}
	return view
}

func (h *holder) screen() *wire.Screen {
	screen := &wire.Screen{}
	screen.CursorRow, screen.CursorCol = h.term.Cursor()
	for i, row := range h.term.Rows() {
		screen.Rows = append(screen.Rows, row.Text)
		if row.Highlighted {
			screen.Highlighted = append(screen.Highlighted, i)
		}
	}
	return screen
}
