package vt

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// printASCII prints some or all of the printable ASCII that p starts with, and returns how much. It handles the
// commonest case itself, in one pass: text added to the end of a row that has room.
func (t *Terminal) printASCII(p []byte) int {
	line := t.screen.row(t.y)
	if t.x != len(line.cells) || cap(line.cells) < t.cols || t.pendingWrap || !t.printsPlainly() {
		return t.overwriteASCII(p)
	}
	pen := t.pack(t.pen)
	room := line.cells[t.x:t.cols]
	p = p[:min(len(p), len(room))]
	room = room[:len(p)]
	n := 0
	for ; n < len(p) && p[n]-' ' < del-' '; n++ {
		room[n] = pen | cell(p[n])
	}
	line.cells = line.cells[:t.x+n]
	t.advance(n)
	t.last = rune(p[n-1])
	t.show(p[:n])
	return n
}

func (t *Terminal) overwriteASCII(p []byte) int {
	run := p[:printableRun(p)]
	t.show(run)
	if !t.printsPlainly() {
		for _, b := range run {
			t.print(t.charsets.translate(b))
		}
		return len(run)
	}
	for rest := run; len(rest) > 0; {
		if t.pendingWrap {
			t.wrap()
		}
		pen := t.pack(t.pen)
		part := rest[:min(len(rest), t.cols-t.x)]
		cells := t.screen.row(t.y).overwrite(t.x, t.x+len(part), t.cols)[:len(part)]
		for i, b := range part {
			cells[i] = pen | cell(b)
		}
		t.advance(len(part))
		rest = rest[len(part):]
	}
	t.last = rune(run[len(run)-1])
	return len(run)
}

func (t *Terminal) printsPlainly() bool {
	return !t.charsets.drawing() && t.modes&(modeInsert|modeWrap) == modeWrap
}

// printableRun counts the printable ASCII bytes that p starts with, eight at a time while it can.
func printableRun(p []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(p); n += 8 {
		word := binary.LittleEndian.Uint64(p[n:])
		// A borrow or carry can only disturb the bytes after the first that is out of range.
		if others := ((word - ' '*ones) | (word + ones)) & highs; others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	for n < len(p) && p[n]-' ' < del-' ' {
		n++
	}
	return n
}

// printUnicode prints the characters outside ASCII that p starts with, short of an unfinished one at its end,
// and returns their length.
func (t *Terminal) printUnicode(p []byte) int {
	n := 0
	for n < len(p) && p[n] >= utf8.RuneSelf {
		if run := t.printCJK(p[n:]); run > 0 {
			n += run
			continue
		}
		r, size := utf8.DecodeRune(p[n:])
		if size == 1 && !utf8.FullRune(p[n:]) {
			break
		}
		t.printAndShow(r)
		n += size
	}
	return n
}

// printCJK prints as many common wide characters as p starts with and the row has room for, and returns their length.
func (t *Terminal) printCJK(p []byte) int {
	count := 0
	for room := (t.cols - t.x) / 2; count < room && isCommonWide(decodeThreeBytes(p[3*count:])); {
		count++
	}
	if count == 0 || t.modes&modeInsert != 0 {
		return 0
	}
	pen := t.pack(t.pen)
	cells := t.screen.row(t.y).overwrite(t.x, t.x+2*count, t.cols)
	for i := range count {
		t.last = decodeThreeBytes(p[3*i:])
		cells[2*i], cells[2*i+1] = pen|kindWide|cell(t.last), pen|kindTail
	}
	t.advance(2 * count)
	t.show(p[:3*count])
	return 3 * count
}

// decodeThreeBytes returns the value of a three-byte UTF-8 sequence at the start of p, or 0.
func decodeThreeBytes(p []byte) rune {
	if len(p) < 3 || p[0]&0xf0 != 0xe0 || p[1]&0xc0 != 0x80 || p[2]&0xc0 != 0x80 {
		return 0
	}
	return rune(p[0]&0x0f)<<12 | rune(p[1]&0x3f)<<6 | rune(p[2]&0x3f)
}

// isCommonWide covers the ideographs, kana, Hangul syllables and punctuation that make up most CJK text.
func isCommonWide(r rune) bool {
	return r >= 0x4e00 && r <= 0x9fff || r >= 0x3041 && r <= 0x3096 || r >= 0x30a0 && r <= 0x30ff ||
		r >= 0xac00 && r <= 0xd7a3 || r >= 0x3000 && r <= 0x3029 || r >= 0xff01 && r <= 0xff60
}

func (t *Terminal) printAndShow(r rune) {
	if t.print(r) && t.displayOn {
		t.display = utf8.AppendRune(t.display, r)
	}
}

// print puts one character at the cursor and reports whether it left a trace.
func (t *Terminal) print(r rune) bool {
	width := runeWidth(r)
	if width == 0 {
		return !isControl(r) && t.combine(r)
	}
	if (t.pendingWrap || t.x+width > t.cols) && !t.makeRoom(width) {
		return false
	}
	line := t.screen.row(t.y)
	if t.modes&modeInsert != 0 {
		line.insert(t.x, width, t.cols, 0)
	}
	pen := t.pack(t.pen)
	cells := line.overwrite(t.x, t.x+width, t.cols)
	if width == 1 {
		cells[0] = pen | cell(r)
	} else {
		cells[0], cells[1] = pen|kindWide|cell(r), pen|kindTail
	}
	t.advance(width)
	t.last = r
	return true
}

// makeRoom deals with a character that does not fit in the row, and reports whether it can be printed.
func (t *Terminal) makeRoom(width int) bool {
	if t.modes&modeWrap == 0 {
		return width == 1
	}
	if !t.pendingWrap {
		pad := t.pack(t.pen) | kindPad
		t.screen.row(t.y).overwrite(t.x, t.cols, t.cols)[0] = pad
	}
	t.wrap()
	return true
}

func (t *Terminal) advance(width int) {
	t.x += width
	if t.pendingWrap = t.x == t.cols; t.pendingWrap {
		t.x--
	}
}

// combine adds a character of no width to the one before the cursor.
func (t *Terminal) combine(r rune) bool {
	line, x := t.screen.row(t.y), t.column()-1
	if x < 0 || !line.at(x).written() {
		return false
	}
	if line.cells[x].kind() == kindTail {
		x--
	}
	var buffer [maxClusterBytes + utf8.UTFMax]byte
	text := utf8.AppendRune(t.appendCharacter(buffer[:0], line.cells[x]), r)
	if len(text) > maxClusterBytes {
		return false
	}
	id, known := t.clusters.index[string(text)]
	if !known {
		if t.clusters.full() {
			t.clusters.collect(t, clusterBit, 0)
		}
		id = t.clusters.intern(string(text))
	}
	line.cells[x] = line.cells[x]&^contentMask | clusterBit | id
	return true
}

// repeat is REP. Viewers get the characters, since one that has just joined does not know which to repeat.
func (t *Terminal) repeat(n int) {
	if t.last == 0 {
		return
	}
	for range min(n, t.cols) {
		if t.last < utf8.RuneSelf {
			t.printASCII([]byte{byte(t.last)})
		} else {
			t.printAndShow(t.last)
		}
	}
}

func isControl(r rune) bool { return r < ' ' || r >= del && r < 0xa0 }

// runeWidth measures one code point at a time, as wcwidth does: shells place their cursor by that count.
func runeWidth(r rune) int {
	switch {
	case r < 0x300:
		if isControl(r) {
			return 0
		}
		return 1
	case r >= 0x2500 && r <= 0x259f, r >= 0x1f1e6 && r <= 0x1f1ff:
		return 1 // boxes and blocks; a half of a flag
	case r >= 0x1160 && r <= 0x11ff, r >= 0xd7b0 && r <= 0xd7ff:
		return 0 // Hangul vowels and finals, which join the consonant before them
	}
	return displaywidth.Rune(r)
}

// charsets says which of G0 and G1 hold the DEC line drawing set in place of ASCII, and which is in use.
type charsets struct {
	g0, g1, shifted bool
}

func (c charsets) drawing() bool {
	if c.shifted {
		return c.g1
	}
	return c.g0
}

var lineDrawing = [...]rune{
	' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺',
	'⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

func (c charsets) translate(b byte) rune {
	if b >= '_' && c.drawing() {
		return lineDrawing[b-'_']
	}
	return rune(b)
}

// appendFromASCII appends what selects these sets on a terminal that has the default ones.
func (c charsets) appendFromASCII(dst []byte) []byte {
	if c.g0 {
		dst = append(dst, "\x1b(0"...)
	}
	if c.g1 {
		dst = append(dst, "\x1b)0"...)
	}
	if c.shifted {
		dst = append(dst, shiftOut)
	}
	return dst
}
