package vt

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// Dispatch is an allow-list: viewers get a sequence only where a case below shows it to them.

const (
	shiftOut  = 0x0e
	shiftIn   = 0x0f
	stringEnd = "\x1b\\"
)

func (t *Terminal) control(b byte) {
	switch b {
	case bel:
	case '\b':
		t.homedFrom = notHomed
		t.moveTo(t.x-1, t.y)
	case '\t':
		t.tab()
		return
	case '\n', '\v', '\f':
		t.lineFeed()
		if t.modes&modeNewline != 0 {
			t.x = 0
		}
	case '\r':
		t.carriageReturn()
	case shiftOut, shiftIn:
		t.charsets.shifted = b == shiftOut
	default:
		return
	}
	t.show([]byte{b})
}

func (t *Terminal) dispatchEscape(intermediate, final byte) {
	switch intermediate {
	case 0:
		t.dispatchPlainEscape(final)
	case '#':
		if final == '8' {
			t.alignmentPattern()
		}
	case '(', ')':
		if final != '0' {
			final = 'B'
		}
		if intermediate == '(' {
			t.charsets.g0 = final == '0'
		} else {
			t.charsets.g1 = final == '0'
		}
		t.show([]byte{esc, intermediate, final})
	}
}

func (t *Terminal) dispatchPlainEscape(final byte) {
	homedFrom := t.takeHomedFrom()
	sequence := []byte{esc, final}
	switch final {
	case '7':
		t.saveCursor()
	case '8':
		t.restoreCursor()
	case 'D':
		t.lineFeed()
		t.show(sequence)
	case 'E':
		t.carriageReturn()
		t.lineFeed()
		t.show(sequence)
	case 'H':
		t.setTabStop(true)
	case 'M':
		t.reverseIndex()
		t.show(sequence)
	case 'Z':
		t.reply(deviceAttributes)
	case 'c':
		t.fullReset(homedFrom)
	case '=', '>':
		t.modes.set(modeKeypad, final == '=')
		t.show(sequence)
	}
}

// takeHomedFrom returns the row that the cursor came from if it has only just been sent home, and forgets it.
func (t *Terminal) takeHomedFrom() int {
	from := t.homedFrom
	t.homedFrom = notHomed
	if t.x != 0 || t.y != 0 {
		return notHomed
	}
	return from
}

// dispatchCSI carries out t.csi, whose bytes are raw.
func (t *Terminal) dispatchCSI(raw []byte) {
	c := &t.csi
	plain := c.prefix == 0 && c.intermediate == 0
	switch {
	case plain && c.final == 'm':
		t.pen.apply(c)
		t.show(raw)
	case c.subs != 0:
	case c.intermediate == 0 && (c.final == 'h' || c.final == 'l'):
		t.setModes(c)
	case plain:
		homedFrom := t.takeHomedFrom()
		switch {
		case t.moveCSI(c, homedFrom):
			t.showMove(raw)
		case t.editCSI(c, homedFrom):
			t.show(raw)
		default:
			t.otherCSI(c)
		}
	case c.prefix == '?' && c.intermediate == 0 && (c.final == 'J' || c.final == 'K'):
		t.eraseSelectively(c)
	case c.prefix == 0 && c.intermediate == '"' && c.final == 'q':
		t.pen.protect(c.arg(0, 0) == 1)
	case c.prefix == 0 && c.intermediate == ' ' && c.final == 'q' && c.arg(0, 0) <= 6:
		t.cursorShape = c.arg(0, 0)
		t.show(raw)
	case c.prefix == 0 && c.intermediate == '!' && c.final == 'p':
		t.softReset()
	default:
		t.answerCSI(c)
	}
}

func (t *Terminal) showMove(raw []byte) {
	if t.origin {
		t.showCursor()
	} else {
		t.show(raw)
	}
}

// moveCSI carries out a sequence that moves the cursor, and reports whether c was one.
func (t *Terminal) moveCSI(c *csi, homedFrom int) bool {
	n := c.arg(0, 1)
	switch c.final {
	case 'A':
		t.moveUp(n)
	case 'B':
		t.moveDown(n)
	case 'C', 'a':
		t.moveTo(t.x+n, t.y)
	case 'D':
		t.moveTo(t.x-n, t.y)
	case 'E':
		t.moveDown(n)
		t.x = 0
	case 'F':
		t.moveUp(n)
		t.x = 0
	case 'G', '`':
		t.moveTo(n-1, t.y)
	case 'H', 'f':
		from := max(t.y, homedFrom)
		t.moveTo(c.arg(1, 1)-1, t.originRow()+n-1)
		if t.x == 0 && t.y == 0 {
			t.homedFrom = from
		}
	case 'd':
		t.moveTo(t.x, t.originRow()+n-1)
	case 'e':
		t.moveTo(t.x, t.y+n)
	default:
		return false
	}
	return true
}

// editCSI carries out a sequence that changes cells, and reports whether it did.
func (t *Terminal) editCSI(c *csi, homedFrom int) bool {
	n, how := c.arg(0, 1), c.arg(0, 0)
	inRegion := t.y >= t.top && t.y <= t.bottom
	switch final := c.final; {
	case final == 'K' && how <= 2:
		t.eraseInLine(how)
	case final == 'J' && how <= 3:
		t.eraseInDisplay(how, homedFrom)
	case final == 'X':
		t.pendingWrap = false
		t.eraseCells(t.x, t.x+n)
	case final == '@':
		t.pendingWrap = false
		t.screen.row(t.y).insert(t.x, n, t.cols, t.blank())
	case final == 'P':
		t.pendingWrap = false
		t.screen.row(t.y).remove(t.x, n, t.cols, t.blank())
	case final == 'L' && inRegion:
		t.insertRows(t.y, n)
		t.moveTo(0, t.y)
	case final == 'M' && inRegion:
		t.removeRows(t.y, n)
		t.moveTo(0, t.y)
	case final == 'S':
		t.screen.row(t.bottom).wrapped = false
		t.scrollUp(n)
	case final == 'T' && c.count == 1: // with more parameters it starts highlight mouse tracking
		t.insertRows(t.top, n)
	default:
		return false
	}
	return true
}

// otherCSI carries out the plain sequences that viewers get in another form, or not at all.
func (t *Terminal) otherCSI(c *csi) {
	switch c.final {
	case 'I':
		t.jumpTo(t.tabStop(c.arg(0, 1), +1))
	case 'Z':
		t.jumpTo(t.tabStop(c.arg(0, 1), -1))
	case 'b':
		t.repeat(c.arg(0, 1))
	case 'g':
		switch c.arg(0, 0) {
		case 0:
			t.setTabStop(false)
		case 3:
			t.setTabStop(false)
			clear(t.tabStops)
		}
	case 'r':
		t.setMargins(c.arg(0, 1)-1, min(c.arg(1, t.rows), t.rows)-1)
	case 's':
		t.saveCursor()
	case 'u':
		t.restoreCursor()
	default:
		t.answerCSI(c)
	}
}

func (t *Terminal) setMargins(top, bottom int) {
	if top >= bottom {
		return
	}
	t.top, t.bottom = top, bottom
	t.moveTo(0, 0)
	if t.displayOn {
		t.display = t.appendMargins(t.display)
	}
	if t.origin {
		t.showCursor()
	}
}

func (t *Terminal) hasMargins() bool { return t.top != 0 || t.bottom != t.rows-1 }

// appendMargins leaves a full region unnumbered, so that it is full on a viewer of any height.
func (t *Terminal) appendMargins(dst []byte) []byte {
	if !t.hasMargins() {
		return append(dst, "\x1b[r"...)
	}
	return appendCSI2(dst, t.top+1, t.bottom+1, 'r')
}

// dispatchOSC carries out an operating system command, and returns its payload if it is a shell's mark.
func (t *Terminal) dispatchOSC(data []byte, end string) (mark []byte) {
	command, payload, found := bytes.Cut(data, []byte{';'})
	if !found {
		return nil
	}
	switch string(command) {
	case "133":
		return payload
	case "0", "2":
		t.setTitle(payload)
	case "8":
		t.setLink(payload, end)
	case "4":
		t.answerPalette(payload, end)
	case "10", "11", "12":
		t.answerColors(10+int(command[1]-'0'), payload, end)
	}
	return nil
}

func (t *Terminal) setTitle(text []byte) {
	if string(text) == t.title && utf8.Valid(text) {
		return
	}
	var title strings.Builder
	for _, r := range string(text) {
		if title.Len()+utf8.RuneLen(r) > maxTitleBytes {
			break
		}
		if !isControl(r) {
			title.WriteRune(r)
		}
	}
	t.title = title.String()
}

// setLink passes a hyperlink on to viewers. Cells do not keep it.
func (t *Terminal) setLink(payload []byte, end string) {
	_, uri, found := bytes.Cut(payload, []byte{';'})
	if !found || len(payload) > maxLinkBytes || !utf8.Valid(payload) || bytes.ContainsFunc(payload, isControl) {
		payload, uri = []byte{';'}, nil
	}
	t.linkOpen = len(uri) > 0
	t.showString("\x1b]8;")
	t.show(payload)
	t.showString(end)
}

func appendCSI(dst []byte, n int, final byte) []byte {
	return append(appendParam(append(dst, esc), '[', n), final)
}

func appendCSI2(dst []byte, a, b int, final byte) []byte {
	return append(appendParam(appendParam(append(dst, esc), '[', a), ';', b), final)
}

func appendMove(dst []byte, x, y int) []byte { return appendCSI2(dst, y+1, x+1, 'H') }
