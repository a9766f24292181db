package vt

import (
	"slices"
	"strings"
	"unicode"
)

// A menu's selection stands out by what is behind its text. So do status bars, headings, legends and prompts,
// which this file tells apart by their shape.

// wideGap is the space that parts the two ends of a status bar.
const wideGap = 6

// A backdrop is what lies behind a character. Zero is the terminal's own background.
type backdrop struct {
	color   color
	inverse bool
}

// A band is a run of cells on one backdrop.
type band struct {
	backdrop
	from, to   int
	characters int
}

func (t *Terminal) markSelections(rows []Row) {
	bands := make([][]band, len(rows))
	rowsWith, textRows := map[backdrop]int{}, 0
	for y := range rows {
		if rows[y].Text != "" {
			textRows++
		}
		bands[y] = t.bandsOf(y)
		seen := map[backdrop]bool{}
		for _, b := range bands[y] {
			if !seen[b.backdrop] {
				seen[b.backdrop] = true
				rowsWith[b.backdrop]++
			}
		}
	}
	for y := range rows {
		bands[y] = slices.DeleteFunc(bands[y], func(b band) bool { return rowsWith[b.backdrop] > 2 && rowsWith[b.backdrop]*2 > textRows })
	}
	prompt := t.promptBand(bands[t.y])
	for y := range rows {
		if len(bands[y]) == 0 {
			continue
		}
		likePrompt := prompt != nil && bands[y][0].backdrop == prompt.backdrop && bands[y][0].from == prompt.from
		rows[y].Highlighted = !likePrompt && isOneChoice(rows[y].Text, bands[y]) && !t.isBar(y, rows[y].Text, bands[y])
	}
}

// bandsOf returns a row's bands that have text, but for those on the terminal's own background.
func (t *Terminal) bandsOf(y int) (bands []band) {
	for x, c := range t.screen.row(y).cells {
		s := t.styleOf(c)
		behind := backdrop{color: s.bg}
		if s.attrs&attrInverse != 0 {
			behind = backdrop{color: s.fg, inverse: true}
		}
		if behind == (backdrop{}) {
			continue
		}
		if n := len(bands); n == 0 || bands[n-1].to != x || bands[n-1].backdrop != behind {
			bands = append(bands, band{backdrop: behind, from: x})
		}
		last := &bands[len(bands)-1]
		if last.to = x + 1; isVisible(c) && c.kind() != kindTail {
			last.characters++
		}
	}
	return slices.DeleteFunc(bands, func(b band) bool { return b.characters == 0 })
}

func isVisible(c cell) bool { return c.written() && !c.space() }

// promptBand returns the first band of the cursor's row, if that row is a prompt: it starts with the band, and the
// cursor shows after it and at the end of the text.
func (t *Terminal) promptBand(bands []band) *band {
	if len(bands) == 0 || t.modes&modeCursorVisible == 0 || bands[0].from > 0 || t.x < bands[0].to {
		return nil
	}
	if len(trimSpaces(t.screen.row(t.y).cells)) > t.x || !t.onAlt() && t.x == bands[0].to {
		return nil // a menu in the flow of output leaves the cursor where it drew last
	}
	return &bands[0]
}

// isOneChoice is false for the segments of a prompt, a legend of keys, and a cursor that the program draws itself.
func isOneChoice(text string, bands []band) bool {
	pieces, characters := 1, bands[0].characters
	for i, b := range bands[1:] {
		if b.inverse != bands[i].inverse || !b.inverse && b.color != bands[i].color {
			return false
		}
		if characters += b.characters; b.from > bands[i].to {
			pieces++
		}
	}
	if characters == 1 {
		only := []rune(strings.TrimSpace(text))
		return len(only) == 1 && (unicode.IsLetter(only[0]) || unicode.IsDigit(only[0]))
	}
	isPowerline := func(r rune) bool { return r >= 0xe0a0 && r <= 0xe0d7 }
	return pieces <= 2 && !strings.ContainsFunc(text, isPowerline)
}

// isBar finds a table's heading, and a status bar: a band across the screen that is at its edge or has text at both
// ends, and is not laid out like a row next to it.
func (t *Terminal) isBar(y int, text string, bands []band) bool {
	if isHeading(text) {
		return true
	}
	if bands[len(bands)-1].to-bands[0].from < t.cols-2 {
		return false
	}
	own := t.fieldsOf(y)
	spread := false
	for i := 1; i < len(own); i++ {
		spread = spread || own[i].from-own[i-1].to >= wideGap
	}
	if !spread && y > 0 && y < t.rows-2 {
		return false
	}
	return !linesUp(own, t.fieldsOf(y-1)) && !linesUp(own, t.fieldsOf(y+1))
}

func isHeading(text string) bool {
	words := strings.Fields(text)
	capitals := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return word != strings.ToUpper(word) || word == strings.ToLower(word)
	})
	return len(capitals) >= 3 && len(capitals)*3 > len(words)*2
}

// A field is text with no two spaces in a row.
type field struct{ from, to int }

// fieldsOf returns nothing for a row off the screen, or one of those that an editor shows past the end of its file.
func (t *Terminal) fieldsOf(y int) (fields []field) {
	if y < 0 || y >= t.rows {
		return nil
	}
	cells := trimSpaces(t.screen.row(y).cells)
	if len(cells) == 1 && cells[0]&contentMask == '~' {
		return nil
	}
	for x, c := range cells {
		if !isVisible(c) {
			continue
		}
		if n := len(fields); n == 0 || x-fields[n-1].to >= 2 {
			fields = append(fields, field{from: x})
		}
		fields[len(fields)-1].to = x + 1
	}
	return fields
}

// linesUp reports whether most fields begin or end where one of the other row's does. The first may have a pointer before it.
func linesUp(fields, other []field) bool {
	aligned := 0
	for i, f := range fields {
		if slices.ContainsFunc(other, func(o field) bool { return o.from == f.from || o.to == f.to || i == 0 && o.from == f.from+2 }) {
			aligned++
		}
	}
	return aligned*2 > len(fields)
}
