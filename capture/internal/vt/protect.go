package vt

import "slices"

// Viewers never hear of protection, which not every terminal has. They are told which cells to erase.

// protect is DECSCA.
func (s *style) protect(on bool) {
	if s.attrs &^= attrProtected; on {
		s.attrs |= attrProtected
	}
}

func (t *Terminal) isProtected(c cell) bool { return t.styleOf(c).attrs&attrProtected != 0 }

// eraseSelectively is DECSED and DECSEL.
func (t *Terminal) eraseSelectively(c *csi) {
	how, homedFrom := c.arg(0, 0), t.takeHomedFrom()
	top, bottom := t.y, t.y
	if c.final == 'J' && how != 0 {
		top = 0
	}
	if c.final == 'J' && how != 1 {
		bottom = t.rows - 1
	}
	if how > 2 || !t.hasProtected(top, bottom) {
		if t.editCSI(c, homedFrom) && t.displayOn {
			t.display = appendCSI(t.display, how, c.final)
		}
		return
	}
	for y := top; y <= bottom; y++ {
		from, to := 0, t.cols
		if y == t.y && how == 0 {
			from = t.column()
		} else if y == t.y && how == 1 {
			to = t.x + 1
		}
		t.eraseUnprotected(y, from, to)
	}
	t.pendingWrap = false
	t.showCursor()
}

func (t *Terminal) hasProtected(top, bottom int) bool {
	for y := top; y <= bottom; y++ {
		if slices.ContainsFunc(t.screen.row(y).cells, t.isProtected) {
			return true
		}
	}
	return false
}

// eraseUnprotected passes over cells without a character, so that it shows viewers no more than was printed.
func (t *Terminal) eraseUnprotected(y, from, to int) {
	line := t.screen.row(y)
	for x := from; x < to; x++ {
		start := x
		for x < to && line.at(x).written() && !t.isProtected(line.at(x)) {
			x++
		}
		if x == start {
			continue
		}
		line.erase(start, x, t.cols, t.blank())
		line.wrapped = line.wrapped && x < t.cols
		if t.displayOn {
			t.display = appendCSI(appendMove(t.display, start, y), x-start, 'X')
		}
	}
}
