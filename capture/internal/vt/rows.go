package vt

import "bytes"

// Row is one row of the screen as a person sees it.
type Row struct {
	// Text has spaces for tabs, and none at its end.
	Text string
	// Highlighted says that the row stands out as a menu's selection would: its text is in inverse video or on a
	// background that most rows lack.
	Highlighted bool
}

// Rows returns every row of the active screen.
func (t *Terminal) Rows() []Row {
	rows := make([]Row, t.rows)
	backdrops := make([]map[backdrop]int, t.rows)
	rowsWith := map[backdrop]int{}
	textRows := 0
	var text []byte
	for y := range rows {
		cells := t.screen.row(y).cells
		text = text[:0]
		for _, c := range cells {
			text = t.appendCharacter(text, c)
		}
		if rows[y].Text = string(bytes.TrimRight(text, " ")); rows[y].Text != "" {
			textRows++
		}
		backdrops[y] = t.countBackdrops(cells)
		for b := range backdrops[y] {
			rowsWith[b]++
		}
	}
	for y := range rows {
		standingOut := 0
		for b, cells := range backdrops[y] {
			if common := rowsWith[b] > 2 && rowsWith[b]*2 > textRows; !common {
				standingOut += cells
			}
		}
		// One cell among others is a cursor that the program draws itself.
		rows[y].Highlighted = standingOut > 1 || standingOut == 1 && len(bytes.TrimSpace([]byte(rows[y].Text))) == 1
	}
	return rows
}

// A backdrop is what lies behind a character. Zero is the terminal's own background.
type backdrop struct {
	color   color
	inverse bool
}

// countBackdrops counts the visible characters on each backdrop but the terminal's own.
func (t *Terminal) countBackdrops(cells []cell) map[backdrop]int {
	var counts map[backdrop]int
	for _, c := range cells {
		if c&styleMask == 0 || c.space() || !c.written() || c.kind() == kindTail {
			continue
		}
		s := t.styleOf(c)
		b := backdrop{color: s.bg}
		if s.attrs&attrInverse != 0 {
			b = backdrop{color: s.fg, inverse: true}
		}
		if b != (backdrop{}) {
			if counts == nil {
				counts = map[backdrop]int{}
			}
			counts[b]++
		}
	}
	return counts
}
