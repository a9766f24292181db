package vt

// maxFloodLine keeps the lines that skip the screen far from MaxLineBytes.
const maxFloodLine = 64 << 10

// flood is called just after a line end, with the input that follows. If that starts with more plain lines than the
// screen holds, those that would scroll off anyway go straight to history, and the screen is left blank for the
// others. It returns how many bytes it consumed, and how many it looked at, which need no second look.
func (t *Terminal) flood(p []byte) (consumed, seen int) {
	if !t.canFlood() {
		return 0, 0
	}
	lines := 0
	for {
		end := seen + printableRun(p[seen:])
		if end+1 >= len(p) || p[end] != '\r' || p[end+1] != '\n' || end-seen > maxFloodLine {
			break
		}
		seen = end + 2
		lines++
	}
	// The last lines are drawn, enough to fill the screen whatever their length.
	if lines -= t.rows; lines <= 0 {
		return 0, seen
	}
	for y := range t.y {
		t.retire(t.main.row(y))
	}
	t.blankRows(0, t.rows)
	t.y = 0
	t.lines += int64(lines)
	history := t.history
	for range lines {
		line := p[consumed : consumed+printableRun(p[consumed:])]
		consumed += len(line) + 2
		if len(line) > 0 {
			t.last = rune(line[len(line)-1])
		}
		for len(line) > 0 && line[len(line)-1] == ' ' {
			line = line[:len(line)-1]
		}
		history = append(append(history, line...), '\n')
	}
	t.history = history
	t.show(p[:consumed])
	return consumed, seen
}

// canFlood reports whether a line printed now would start on a fresh bottom row and scroll off just as it came.
func (t *Terminal) canFlood() bool {
	return t.rows > 1 && t.y == t.rows-1 && !t.hasMargins() && !t.onAlt() && t.pen.bg == 0 && t.printsPlainly() &&
		len(t.main.row(t.y).cells) == 0 && !t.main.row(t.y-1).wrapped
}
