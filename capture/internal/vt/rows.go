package vt

import "bytes"

// Row is one row of the screen as a person sees it.
type Row struct {
	// Text has spaces for tabs, and none at its end.
	Text string
	// Highlighted says that the row looks like a menu's selection: its text is in inverse video or on a background
	// that most rows lack, and it is no status bar, heading or prompt.
	Highlighted bool
}

// Rows returns every row of the active screen.
func (t *Terminal) Rows() []Row {
	rows := make([]Row, t.rows)
	var text []byte
	for y := range rows {
		text = text[:0]
		for _, c := range t.screen.row(y).cells {
			text = t.appendCharacter(text, c)
		}
		rows[y].Text = string(bytes.TrimRight(text, " "))
	}
	t.markSelections(rows)
	return rows
}

// Cell is one character as a picture shows it. Colours are 0xRRGGBB, with inverse and dim applied.
type Cell struct {
	Text                            string // with its combining marks
	Column, Width                   int
	Ink, Paper                      int
	Bold, Italic, Underline, Strike bool
}

// Cells returns a row of the active screen from edge to edge, in the colours that programs are told of.
func (t *Terminal) Cells(y int) []Cell {
	cells := make([]Cell, 0, t.cols)
	for x := range t.cols {
		c := t.screen.row(y).at(x)
		if c.kind() == kindTail {
			cells[len(cells)-1].Width++
			continue
		}
		s := t.styleOf(c)
		ink, paper := s.colors(t.modes&modeReverseVideo != 0)
		cells = append(cells, Cell{
			Text: string(t.appendCharacter(nil, c)), Column: x, Width: 1, Ink: ink, Paper: paper,
			Bold: s.attrs&attrBold != 0, Italic: s.attrs&attrItalic != 0,
			Underline: s.attrs&underlineMask != 0, Strike: s.attrs&attrStrike != 0,
		})
	}
	return cells
}

// CursorShape returns the parameter of the last DECSCUSR: up to 2 a block, then up to 4 an underline, then a bar.
func (t *Terminal) CursorShape() int { return t.cursorShape }

func (s style) colors(reverseVideo bool) (ink, paper int) {
	if ink, paper = foreground, background; reverseVideo {
		ink, paper = paper, ink
	}
	if ink, paper = s.fg.rgb(ink), s.bg.rgb(paper); s.attrs&attrInverse != 0 {
		ink, paper = paper, ink
	}
	switch {
	case s.attrs&attrHidden != 0:
		ink = paper
	case s.attrs&attrDim != 0:
		ink = (ink&0xfefefe + paper&0xfefefe) / 2
	}
	return ink, paper
}

func (k color) rgb(byDefault int) int {
	switch {
	case k >= colorRGB:
		return int(k - colorRGB)
	case k >= colorIndexed:
		return paletteColor(int(k - colorIndexed))
	case k >= colorBasic:
		return paletteColor(int(k - colorBasic))
	}
	return byDefault
}
