package picture

import (
	"image"
	"image/color"
	"image/draw"
	"unicode/utf8"

	"codeberg.org/go-fonts/dejavu/dejavusansmono"
	"codeberg.org/go-fonts/dejavu/dejavusansmonobold"
	"codeberg.org/go-fonts/dejavu/dejavusansmonoboldoblique"
	"codeberg.org/go-fonts/dejavu/dejavusansmonooblique"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/porthole-mcp/porthole/capture/internal/vt"
)

// At this size in pixels, the font's advance is a cell's width and its box drawing fills a cell's height.
const fontSize, baseline = 15, 14

type slant struct{ bold, italic bool }

// A typeCase has the shape of each character, which it draws when it is first wanted.
type typeCase struct {
	faces    map[slant]font.Face
	stencils map[vt.Cell]*image.Alpha
}

func newTypeCase() (*typeCase, error) {
	c := &typeCase{faces: map[slant]font.Face{}, stencils: map[vt.Cell]*image.Alpha{}}
	for style, file := range map[slant][]byte{
		{}:           dejavusansmono.TTF,
		{bold: true}: dejavusansmonobold.TTF, {italic: true}: dejavusansmonooblique.TTF,
		{bold: true, italic: true}: dejavusansmonoboldoblique.TTF,
	} {
		parsed, err := opentype.Parse(file)
		if err == nil {
			c.faces[style], err = opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72})
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// stencil returns where a cell has ink.
func (c *typeCase) stencil(cell vt.Cell) *image.Alpha {
	if known := c.stencils[cell]; known != nil {
		return known
	}
	stencil := image.NewAlpha(image.Rect(0, 0, cell.Width*cellWidth, cellHeight))
	c.stencils[cell] = stencil
	if first, _ := utf8.DecodeRuneInString(cell.Text); !drawPattern(stencil, first) && !c.drawText(stencil, cell, first) {
		outline := image.Rect(1, 3, stencil.Rect.Dx()-1, baseline+1)
		fill(stencil, outline, 0xff)
		fill(stencil, outline.Inset(1), 0)
	}
	if cell.Underline {
		fill(stencil, image.Rect(0, baseline+1, stencil.Rect.Dx(), baseline+2), 0xff)
	}
	if cell.Strike {
		fill(stencil, image.Rect(0, cellHeight/2, stencil.Rect.Dx(), cellHeight/2+1), 0xff)
	}
	return stencil
}

// drawText reports whether the font has the character. A combining mark that it lacks is left out.
func (c *typeCase) drawText(stencil *image.Alpha, cell vt.Cell, first rune) bool {
	for _, face := range []font.Face{c.faces[slant{cell.Bold, cell.Italic}], c.faces[slant{}]} {
		if _, has := face.GlyphAdvance(first); !has {
			continue
		}
		for _, r := range cell.Text {
			if box, glyph, from, _, has := face.Glyph(fixed.P((cell.Width-1)*cellWidth/2, baseline), r); has {
				draw.DrawMask(stencil, box, image.Opaque, image.Point{}, glyph, from, draw.Over)
			}
		}
		return true
	}
	return false
}

// drawPattern draws what graphs and spinners are made of: blocks, which must meet with no seam, and Braille,
// which the font lacks. It reports whether r is one of those.
func drawPattern(stencil *image.Alpha, r rune) bool {
	switch {
	case r >= '▁' && r <= '█':
		fill(stencil, image.Rect(0, cellHeight*int('█'-r)/8, cellWidth, cellHeight), 0xff)
	case r >= '▉' && r <= '▏':
		fill(stencil, image.Rect(0, 0, cellWidth*int('▏'+1-r)/8, cellHeight), 0xff)
	case r == '▀':
		fill(stencil, image.Rect(0, 0, cellWidth, cellHeight/2), 0xff)
	case r >= 0x2800 && r <= 0x28ff:
		for bit, dot := range [...]image.Point{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}} {
			if r>>bit&1 == 1 {
				fill(stencil, image.Rect(2, 2, 4, 4).Add(dot.Mul(4)), 0xff)
			}
		}
	default:
		return false
	}
	return true
}

func fill(stencil *image.Alpha, area image.Rectangle, alpha uint8) {
	draw.Draw(stencil, area, image.NewUniform(color.Alpha{alpha}), image.Point{}, draw.Src)
}
