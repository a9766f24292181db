package vt

const (
	tabWidth = 8
	notHomed = -1
)

// A cursor is all that DECSC saves.
type cursor struct {
	x, y        int
	pendingWrap bool // the last column has been written, and the next character starts a new row
	origin      bool // DECOM
	charsets    charsets
	pen         style
}

// column is the column that the next character would take if the row had no end.
func (c *cursor) column() int {
	if c.pendingWrap {
		return c.x + 1
	}
	return c.x
}

func (t *Terminal) moveTo(x, y int) {
	top, bottom := 0, t.rows-1
	if t.origin {
		top, bottom = t.top, t.bottom
	}
	t.x, t.y = min(max(x, 0), t.cols-1), min(max(y, top), bottom)
	t.pendingWrap = false
}

// originRow is the row that programs call the first.
func (t *Terminal) originRow() int {
	if t.origin {
		return t.top
	}
	return 0
}

func (t *Terminal) moveUp(n int) {
	if t.y >= t.top {
		n = min(n, t.y-t.top)
	}
	t.moveTo(t.x, t.y-n)
}

func (t *Terminal) moveDown(n int) {
	if t.y <= t.bottom {
		n = min(n, t.bottom-t.y)
	}
	t.moveTo(t.x, t.y+n)
}

func (t *Terminal) carriageReturn() {
	if t.pendingWrap && !t.editingLine() {
		t.screen.row(t.y).wrapped = false // redrawn to its very end, and no further
	}
	t.x, t.pendingWrap, t.homedFrom = 0, false, notHomed
}

// editingLine guesses whether a line editor is at work, which redraws parts of a wrapped line in any order.
func (t *Terminal) editingLine() bool { return t.modes&modePaste != 0 }

func (t *Terminal) lineFeed() {
	t.screen.row(t.y).passed = true
	t.pendingWrap = false
	switch {
	case t.y == t.bottom:
		t.screen.row(t.y).wrapped = false
		t.scrollUp(1)
	case t.y < t.rows-1:
		// readline forces a wrap with a space after a line that fills its row, and ends it from the row above.
		if above := t.screen.row(t.y); above.wrapped && len(trimSpaces(t.screen.row(t.y+1).cells)) == 0 {
			above.wrapped = false
		}
		t.y++
	}
}

func (t *Terminal) wrap() {
	t.x, t.pendingWrap = 0, false
	switch {
	case t.y == t.bottom:
		t.screen.row(t.y).wrapped = true
		t.scrollUp(1)
	case t.y < t.rows-1:
		t.screen.row(t.y).wrapped = true
		t.y++
	}
}

func (t *Terminal) reverseIndex() {
	if t.y == t.top {
		t.insertRows(t.top, 1)
	}
	t.moveUp(1)
}

func (t *Terminal) saveCursor() {
	t.screen.saved, t.screen.hasSaved = t.cursor, true
	t.showString("\x1b7")
}

func (t *Terminal) restoreCursor() {
	if !t.screen.hasSaved {
		t.cursor = cursor{}
		t.showString(plainPen + "\x1b[H") // a viewer may have a saved cursor from before it joined
		return
	}
	t.showString("\x1b8")
	t.adoptSavedCursor()
}

func (t *Terminal) adoptSavedCursor() {
	t.cursor = t.screen.saved
	if t.origin && (t.y < t.top || t.y > t.bottom) {
		t.moveTo(t.x, t.y)
		t.showCursor()
	}
}

func (t *Terminal) isTabStop(x int) bool {
	if t.tabStops == nil {
		return x%tabWidth == 0
	}
	return t.tabStops[x]
}

func (t *Terminal) setTabStop(on bool) {
	if t.tabStops == nil {
		t.tabStops = make([]bool, MaxCols)
		for x := 0; x < MaxCols; x += tabWidth {
			t.tabStops[x] = true
		}
	}
	t.tabStops[t.x] = on
}

// tabStop returns the nth stop from the cursor in a direction, or the edge of the screen.
func (t *Terminal) tabStop(n, direction int) int {
	x := t.x
	for n > 0 && x+direction >= 0 && x+direction < t.cols {
		if x += direction; t.isTabStop(x) {
			n--
		}
	}
	return x
}

// jumpTo moves the cursor along its row to a tab stop. Viewers are told the column: they keep the default stops,
// since no sequence that all terminals know would bring those back.
func (t *Terminal) jumpTo(x int) {
	if x == t.x {
		return
	}
	t.x, t.pendingWrap = x, false
	if t.displayOn {
		t.display = appendCSI(t.display, x+1, 'G')
	}
}

func (t *Terminal) tab() {
	to := t.tabStop(1, +1)
	if !t.onAlt() {
		t.recordTab(to)
	}
	if t.tabStops != nil {
		t.jumpTo(to)
		return
	}
	t.x = to
	t.showString("\t")
}

// recordTab notes a tab for the text, unless it only moves the cursor over something already written.
func (t *Terminal) recordTab(to int) {
	line := t.screen.row(t.y)
	if to == t.x {
		if t.pendingWrap || !line.at(t.x).written() {
			line.extend(t.column(), t.cols)
			if before := &line.cells[t.column()-1]; *before&edgeTabMask != edgeTabMask {
				*before += edgeTab
			}
		}
		return
	}
	for x := t.x; x < min(to, len(line.cells)); x++ {
		if line.cells[x].written() {
			return
		}
	}
	line.extend(to, t.cols)
	cells := line.cells[t.x:to]
	for i, c := range cells {
		cells[i] = c&styleMask | kindTabFill
	}
	cells[0] = cells[0]&styleMask | kindTab | cell(len(cells))
}
