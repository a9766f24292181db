package vt

// A cell is one column of one row. Zero is a blank that nothing was written to.
//
//	bits  0-20  a rune, an index into Terminal.clusters, or a tab's width
//	bit     21  the content is a cluster
//	bits 22-24  the kind
//	bits 25-31  how many tabs follow that could not move the cursor, at the right edge
//	bits 32-63  the style
type cell uint64

const (
	contentMask cell = 1<<21 - 1
	clusterBit  cell = 1 << 21

	kindMask    cell = 7 << 22
	kindNarrow  cell = 0 << 22
	kindWide    cell = 1 << 22
	kindTail    cell = 2 << 22 // the right half of a wide character
	kindPad     cell = 3 << 22 // the last column, skipped by a wide character that did not fit
	kindTab     cell = 4 << 22 // the first of the cells that a tab moved over
	kindTabFill cell = 5 << 22 // the others

	edgeTab     cell = 1 << 25
	edgeTabMask cell = 127 * edgeTab

	styleShift      = 32
	styleMask  cell = (1<<32 - 1) << styleShift
)

func (c cell) kind() cell { return c & kindMask }

// written reports whether the cell holds a character or a half of one.
func (c cell) written() bool {
	return c.kind() == kindTail || c.kind() <= kindWide && c&(clusterBit|contentMask) != 0
}

// space reports whether the cell adds only a space to the text.
func (c cell) space() bool { return uint32(c)&^' ' == 0 }

// A row holds only the cells up to the last one used, so its cost follows its width.
type row struct {
	cells   []cell
	wrapped bool // its line goes on in the next row
	passed  bool // a line feed left it, so it is a line even if blank
}

func (r *row) reset() {
	r.cells = r.cells[:0]
	r.wrapped, r.passed = false, false
}

func (r *row) at(x int) cell {
	if x < len(r.cells) {
		return r.cells[x]
	}
	return 0
}

// extend makes the row hold at least n cells.
func (r *row) extend(n, cols int) {
	used := len(r.cells)
	if n <= used {
		return
	}
	if n > cap(r.cells) {
		r.cells = append(make([]cell, 0, cols), r.cells...)
	}
	r.cells = r.cells[:n]
	clear(r.cells[used:])
}

// split blanks a wide character that lies across the boundary before column x.
func (r *row) split(x int) {
	if x < len(r.cells) && r.cells[x].kind() == kindTail {
		r.cells[x-1] &= styleMask
		r.cells[x] &= styleMask
	}
}

// overwrite returns the cells from one column up to another, all of which the caller must set.
func (r *row) overwrite(from, to, cols int) []cell {
	if from == len(r.cells) && to <= cap(r.cells) {
		r.cells = r.cells[:to]
	} else {
		r.split(from)
		r.split(to)
		r.extend(to, cols)
	}
	return r.cells[from:to]
}

func (r *row) erase(from, to, cols int, blank cell) {
	if blank == 0 && to >= len(r.cells) {
		r.split(from)
		r.cells = r.cells[:min(from, len(r.cells))]
		return
	}
	fill(r.overwrite(from, to, cols), blank)
}

func (r *row) insert(x, n, cols int, blank cell) {
	n = min(n, cols-x)
	r.split(x)
	r.split(cols - n)
	r.extend(min(max(len(r.cells), x)+n, cols), cols)
	copy(r.cells[x+n:], r.cells[x:])
	fill(r.cells[x:x+n], blank)
}

func (r *row) remove(x, n, cols int, blank cell) {
	n = min(n, cols-x)
	r.split(x)
	r.split(x + n)
	if x < len(r.cells) {
		r.cells = append(r.cells[:x], r.cells[min(x+n, len(r.cells)):]...)
	}
	r.erase(cols-n, cols, cols, blank)
}

func fill(cells []cell, with cell) {
	for i := range cells {
		cells[i] = with
	}
}

func trimSpaces(cells []cell) []cell {
	for len(cells) > 0 && cells[len(cells)-1].space() {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// A screen is a ring of rows, so scrolling all of it moves nothing.
type screen struct {
	rows     []row
	first    int
	saved    cursor
	hasSaved bool
}

func (s *screen) row(y int) *row {
	i := s.first + y
	if i >= len(s.rows) {
		i -= len(s.rows)
	}
	return &s.rows[i]
}

// rotate moves the rows from top to bottom up by n. Those that leave come back at the bottom.
func (s *screen) rotate(top, bottom, n int) {
	if bottom-top+1 == len(s.rows) {
		if s.first += n; s.first >= len(s.rows) {
			s.first -= len(s.rows)
		}
		return
	}
	s.reverse(top, top+n-1)
	s.reverse(top+n, bottom)
	s.reverse(top, bottom)
}

func (s *screen) reverse(top, bottom int) {
	for ; top < bottom; top, bottom = top+1, bottom-1 {
		a, b := s.row(top), s.row(bottom)
		*a, *b = *b, *a
	}
}

// lastRow returns the last row below y that is wanted, or else y.
func (s *screen) lastRow(y int, wanted func(*row) bool) int {
	last := len(s.rows) - 1
	for last > y && !wanted(s.row(last)) {
		last--
	}
	return last
}

func (r *row) hasText() bool { return len(trimSpaces(r.cells)) > 0 }
