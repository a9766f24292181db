package vt

// scrollUp scrolls the region. Rows that leave the top of the main screen become history.
func (t *Terminal) scrollUp(n int) {
	n = min(n, t.bottom-t.top+1)
	if t.top == 0 && !t.onAlt() {
		for y := range n {
			t.retire(t.main.row(y))
		}
	} else {
		t.endLineAbove(t.top)
	}
	t.screen.rotate(t.top, t.bottom, n)
	t.blankRows(t.bottom+1-n, t.bottom+1)
}

// removeRows deletes n rows at y, and pulls up the rest of the region.
func (t *Terminal) removeRows(y, n int) {
	n = min(n, t.bottom-y+1)
	t.endLineAbove(y)
	t.screen.row(t.bottom).wrapped = false
	t.screen.rotate(y, t.bottom, n)
	t.blankRows(t.bottom+1-n, t.bottom+1)
}

// insertRows opens n blank rows at y, and pushes down the rest of the region.
func (t *Terminal) insertRows(y, n int) {
	n = min(n, t.bottom-y+1)
	t.endLineAbove(y)
	t.screen.rotate(y, t.bottom, t.bottom-y+1-n)
	t.blankRows(y, y+n)
	t.screen.row(t.bottom).wrapped = false
}

func (t *Terminal) blankRows(from, to int) {
	blank := t.blank()
	for y := from; y < to; y++ {
		line := t.screen.row(y)
		line.reset()
		if blank != 0 {
			line.erase(0, t.cols, t.cols, blank)
		}
	}
}

// endLineAbove makes row y the start of a line, even if the row above it is already history.
func (t *Terminal) endLineAbove(y int) {
	switch {
	case y > 0:
		t.screen.row(y - 1).wrapped = false
	case !t.onAlt() && t.transcript.midLine():
		t.retire(&row{})
	}
}

func (t *Terminal) eraseCells(from, to int) {
	line := t.screen.row(t.y)
	if from < to {
		line.erase(from, min(to, t.cols), t.cols, t.blank())
	}
	if to >= t.cols {
		line.wrapped = false
	}
}

// eraseInLine is EL. With a wrap pending the cursor counts as past the last column, so that the erase which grep
// and gcc send after each colour does not take the character there.
func (t *Terminal) eraseInLine(how int) {
	from, to := 0, t.cols
	switch how {
	case 0:
		from = t.column()
	case 1:
		to = t.x + 1
	}
	if from == 0 && to == t.cols && !t.staysJoined() {
		t.endLineAbove(t.y)
	}
	t.eraseCells(from, to)
}

// staysJoined reports whether the cursor's row, about to be erased whole, still continues the row above. It does
// for a line editor, which forces a wrap with one character and erases that, or deletes back to the margin. It does
// not for a progress line that outgrew its row, nor after the spaces that a shell prints to reach a fresh row.
func (t *Terminal) staysJoined() bool {
	if len(t.screen.row(t.y).cells) <= 1 {
		return true
	}
	spacesAbove := t.transcript.spaces
	if t.y > 0 {
		spacesAbove = t.cols - len(trimSpaces(t.screen.row(t.y-1).cells))
	}
	return t.editingLine() && spacesAbove <= 1
}

// eraseInDisplay is ED.
func (t *Terminal) eraseInDisplay(how, homedFrom int) {
	switch {
	case how == 2, how == 0 && homedFrom != notHomed:
		t.clearScreen(max(homedFrom, t.y))
	case how == 0:
		if t.column() == 0 {
			t.endLineAbove(t.y)
		}
		t.eraseCells(t.column(), t.cols)
		t.blankRows(t.y+1, t.rows)
	case how == 1:
		t.endLineAbove(0)
		t.blankRows(0, t.y)
		t.eraseCells(0, t.x+1)
	}
}

// switchColumns is DECCOLM. The width is the window's, so only the side effects are left.
func (t *Terminal) switchColumns() {
	t.clearScreen(t.y)
	t.top, t.bottom = 0, t.rows-1
	t.moveTo(0, 0)
	t.showString("\x1b[r\x1b[H\x1b[2J")
}

// alignmentPattern is DECALN, which fills the screen with E.
func (t *Terminal) alignmentPattern() {
	if len(t.history) > maxKeptBuffer {
		return // each three bytes of a flood would add a screenful
	}
	t.switchColumns()
	t.pen, t.origin = style{}, false
	for y := range t.rows {
		fill(t.screen.row(y).overwrite(0, t.cols, t.cols), 'E')
	}
	t.showString("\x1b[m\x1b#8")
}

// clearScreen blanks the screen. The main screen's used rows, and all those above cursorRow, become history.
func (t *Terminal) clearScreen(cursorRow int) {
	if !t.onAlt() {
		last := t.main.lastRow(cursorRow-1, func(r *row) bool { return r.passed || r.hasText() })
		for y := 0; y <= last; y++ {
			t.retire(t.main.row(y))
		}
		t.endLineAbove(0)
	}
	t.blankRows(0, t.rows)
}
