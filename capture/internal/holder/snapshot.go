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

// arrival is what a viewer is sent ahead of its backlog, which starts with the screen.
type arrival struct {
	opening []byte
	unsaved history.Unsaved
	from    int64 // the first line of scrollback
}

// arrive has the viewer get the scrollback from a line on and then the screen, below whatever it shows.
func (h *holder) arrive(v *viewer, opening []byte, from int64) {
	h.term.SetDisplay(true)
	v.arrival = &arrival{append(h.appendTitle(opening), '\r'), h.history.Unsaved(), max(from, h.history.Lines()-scrollbackLines)}
	v.backlog, v.behind, v.onAlt = h.appendScreen(v.backlog, v, 0), false, h.term.Modes().AltScreen
}

// display reads the disk, so it runs without the lock.
func (a *arrival) display(dir string) []byte {
	var text []byte
	_ = history.Live(dir, a.unsaved.View(a.from, nil)).Blocks(a.from, func(_ int64, block []byte) bool {
		text = append(text, block[max(len(block)-scrollbackBytes, 0):]...)
		text = text[max(len(text)-scrollbackBytes, 0):]
		return true
	})
	display := a.opening
	for line := range bytes.Lines(bytes.ToValidUTF8(text, nil)) {
		display = append(append(display, bytes.TrimSuffix(line, []byte{'\n'})...), "\r\n"...)
	}
	return display
}

// catchUp replaces the stale screen of a viewer that fell behind with what it has missed.
func (h *holder) catchUp(v *viewer) {
	var opening []byte
	if v.onAlt {
		opening = append(opening, vt.LeaveAltScreen...)
	}
	// In two steps: some terminals move the screen to their scrollback when it is erased whole.
	h.arrive(v, append(opening, vt.Restore+"\x1b[2;1H\x1b[J\x1b[H\x1b[2K"...), v.missedFrom)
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
