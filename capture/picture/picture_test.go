package picture

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"
)

func drawn(t *testing.T, display string) image.Image {
	t.Helper()
	data, err := PNG(6, 2, []byte(display))
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil || decoded.Bounds() != image.Rect(0, 0, 6*cellWidth, 2*cellHeight) {
		t.Fatalf("not a picture of 6x2 cells: %v", err)
	}
	return decoded
}

func colorAt(picture image.Image, x, y int) int {
	r, g, b, _ := picture.At(x, y).RGBA()
	return int(r>>8<<16 | g>>8<<8 | b>>8)
}

func TestColoursCursorAndMissingGlyphs(t *testing.T) {
	const grey, black, hide = 0xe5e5e5, 0, "\x1b[?25l"
	for _, c := range []struct {
		name, display string
		x, y, want    int
	}{
		{"background", "\x1b[41m ", 4, 9, 0xcd0000},
		{"palette colour", "\x1b[38;5;67m█", 0, 0, 0x5f87af},
		{"RGB in inverse", "\x1b[7;38;2;1;2;3m ", 4, 9, 0x010203},
		{"dim", "\x1b[2;38;2;200;100;0m█", 4, 9, 0x643200},
		{"hidden", "\x1b[8m█", 4, 9, black},
		{"underline", "\x1b[4m ", 4, baseline + 1, grey},
		{"cursor", "\x1b[2;3H", 2*cellWidth + 4, cellHeight + 9, grey},
		{"hidden cursor", hide, 4, 9, black},
		{"bar cursor", "\x1b[6 q", 0, 9, grey},
		{"beside a bar cursor", "\x1b[6 q", 4, 9, black},
		{"right edge of a missing wide glyph", hide + "世", 2*cellWidth - 2, 9, grey},
		{"inside of a missing wide glyph", hide + "世", cellWidth, 9, black},
		{"after a missing wide glyph", hide + "世█", 2 * cellWidth, 9, grey},
		{"Braille", hide + "⠁", 2, 2, grey},
		{"alternate screen", "█\x1b[?1049h" + hide, 4, 9, black},
	} {
		if got := colorAt(drawn(t, c.display), c.x, c.y); got != c.want {
			t.Errorf("%s: got %06x, want %06x", c.name, got, c.want)
		}
	}
}

func TestEachLetterAndStyleHasItsOwnShape(t *testing.T) {
	seen := map[string]string{}
	for _, display := range []string{" ", "e", "c", "e\u0301", "\x1b[1me", "\x1b[3me", "\x1b[1;3me", "\x1b[9me", "Ж", "┌", "❯", "\ue000"} {
		data, err := PNG(2, 1, []byte(display))
		if other, same := seen[string(data)]; same || err != nil {
			t.Errorf("%q looks like %q: %v", display, other, err)
		}
		seen[string(data)] = display
	}
}

func TestAHugeScreenIsRefused(t *testing.T) {
	if _, err := PNG(maxCols+1, 24, nil); err == nil || !strings.Contains(err.Error(), "at most 400x200") {
		t.Errorf("got %v", err)
	}
}
