// Package picture draws a terminal's screen as a PNG. It stands apart from package capture so that a
// terminal's holder never loads a font.
package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"

	"github.com/porthole-mcp/porthole/capture/internal/vt"
)

const (
	cellWidth, cellHeight = 9, 18
	// A larger screen would be over 3,600 pixels, which a model's service scales down past reading.
	maxCols, maxRows = 400, 200
)

// PNG draws what the bytes leave on a blank terminal of that size.
func PNG(cols, rows int, display []byte) ([]byte, error) {
	if cols > maxCols || rows > maxRows {
		return nil, fmt.Errorf("the screen is %dx%d, and a picture has at most %dx%d cells; make the terminal smaller", cols, rows, maxCols, maxRows)
	}
	screen := vt.New(cols, rows)
	for len(display) > 0 {
		n, _ := screen.Feed(display)
		display = display[n:]
	}
	letters, err := newTypeCase()
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, paint(screen, letters))
	return encoded.Bytes(), err
}

func paint(screen *vt.Terminal, letters *typeCase) *image.RGBA {
	cols, rows := screen.Size()
	canvas := image.NewRGBA(image.Rect(0, 0, cols*cellWidth, rows*cellHeight))
	cursorRow, cursorCol := screen.Cursor()
	for y := range rows {
		for _, cell := range screen.Cells(y) {
			box := image.Rect(cell.Column*cellWidth, y*cellHeight, (cell.Column+cell.Width)*cellWidth, (y+1)*cellHeight)
			paintCell(canvas, box, cell, letters)
			if y == cursorRow && cell.Column <= cursorCol && cursorCol < cell.Column+cell.Width && !screen.Modes().CursorHidden {
				cell.Ink, cell.Paper = cell.Paper, cell.Ink
				paintCell(canvas.SubImage(cursorBox(box, screen.CursorShape())).(*image.RGBA), box, cell, letters)
			}
		}
	}
	return canvas
}

func cursorBox(box image.Rectangle, shape int) image.Rectangle {
	const thickness = 2
	switch {
	case shape > 4:
		box.Max.X = box.Min.X + thickness
	case shape > 2:
		box.Min.Y = box.Max.Y - thickness
	}
	return box
}

func paintCell(canvas *image.RGBA, box image.Rectangle, cell vt.Cell, letters *typeCase) {
	ink := solid(cell.Ink)
	draw.Draw(canvas, box, solid(cell.Paper), image.Point{}, draw.Src)
	cell.Column, cell.Ink, cell.Paper = 0, 0, 0
	draw.DrawMask(canvas, box, ink, image.Point{}, letters.stencil(cell), image.Point{}, draw.Over)
}

func solid(rgb int) *image.Uniform {
	return image.NewUniform(color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff})
}
