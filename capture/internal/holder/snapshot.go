package holder

import (
	"bytes"
	"strings"

	"github.com/porthole-mcp/porthole/capture/internal/history"
	"github.com/porthole-mcp/porthole/capture/internal/vt"
)

// How much history a viewer gets as scrollback.
const (
	scrollbackLines = 1000
	scrollbackBytes = 128 << 10
)

// appendArrival draws the scrollback from a line on and then the screen, below whatever the viewer shows.
func (h *holder) appendArrival(dst []byte, v *viewer, from int64) []byte {
	dst = append(h.appendTitle(dst), '\r')
	from = max(from, h.history.Lines()-scrollbackLines)
	var text []byte
	_ = history.Live(h.spec.Dir, h.history.View(from, nil)).Blocks(from, func(_ int64, block []byte) bool {
		text = append(text, block[max(len(block)-scrollbackBytes, 0):]...)
		text = text[max(len(text)-scrollbackBytes, 0):]
		return true
	})
	for line := range bytes.Lines(bytes.ToValidUTF8(text, nil)) {
		dst = append(append(dst, bytes.TrimSuffix(line, []byte{'\n'})...), "\r\n"...)
	}
	return h.appendScreen(dst, v, 0)
}

// appendCatchUp replaces the stale screen of a viewer that fell behind with what it has missed.
func (h *holder) appendCatchUp(dst []byte, v *viewer) []byte {
	if v.onAlt {
		dst = append(dst, vt.LeaveAltScreen...)
	}
	// In two steps: some terminals move the screen to their scrollback when it is erased whole.
	dst = append(dst, vt.Restore+"\x1b[2;1H\x1b[J\x1b[H\x1b[2K"...)
	return h.appendArrival(dst, v, v.missedFrom)
}

// appendRepaint follows a resize, after which a window may have pulled scrollback down that the emulator has not.
func (h *holder) appendRepaint(dst []byte, v *viewer) []byte {
	row, _ := h.term.Cursor()
	return h.appendScreen(append(dst, vt.Restore...), v, row)
}

// appendScreen scrolls the viewer until its cursor's line is on the given row, wherever it was, and draws the screen.
func (h *holder) appendScreen(dst []byte, v *viewer, row int) []byte {
	rows := h.record.Size.Rows
	if v.Window && v.Size.Rows > 0 { // the page takes the terminal's size
		rows = min(v.Size.Rows, vt.MaxRows)
	}
	dst = append(dst, strings.Repeat("\n", max(rows-1-row, 0))+"\x1b[H"...)
	return h.term.AppendSnapshot(dst)
}

func (h *holder) appendTitle(dst []byte) []byte {
	title := h.record.Name
	if h.ask != "" {
		title += " — needs you: " + h.ask
	} else if h.viewers.title != "" {
		title += " — " + h.viewers.title
	}
	return append(dst, "\x1b]2;"+printable(title, "")+"\a"...)
}

func (h *holder) showTitle() {
	if title := h.term.Title(); title != h.viewers.title {
		h.viewers.title = title
		h.show(h.appendTitle(nil))
	}
}

func (h *holder) setAsk(message string) {
	h.ask = shorten(message)
	title := h.appendTitle(nil)
	if message != "" {
		title = append(title, '\a')
	}
	h.show(title)
	h.event()
}
