package vt

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// A transcript is how far the text of a line has got. History and the screen's text share its rules, and a copy
// goes on from where the original is.
type transcript struct {
	written int // bytes of the line so far
	spaces  int // spaces held back, until more of the line shows that they are not its end
}

func (w *transcript) midLine() bool { return w.written+w.spaces > 0 }

func (w *transcript) appendSpaces(dst []byte) []byte {
	for ; w.spaces > 0; w.spaces-- {
		dst = append(dst, ' ')
		w.written++
	}
	return dst
}

// appendPart appends cells that take up width columns, and holds back the spaces at their end.
func (t *Terminal) appendPart(dst []byte, w *transcript, cells []cell, width int) []byte {
	if cells = trimSpaces(cells); len(cells) > 0 {
		dst = w.appendSpaces(dst)
		start := len(dst)
		dst = t.appendCells(dst, cells)
		w.written += len(dst) - start
	}
	w.spaces += width - len(cells)
	return dst
}

// content returns the row's cells and their width, which in a wrapped row runs to the edge or the padding there.
func (r *row) content(cols int) (cells []cell, width int) {
	switch {
	case !r.wrapped:
		return r.cells, len(r.cells)
	case r.at(cols-1).kind() == kindPad:
		return r.cells[:cols-1], cols - 1
	}
	return r.cells, cols
}

// appendRow appends a row's text, and "\n" if it ends its line.
func (t *Terminal) appendRow(dst []byte, w *transcript, r *row) (text []byte, ended bool) {
	cells, width := r.content(t.cols)
	dst = t.appendPart(dst, w, cells, width)
	if r.wrapped {
		if w.written+w.spaces <= MaxLineBytes {
			return dst, false
		}
		dst = w.appendSpaces(dst)
	}
	*w = transcript{}
	return append(dst, '\n'), true
}

// retire adds a row to history.
func (t *Terminal) retire(r *row) {
	var ended bool
	if t.history, ended = t.appendRow(t.history, &t.transcript, r); ended {
		t.lines++
	}
}

// appendCells appends the text of cells, with tabs where they are still whole.
func (t *Terminal) appendCells(dst []byte, cells []cell) []byte {
	dst, x := appendASCII(dst, cells)
	for ; x < len(cells); x++ {
		c := cells[x]
		switch {
		case uint32(c)-1 < del:
			dst = append(dst, byte(c))
		case cell(uint32(c))-(kindWide|0x800) < 0x10000-0x800: // a wide character of three bytes, and its tail
			dst = append(dst, 0xe0|byte(c>>12)&0x0f, 0x80|byte(c>>6)&0x3f, 0x80|byte(c)&0x3f)
			if x+1 < len(cells) {
				x++
				c = cells[x]
			}
		case c.kind() == kindTail:
		case isWholeTab(cells[x:]):
			dst = append(dst, '\t')
			x += int(c&contentMask) - 1
			c = cells[x]
		default:
			dst = t.appendCharacter(dst, c)
		}
		for n := c & edgeTabMask; n > 0; n -= edgeTab {
			dst = append(dst, '\t')
		}
	}
	return dst
}

// appendASCII appends the plain ASCII cells at the start, and returns how many there are.
func appendASCII(dst []byte, cells []cell) ([]byte, int) {
	dst = slices.Grow(dst, len(cells))
	ascii := dst[len(dst):][:len(cells)]
	x := 0
	for ; x+4 <= len(cells); x += 4 {
		four := cells[x : x+4 : x+4]
		a, b, c, d := uint32(four[0]), uint32(four[1]), uint32(four[2]), uint32(four[3])
		if (a|b|c|d)|((a-1)|(b-1)|(c-1)|(d-1)) > del { // one is not ASCII, or is unwritten
			break
		}
		binary.LittleEndian.PutUint32(ascii[x:], a|b<<8|c<<16|d<<24)
	}
	for ; x < len(cells) && uint32(cells[x])-1 < del; x++ {
		ascii[x] = byte(cells[x])
	}
	return dst[:len(dst)+x], x
}

func isWholeTab(cells []cell) bool {
	width := int(cells[0] & contentMask)
	if cells[0].kind() != kindTab || width > len(cells) {
		return false
	}
	for _, c := range cells[1:width] {
		if c.kind() != kindTabFill {
			return false
		}
	}
	return true
}

// appendCharacter appends what one cell shows.
func (t *Terminal) appendCharacter(dst []byte, c cell) []byte {
	switch {
	case c.kind() == kindTail:
		return dst
	case !c.written():
		return append(dst, ' ')
	case c&clusterBit != 0:
		return append(dst, t.clusters.values[c&contentMask]...)
	}
	return utf8.AppendRune(dst, rune(c&contentMask))
}

// AppendText appends the main screen as text that continues history, even while the alternate screen is active.
// It holds every line through the cursor's and any line with text below. The last line has no "\n".
func (t *Terminal) AppendText(dst []byte) []byte {
	w := t.transcript
	last := t.main.lastRow(t.mainCursor().y, (*row).hasText)
	for y := range last {
		dst, _ = t.appendRow(dst, &w, t.main.row(y))
	}
	cells, width := t.main.row(last).content(t.cols)
	return t.appendPart(dst, &w, cells, width)
}

// Line returns the number, from 0, of the line of history and text that holds the main screen's cursor.
func (t *Terminal) Line() int64 {
	const maxCellBytes = maxClusterBytes + int(edgeTabMask/edgeTab)
	above, wrapped := t.mainCursor().y, 0
	for y := range above {
		if t.main.row(y).wrapped {
			wrapped++
		}
	}
	w := t.transcript
	if w.written+w.spaces+wrapped*t.cols*maxCellBytes <= MaxLineBytes {
		return t.lines + int64(above-wrapped)
	}
	// A line may be long enough to be broken, which only its text can tell.
	line := t.lines
	var scratch []byte
	for y := range above {
		var ended bool
		if scratch, ended = t.appendRow(scratch[:0], &w, t.main.row(y)); ended {
			line++
		}
	}
	return line
}

// CursorLine returns the on-screen text of the line that holds the active screen's cursor, split at the cursor.
// before keeps its trailing spaces and after does not. scrolled is how many bytes of the line are in history.
func (t *Terminal) CursorLine() (before, after string, scrolled int) {
	first := t.y
	for first > 0 && t.screen.row(first-1).wrapped {
		first--
	}
	var w transcript
	if first == 0 && !t.onAlt() {
		w, scrolled = t.transcript, t.transcript.written
	}
	var text []byte
	var ended bool
	for y := first; y < t.y; y++ {
		if text, ended = t.appendRow(text, &w, t.screen.row(y)); ended {
			text, scrolled = text[:0], 0
		}
	}
	left := w
	cells, width := t.screen.row(t.y).content(t.cols)
	x := t.column()
	if t.screen.row(t.y).wrapped {
		x = min(x, width)
	}
	cut := min(x, len(cells))
	before = string(left.appendSpaces(t.appendPart(text, &left, cells[:cut], x)))

	w = transcript{written: left.written}
	text = t.appendPart(text[:0], &w, cells[cut:], max(width-x, 0))
	ended = !t.screen.row(t.y).wrapped || w.written+w.spaces > MaxLineBytes
	for y := t.y + 1; y < t.rows && !ended; y++ {
		text, ended = t.appendRow(text, &w, t.screen.row(y))
	}
	return before, string(bytes.TrimRight(text, " \n")), scrolled
}

// RowOf returns the row of the main screen on which a line starts, unless its start has left the screen.
func (t *Terminal) RowOf(line int64) (row int, onScreen bool) {
	at := t.lines
	if line < at || line == at && t.transcript.midLine() {
		return 0, false
	}
	for ; at < line && row < t.rows; row++ {
		if !t.main.row(row).wrapped {
			at++
		}
	}
	return row, row < t.rows
}

// LineText returns the text of a line, unless its start has left the screen.
func (t *Terminal) LineText(line int64) (text string, onScreen bool) {
	row, onScreen := t.RowOf(line)
	var w transcript
	var all []byte
	for ended := !onScreen; !ended && row < t.rows; row++ {
		all, ended = t.appendRow(all, &w, t.main.row(row))
	}
	return string(bytes.TrimSuffix(all, []byte{'\n'})), onScreen
}

// LastTextRow returns the lowest row of the main screen that has text, or the cursor's if that is lower.
func (t *Terminal) LastTextRow() int { return t.main.lastRow(t.mainCursor().y, (*row).hasText) }
