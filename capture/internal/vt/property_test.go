package vt

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var allPieces = slices.Concat(textPieces, textPieces, drawingPieces, statePieces, brokenPieces)

// looks describes all that a viewer must share with the terminal, but for soft wraps.
func (t *Terminal) looks() string {
	var out strings.Builder
	for _, s := range []*screen{&t.main, &t.alt} {
		for y := range s.rows {
			var line []byte
			var pen style
			for x := range t.cols {
				c := s.row(y).at(x)
				now := t.styleOf(c)
				if now.protect(false); now != pen {
					pen, line = now, fmt.Appendf(line, "<%s>", now.appendParams(nil))
				}
				line = t.appendCharacter(line, c)
			}
			fmt.Fprintf(&out, "%s|\n", line)
		}
	}
	for _, c := range []cursor{t.cursor, *t.mainCursor()} {
		c.origin = false
		c.pen.protect(false)
		fmt.Fprintf(&out, "%+v\n", c)
	}
	fmt.Fprintf(&out, "margins %d %d, modes %b, shape %d", t.top, t.bottom, t.modes, t.cursorShape)
	return out.String()
}

func (t *Terminal) wraps() (flags string) {
	for y := range t.rows - 1 {
		flags += fmt.Sprint(t.screen.row(y).wrapped, " ")
	}
	return flags
}

func (s *session) everything() string {
	return fmt.Sprintf("%s\n%s\n%q\n%q\n%q\n%q\n%q", s.looks(), s.wraps(), s.text(), s.shown, s.answers, s.marks, s.Title())
}

// checkInvariants holds the terminal to what its callers and its own code rely on.
func checkInvariants(t testing.TB, s *session) {
	t.Helper()
	text := s.text()
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return isControl(r) && r != '\n' && r != '\t' }) {
		t.Fatalf("text is not plain: %q", text)
	}
	if !utf8.Valid(s.shown) {
		t.Fatalf("display bytes are not UTF-8: %q", s.shown)
	}
	for _, sc := range []*screen{&s.main, &s.alt} {
		for y := range sc.rows {
			r := sc.row(y)
			for x := range len(r.cells) + 1 {
				if (x > 0 && r.at(x-1).kind() == kindWide) != (r.at(x).kind() == kindTail) || len(r.cells) > s.cols {
					t.Fatalf("row %d is broken at column %d: %x", y, x, r.cells)
				}
			}
		}
	}
	s.Rows()
	before, after, scrolled := s.CursorLine()
	if line := strings.Split(text, "\n")[s.Line()]; !s.onAlt() {
		// A cursor inside a tab shows it as spaces.
		equal(t, "the cursor's line", strings.Join(strings.Fields(before+after), " "), strings.Join(strings.Fields(line[scrolled:]), " "))
	}
}

func checkSplit(t testing.TB, cols, rows int, input string) {
	t.Helper()
	whole, bytewise := open(cols, rows).feed(input), open(cols, rows)
	for i := range len(input) {
		bytewise.feed(input[i : i+1])
	}
	if len(whole.answers) < maxReplyBytes/2 {
		equal(t, fmt.Sprintf("%q a byte at a time", input), bytewise.everything(), whole.everything())
	}
	checkInvariants(t, whole)
}

// checkViewer lets a viewer join between two pieces of output.
func checkViewer(t testing.TB, s *session, later string) {
	t.Helper()
	viewer := open(s.Size()).feed("ab\x1b[99Hcd\x1b[H").feed(string(s.AppendSnapshot(nil)))
	sameLooks(t, "after the snapshot", viewer, s)
	equal(t, fmt.Sprintf("soft wraps after %q", s.AppendSnapshot(nil)), viewer.wraps(), s.wraps())
	equal(t, "the viewer's scrollback", string(viewer.past), "")
	s.shown = nil
	viewer.feed(string(s.feed(later).shown))
	sameLooks(t, fmt.Sprintf("after %q", later), viewer, s)
	equal(t, "the viewer's answers", string(viewer.answers), "")
	equal(t, "the viewer's parser", viewer.parser.state, inText)

	if viewer.onAlt() {
		viewer.feed(LeaveAltScreen)
	}
	want := open(s.Size())
	want.main, want.styles, want.clusters = viewer.main, viewer.styles, viewer.clusters
	want.x, want.y, want.pendingWrap = viewer.x, viewer.y, viewer.pendingWrap
	restored := want.looks()
	equal(t, "after Restore", viewer.feed(Restore).looks(), restored)
}

func sameLooks(t testing.TB, when string, viewer, s *session) {
	t.Helper()
	if got, want := viewer.looks(), s.looks(); got != want {
		t.Fatalf("%s the viewer has\n%s\nand the terminal\n%s", when, got, want)
	}
}

func TestAnySplitGivesTheSameState(t *testing.T) {
	for seed := range 2000 {
		g := seeded(seed)
		checkSplit(t, 2+g.IntN(20), 1+g.IntN(8), g.output(allPieces, 100))
	}
}

// A byte at a time, no line can skip the screen.
func TestAFloodOfLinesGivesTheSameState(t *testing.T) {
	lines := []string{"%\r\n", "\r\n", "\r\n", "spaces after   \r\n", "  a line that is longer than a row\r\n",
		"\x1b[1;31mred \x1b[m \r\n", "\x1b[38;2;1;2;3;4mleft on\r\n", "\x1b[0m\r\n", "終 端の出力を読む\u3000\r\n"}
	lines = append(slices.Repeat(lines, 8), "\x1b[44m\r\n", "\x1b[41mon red\x1b[m\r\n", "終\u0301\r\n", "\x1b[>4;2m\r\n", "ab\x1b[Dc\r\n")
	for seed := range 2000 {
		g, input := seeded(seed), ""
		for range 3 {
			input += g.output(allPieces, g.IntN(8)) + g.output(lines, g.IntN(60)) + "\x1b[b"
		}
		checkSplit(t, 2+g.IntN(20), 1+g.IntN(8), input)
	}
}

func TestShortcutsAgreeWithTheGeneralRules(t *testing.T) {
	for r := range rune(0x10000) {
		if isCommonWide(r) {
			equal(t, fmt.Sprintf("width of %U", r), runeWidth(r), 2)
		}
	}
	for b := range 256 {
		for at := range 12 {
			p, want := []byte("~~~~    ~~~~"), at
			if p[at] = byte(b); b >= ' ' && b <= '~' {
				want = len(p)
			}
			equal(t, fmt.Sprintf("printable run of %q", p), printableRun(p), want)
		}
	}
}

func TestAViewerCanJoinAtAnyByte(t *testing.T) {
	for seed := range 5000 {
		g := seeded(seed)
		input := g.output(allPieces, 1+g.IntN(100))
		cut := g.IntN(len(input))
		s := open(2+g.IntN(20), 1+g.IntN(8)).feed(input[:cut])
		if seed%3 == 0 {
			s.Resize(2+g.IntN(20), 1+g.IntN(8))
		}
		if seed%5 == 0 {
			s.Tidy()
		}
		checkInvariants(t, s)
		checkViewer(t, s, input[cut:])
	}
}

func TestResizingChangesNoText(t *testing.T) {
	for seed := range 3000 {
		g := seeded(seed)
		s := open(2+g.IntN(30), 1+g.IntN(8))
		for range 5 {
			s.feed(g.output(textPieces, g.IntN(20)))
			text, line := s.text(), s.Line()
			s.Resize(2+g.IntN(30), 1+g.IntN(8))
			equal(t, fmt.Sprint("text of seed ", seed), s.text(), text)
			equal(t, "line", s.Line(), line)
		}
	}
}

func TestPlainOutputReadsBackAtAnySize(t *testing.T) {
	for seed := range 3000 {
		g := seeded(seed)
		input := g.output(textPieces, 40)
		var want []string
		for line := range strings.SplitSeq(input, "\r\n") {
			want = append(want, strings.TrimRight(line, " "))
		}
		equal(t, fmt.Sprint("seed ", seed), open(2+g.IntN(30), 1+g.IntN(8)).feed(input).text(), strings.Join(want, "\n"))
	}
}

func FuzzFeed(f *testing.F) {
	for seed := range 20 {
		g := seeded(seed)
		f.Add(g.output(allPieces, 20), g.output(allPieces, 20), uint8(g.Uint32()), uint8(g.Uint32()))
	}
	f.Fuzz(func(t *testing.T, first, later string, size, newSize uint8) {
		cols, rows := int(size%32), int(size/32)
		checkSplit(t, cols, rows, first+later)
		s := open(cols, rows).feed(first)
		s.Resize(int(newSize%32), int(newSize/32))
		checkInvariants(t, s)
		checkViewer(t, s, later)
		s.Tidy()
		checkInvariants(t, s)
	})
}
