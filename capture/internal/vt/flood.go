package vt

import "bytes"

// maxFloodLine keeps the lines that skip the screen far from MaxLineBytes.
const maxFloodLine = 64 << 10

// floodState is scratch space for flood.
type floodState struct {
	text   []byte
	places []floodPlace // a ring of the last line starts
}

// A floodPlace is how far the input and its text have got, and the state that the input has left.
type floodPlace struct {
	input, text int
	pen         style
	last        rune
}

// flood is called just after a line end, with the input that follows. If that starts with more simple lines than the
// screen holds, those that would scroll off anyway go straight to history, and the screen is left blank for the
// others. It returns how many bytes it consumed, and how many it looked at, which need no second look.
func (t *Terminal) flood(p []byte) (consumed, seen int) {
	if !t.canFlood() || bytes.IndexByte(p[:len(p)/(2*t.rows)], '\n') < 0 {
		return 0, 0 // too few such lines to pay for reading the last ones twice
	}
	f := &t.flooding
	if len(f.places) != t.rows {
		f.places = make([]floodPlace, t.rows)
	}
	at, lines, slot := floodPlace{pen: t.pen, last: t.last}, 0, 0
	for start := at; t.readSimpleLine(p, &at); start = at {
		f.places[slot] = start
		if lines, slot = lines+1, slot+1; slot == t.rows {
			slot = 0
		}
	}
	text := f.text
	f.text = f.text[:0]
	// The last lines are drawn, enough to fill the screen whatever their length.
	if lines -= t.rows; lines <= 0 {
		return 0, at.input
	}
	for y := range t.y {
		t.retire(t.main.row(y))
	}
	t.blankRows(0, t.rows)
	drawn := f.places[slot]
	t.y, t.pen, t.last = 0, drawn.pen, drawn.last
	t.lines += int64(lines)
	t.history = append(t.history, text[:drawn.text]...)
	t.show(p[:drawn.input])
	return drawn.input, at.input
}

// readSimpleLine moves past a line and adds its text to t.flooding, if it has only ASCII, common wide characters and
// styles with no background. After false, only the offsets in the place are of use.
func (t *Terminal) readSimpleLine(p []byte, at *floodPlace) bool {
	text, i := t.flooding.text, at.input
	p = p[:min(len(p), i+maxFloodLine)]
	for i+1 < len(p) {
		run := 0
		switch b := p[i]; {
		case b == '\r' && p[i+1] == '\n':
			for len(text) > at.text && text[len(text)-1] == ' ' {
				text = text[:len(text)-1]
			}
			text = append(text, '\n')
			t.flooding.text, at.input, at.text = text, i+2, len(text)
			return true
		case b == esc:
			c := &t.csi
			n := c.parse(p[i:])
			if n == 0 || c.final != 'm' || c.prefix != 0 || c.intermediate != 0 {
				return false
			}
			if at.pen.apply(c); at.pen.bg != 0 {
				return false
			}
			i += n
			continue
		case b-' ' < del-' ':
			run = printableRun(p[i:])
			at.last = rune(p[i+run-1])
		default:
			for r := decodeThreeBytes(p[i:]); isCommonWide(r); r = decodeThreeBytes(p[i+run:]) {
				at.last, run = r, run+3
			}
			if run == 0 {
				return false
			}
		}
		text, i = append(text, p[i:i+run]...), i+run
	}
	return false
}

// canFlood reports whether a line printed now would start on a fresh bottom row and scroll off just as it came.
func (t *Terminal) canFlood() bool {
	return t.rows > 1 && t.y == t.rows-1 && !t.hasMargins() && !t.onAlt() && t.pen.bg == 0 && t.printsPlainly() &&
		len(t.main.row(t.y).cells) == 0 && !t.main.row(t.y-1).wrapped
}
