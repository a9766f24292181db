package vt

import "slices"

func clampSize(cols, rows int) (int, int) {
	return min(max(cols, minCols), MaxCols), min(max(rows, 1), MaxRows)
}

// Resize changes the size, clamped to 2..MaxCols by 1..MaxRows. It reflows the main screen and crops the
// alternate one. Rows pushed off the top become history, and history never comes back.
func (t *Terminal) Resize(cols, rows int) {
	cols, rows = clampSize(cols, rows)
	if cols == t.cols && rows == t.rows {
		return
	}
	at := t.mainCursor()
	used := make([]row, 1+t.main.lastRow(at.y, (*row).hasText))
	for y := range used {
		used[y] = *t.main.row(y)
	}
	used[len(used)-1].wrapped = false
	if cols != t.cols {
		used = reflow(used, t.cols, cols, at)
	}
	if t.onAlt() {
		t.alt.crop(t.cols, cols, rows, &t.cursor)
	}
	widthChanged := cols != t.cols
	t.cols, t.rows = cols, rows
	t.top, t.bottom, t.homedFrom = 0, rows-1, notHomed

	excess := max(len(used)-rows, 0)
	for y := range excess {
		t.retire(&used[y])
	}
	t.main.rows, t.main.first = make([]row, rows), 0
	copy(t.main.rows, used[excess:])
	at.y = max(at.y-excess, 0)
	if !t.onAlt() {
		t.main.saved.y = max(t.main.saved.y-excess, 0)
	} else {
		t.confine(cols, rows, widthChanged)
	}
	t.screen.saved.confine(cols, rows, widthChanged)
}

func (c *cursor) confine(cols, rows int, widthChanged bool) {
	if widthChanged {
		c.x, c.pendingWrap = min(c.column(), cols-1), false
	}
	c.y = min(c.y, rows-1)
}

// crop cuts the screen to a size, from the top only as far as it takes to keep the cursor's row.
func (s *screen) crop(oldCols, cols, rows int, at *cursor) {
	skip := max(at.y+1-rows, 0)
	kept := make([]row, rows)
	for y := range min(rows, len(s.rows)-skip) {
		kept[y] = *s.row(y + skip)
		kept[y].erase(cols, MaxCols, cols, 0)
		kept[y].wrapped = kept[y].wrapped && cols == oldCols && y < rows-1
	}
	s.rows, s.first = kept, 0
	at.y -= skip
}

// reflow wraps the lines in old to a new width, and keeps the cursor on the same character.
func reflow(old []row, oldCols, cols int, at *cursor) []row {
	var rows []row
	var line []cell
	cursorRow, offset := at.y, -1
	for y := range old {
		if y == cursorRow {
			offset = len(line) + at.column()
		}
		cells, width := old[y].content(oldCols)
		line = append(append(line, cells...), make([]cell, width-len(cells))...)
		if old[y].wrapped {
			continue
		}
		line = trimSpaces(line)
		line = append(line, make([]cell, max(offset-len(line), 0))...)
		rows = appendWrapped(rows, line, cols, offset, at)
		rows[len(rows)-1].passed = old[y].passed
		line, offset = line[:0], -1
	}
	return rows
}

// appendWrapped appends the rows of one line, and puts the cursor at the cell with the given offset, if any.
func appendWrapped(rows []row, line []cell, cols, offset int, at *cursor) []row {
	for {
		cells, used := cutRow(line, cols)
		line = line[used:]
		if offset >= 0 && (offset < used || len(line) == 0) {
			at.x, at.y, at.pendingWrap = min(offset, cols-1), len(rows), offset >= cols
		}
		offset -= used
		rows = append(rows, row{cells: cells, wrapped: len(line) > 0})
		if len(line) == 0 {
			return rows
		}
	}
}

// cutRow returns a copy of as much of the line as fits in a row, and how many of its cells that uses up.
func cutRow(line []cell, cols int) (cells []cell, used int) {
	cells = slices.Clone(line[:min(len(line), cols)])
	if len(line) <= cols {
		return cells, len(line)
	}
	if line[cols].kind() == kindTail {
		cells[cols-1] = cells[cols-1]&styleMask | kindPad
		return cells, cols - 1
	}
	// A tab that would lie across the edge is shortened to end there.
	x := cols
	for x > 0 && line[x].kind() == kindTabFill {
		x--
	}
	if x == cols || !isWholeTab(line[x:]) {
		return cells, cols
	}
	used = max(x+int(line[x]&contentMask), cols)
	if used > cols {
		cells[x] = cells[x]&^contentMask | cell(cols-x)
		cells[cols-1] = cells[cols-1]&^edgeTabMask | line[used-1]&edgeTabMask
	}
	return cells, used
}
