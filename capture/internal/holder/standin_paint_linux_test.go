package holder

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/clipperhouse/displaywidth"

	"github.com/porthole-mcp/porthole/capture/internal/vt"
)

// painter is the renderer of the older ConPTY, without colours. Programs draw on its buffer, and it sends what
// has changed, as src/renderer/vt of microsoft/terminal did until 1.22.
type painter struct {
	buffer    *vt.Terminal
	wrapsHard bool

	shown []paintedRow // nil before the first frame
	x, y  int          // where it has left the terminal's cursor
	out   []byte
}

type paintedRow struct {
	text  string
	wraps bool // its line goes on in the next row
	stale bool
}

var manySpaces = regexp.MustCompile(` {9,}`)

func (p *painter) printf(format string, args ...any) { p.out = fmt.Appendf(p.out, format, args...) }

func (p *painter) move(x, y int) {
	cols, _ := p.buffer.Size()
	switch {
	case x == p.x && y == p.y:
	case x == 0 && y == 0:
		p.printf("\x1b[H")
	case x == 0 && y == p.y+1:
		p.printf("\r\n")
	case x == 0 && y == p.y && p.x < cols:
		p.printf("\r")
	case x > p.x && y == p.y:
		p.printf("\x1b[%dC", x-p.x)
	default:
		p.printf("\x1b[%d;%dH", y+1, x+1)
	}
	p.x, p.y = x, y
}

// draw takes a program's output up to its first mark. Like conhost, it paints before a row can leave the buffer.
func (p *painter) draw(output []byte) (n int, mark []byte) {
	cols, rows := p.buffer.Size()
	if end := strings.IndexByte(string(output), '\n'); end >= 0 {
		output = output[:max(end, 1)]
	}
	before, _ := p.buffer.Cursor()
	if before == rows-1 {
		p.paint()
	}
	n, mark = p.buffer.Feed(output[:min(len(output), cols/2)])
	after, _ := p.buffer.Cursor()
	switch left := len(p.buffer.TakeHistory()) > 0; {
	case left && before == rows-1 && after == before:
		p.move(0, rows-1)
		p.printf("\n")
		p.shown = append(p.shown[1:], paintedRow{})
	case left:
		p.invalidate()
	}
	return n, mark
}

func (p *painter) invalidate() {
	_, rows := p.buffer.Size()
	p.shown = make([]paintedRow, rows)
	for y := range p.shown {
		p.shown[y].stale = true
	}
}

func (p *painter) resize(cols, rows int) {
	p.paint()
	p.buffer.Resize(cols, rows)
	p.buffer.TakeHistory()
	p.x, p.y = -1, -2
	p.invalidate()
}

func (p *painter) rows() (rows []paintedRow) {
	all := p.buffer.Rows()
	for y, row := range all {
		rows = append(rows, paintedRow{text: row.Text, wraps: !p.wrapsHard && y < len(all)-1})
	}
	for line := p.buffer.Line() - int64(len(all)); line < p.buffer.Line()+int64(len(all)); line++ {
		if y, onScreen := p.buffer.RowOf(line); onScreen && y > 0 {
			rows[y-1].wraps = false
		}
	}
	return rows
}

// paint sends one frame.
func (p *painter) paint() {
	cols, _ := p.buffer.Size()
	rows := p.rows()
	if p.shown == nil {
		p.printf("\x1b[2J\x1b[m\x1b[H")
		p.shown = make([]paintedRow, len(rows))
	}
	for y, row := range rows {
		old, follows := p.shown[y], y > 0 && rows[y-1].wraps && p.x == cols && p.y == y-1
		if row == old && !follows {
			continue
		}
		same := 0
		for !follows && !row.wraps && !old.wraps && same < min(len(row.text), len(old.text), cols-1) && row.text[same] == old.text[same] && row.text[same] < 0x80 {
			same++
		}
		text, width := row.text[same:], displaywidth.String(row.text)
		if follows {
			p.x, p.y = 0, y
		}
		switch p.move(same, y); {
		case row.wraps && width == cols-1 && displaywidth.String(firstCharacter(rows[y+1].text)) == 2:
			width = cols
		case row.wraps:
			text, width = text+strings.Repeat(" ", cols-width), cols
		case follows && text == "":
			text, width = " ", 1
		default:
			text = manySpaces.ReplaceAllStringFunc(text, func(run string) string { return fmt.Sprintf("\x1b[%[1]dX\x1b[%[1]dC", len(run)) })
		}
		if p.printf("%s", text); width < cols && (old.stale || width < displaywidth.String(old.text)) {
			p.printf("\x1b[K")
		}
		p.x = width
	}
	p.shown = rows
	if y, x := p.buffer.Cursor(); y != p.y || x != cols-1 || p.x != cols {
		p.move(x, y)
	}
}

func firstCharacter(text string) string { return string([]rune(text + " ")[:1]) }

// The wanted bytes have the forms that recordings of Windows 10 19045 and Windows 11 24H2 show.
func TestTheStandInPaintsAsRecorded(t *testing.T) {
	p := &painter{buffer: vt.New(60, 4)}
	for _, step := range []struct{ what, drawn, want string }{
		{"the first frame", "", "\x1b[2J\x1b[m\x1b[H"},
		{"a run of spaces", "a" + strings.Repeat(" ", 16) + "b\r\n", "a\x1b[16X\x1b[16Cb\r\n"},
		{"a line that is drawn again", "one\rones", "ones"},
		{"scrolling", "\r\ntwo\r\nthree\r\nfour", "\r\ntwo\r\nthree\r\nfour"},
		{"clearing", "\x1b[H\x1b[2J", "\x1b[H\x1b[K\r\n\x1b[K\r\n\x1b[K\r\n\x1b[K\x1b[H"},
	} {
		for rest := []byte(step.drawn); len(rest) > 0; {
			n, _ := p.draw(rest)
			rest = rest[n:]
		}
		if p.paint(); string(p.out) != step.want {
			t.Errorf("%s: %q, want %q", step.what, p.out, step.want)
		}
		p.out = nil
	}
}
