package vt

import (
	"fmt"
	"strings"
	"testing"
)

func TestFeedStopsAfterEachMark(t *testing.T) {
	terminal, input := New(80, 24), []byte("a\x1b]133;D;0\ab\x1b]133;\x1b\\c")
	for _, want := range []string{`11 "D;0" true a`, `9 "" true ab`, `1 "" false abc`} {
		n, mark := terminal.Feed(input)
		equal(t, "feed", fmt.Sprintf("%d %q %v %s", n, mark, mark != nil, terminal.AppendText(nil)), want)
		input = input[n:]
	}
}

func TestQueriesAreAnsweredAndHiddenFromViewers(t *testing.T) {
	for query, answer := range map[string]string{
		"\x1b[c":                 "\x1b[?62;22c",
		"\x1bZ":                  "\x1b[?62;22c",
		"\x1b[>c":                "\x1b[>1;10;0c",
		"\x1b[>0q":               "\x1bP>|Porthole\x1b\\",
		"\x1b[5n":                "\x1b[0n",
		"\x1b[6n":                "\x1b[3;5R",
		"\x1b[?6n":               "\x1b[?3;5R",
		"\x1b[?2026$p":           "\x1b[?2026;2$y",
		"\x1b[?7$p":              "\x1b[?7;1$y",
		"\x1b[4$p":               "\x1b[4;2$y",
		"\x1b[?2027$p":           "\x1b[?2027;0$y",
		"\x1b[18t":               "\x1b[8;24;80t",
		"\x1b[14t":               "\x1b[4;384;640t",
		"\x1b]11;?\a":            "\x1b]11;rgb:0000/0000/0000\a",
		"\x1b]10;?;?\x1b\\":      "\x1b]10;rgb:e5e5/e5e5/e5e5\x1b\\\x1b]11;rgb:0000/0000/0000\x1b\\",
		"\x1b]4;1;?;67;?\a":      "\x1b]4;1;rgb:cdcd/0000/0000\a\x1b]4;67;rgb:5f5f/8787/afaf\a",
		"\x1bP$qm\x1b\\":         "\x1bP1$r0;1;31m\x1b\\",
		"\x1bP$qr\x1b\\":         "\x1bP1$r1;24r\x1b\\",
		"\x1bP$qx\x1b\\":         "\x1bP0$r\x1b\\",
		"\x1bP+q436f;6b75\x1b\\": "\x1bP1+r436f=323536\x1b\\\x1bP0+r6b75\x1b\\",
		"\x1bP+qnot hex\x1b\\":   "\x1bP0+r\x1b\\",
	} {
		s := open(80, 24).feed("\x1b[3;5H\x1b[1;31m")
		s.shown = nil
		equal(t, fmt.Sprintf("answer to %q", query), string(s.feed(query).answers), answer)
		equal(t, fmt.Sprintf("display of %q", query), string(s.shown), "")
	}
}

func TestViewersAreSparedWhatWeDoNotTrack(t *testing.T) {
	for _, input := range []string{
		"\x05", "\x1b[?u", "\x1b[>1u", "\x1b[=1;1u", "\x1b[<u", "\x1b[>4;2m", "\x1b[?4m", "\x1b[=c", "\x1b[?996n", "\x1b[?1;1S",
		"\x1b[?9001h", "\x1b[?2031h", "\x1b[?2048h", "\x1b[1\"q", "\x1b[21t", "\x1b[22;0t", "\x1b[8;5;5t", "\x1b[5i", "\x1b[1;1;1;1;1T",
		"\x1b]52;c;?\a", "\x1b]133;A\a", "\x1b]633;E;ls\a", "\x1b]0;t\a", "\x1b]1;t\a", "\x1b]11;red\a",
		"\x1bPq#0~~\x1b\\", "\x1b_Gi=1\x1b\\", "\x1b^pm\x1b\\", "\x1bXsos\x1b\\", "\u009b", "\x1b%@",
	} {
		s := open(80, 24).feed(input + "ok")
		equal(t, fmt.Sprintf("display, answers and text of %q", input), string(s.shown)+string(s.answers)+s.text(), "okok")
	}
}

func TestViewersGetTheProgramsOwnBytes(t *testing.T) {
	const input = "a\t世\r\n\a\b\x1b[01;31m\x1b[2;3H\x1b[K\x1b[?25l\x1b[5 q\x1b]8;id=1;https://example.com/\x1b\\link\x1b]8;;\a\x1b(0q\x1b[3J"
	equal(t, "display", string(open(80, 24).feed(input).shown), input)
	equal(t, "mixed modes", string(open(80, 24).feed("\x1b[?1004;9001;25h\xff").shown), "\x1b[?1004h\x1b[?25h\ufffd")
}

func TestDisplaySwitchedOnInsideASequenceGetsItWhole(t *testing.T) {
	for _, input := range []string{"\x1b[31m", "世", "\x1b]8;;x\a"} {
		s := &session{Terminal: New(80, 24)}
		s.feed("unseen" + input[:2]).SetDisplay(true)
		equal(t, "display", string(s.feed(input[2:]).shown), input)
	}
}

func TestTitle(t *testing.T) {
	s := open(80, 24)
	equal(t, "title", s.feed("\x1b]2;a;\n世\u009b\x7f\xff\x1b\\\x1b]1;icon\a").Title(), "a;世\ufffd")
	equal(t, "long title", s.feed("\x1b]0;"+strings.Repeat("世", 1000)+"\a").Title(), strings.Repeat("世", maxTitleBytes/3))
}

func TestModes(t *testing.T) {
	s := open(80, 24)
	equal(t, "set", s.feed("\x1b[?1049;1;2004;1002h\x1b[?25l").Modes(), Modes{true, true, true, true, true})
	equal(t, "reset", s.feed("\x1b[?1049;1;2004;1000l\x1b[?25h").Modes(), Modes{})
}

func TestOriginModeCountsFromTheRegion(t *testing.T) {
	s := open(10, 5).feed("\x1b[2;4r\x1b[?6ha\x1b[9;2Hb\x1b[6n")
	equal(t, "screen", s.picture(), "|a|| b")
	equal(t, "position", string(s.answers), "\x1b[3;3R")
}

func TestSavedCursorKeepsAPendingWrap(t *testing.T) {
	equal(t, "screen", open(4, 3).feed("abcd\x1b7\x1b[3Hs\x1b8e").picture(), "abcd|e|s")
}

func TestCursorLine(t *testing.T) {
	for input, want := range map[string]string{
		"old\r\n>>> ":                      `">>> " "" 0`,
		"a\x1b[3C":                         `"a   " "" 0`,
		"0123456789":                       `"0123456789" "" 0`,
		"0123456789abc  \x1b[A\x1b[3G":     `"01" "23456789abc" 0`,
		"0123456789abcdefghijXY":           `"abcdefghijXY" "" 10`,
		"012345    abcdefghijXY":           `"    abcdefghijXY" "" 6`,
		"main\x1b[?1049h\x1b[H:wq\x1b[2D ": `": " "q" 0`,
	} {
		before, after, scrolled := open(10, 2).feed(input).CursorLine()
		equal(t, fmt.Sprintf("%q", input), fmt.Sprintf("%q %q %d", before, after, scrolled), want)
	}
}

func TestSequencesOfTheVT220(t *testing.T) {
	const protected = "ab\x1b[1\"qc\x1b[md\x1b[0\"qef\r\ngh"
	for _, c := range []struct{ name, input, want string }{
		{"alignment pattern", "old\x1b[1;2r\x1b[31m\x1b#8x\x1b[3Hy", "xEEEEEEE|EEEEEEEE|yEEEEEEE"},
		{"column mode", "old\r\nold\x1b[2;3r\x1b[?3ha\n\n\nb", "|| b"},
		{"selective erase of all", protected + "\x1b[?2J", "  cd"},
		{"selective erase below", protected + "\x1b[1;2H\x1b[?J", "a cd"},
		{"selective erase above", protected + "\x1b[2;1H\x1b[?1J", "  cd| h"},
		{"selective erase in a line", protected + "\x1b[1;5H\x1b[?1Kx", "  cdxf|gh"},
		{"plain erase of protected cells", protected + "\x1b[H\x1b[K", "|gh"},
		{"protection ends with a soft reset", "\x1b[1\"q\x1b[!pa\x1b[?2K", ""},
		{"saved character set", "\x1b(0\x1b7\x1b(B\x1b[2Hq_\x1b8q_q", "─ ─|q_"},
		{"cursor saved on an earlier alternate screen", "\x1b[?1049h\x1b[3;2H\x1b(0\x1b7\x1b[?1049l\x1b[?1049hq\x1b8q", "q|| ─"},
	} {
		s := open(8, 3).feed(c.input)
		equal(t, c.name, s.picture(), c.want)
		equal(t, c.name+", on a viewer", open(8, 3).feed(string(s.shown)).picture(), c.want)
	}
	equal(t, "text", open(8, 3).feed("kept\x1b[?3lnew").text(), "kept\nnew")
}

func TestAFloodOfAlignmentPatternsMakesLittleHistory(t *testing.T) {
	if made := len(open(MaxCols, MaxRows).feed(strings.Repeat("\x1b#8", 100)).past); made > 2*maxKeptBuffer {
		t.Errorf("%d bytes of history", made)
	}
}

func TestTidyUndoesWhatAProgramLeftBehind(t *testing.T) {
	const kept = "$ run\r\n\x1b[?2004;1h\x1b[?25l\x1b[5 q"
	s := open(20, 5).feed(kept + "\x1b[31m\x1b[?1049h\x1b(0\x1b)0\x0e\x1b[4;20h\x1b[?7l\x1b[2;3r\x1b[?6;1003;1006;1004;2026hjunk")
	s.Tidy()
	s.drain()
	want := open(20, 5).feed(kept)
	sameLooks(t, "tidied,", want, s)
	sameLooks(t, "tidied,", open(20, 5).feed(string(s.shown)), s)

	s.Tidy()
	equal(t, "display when all is in order", string(s.TakeDisplay()), "")
	equal(t, "allocations when all is in order", testing.AllocsPerRun(10, s.Tidy), 0)
}

func TestTidyKeepsTheMarkJustReturned(t *testing.T) {
	terminal := New(80, 24)
	_, mark := terminal.Feed([]byte("\x1b]8;;link\a\x1b]133;D;7\a"))
	terminal.Tidy()
	equal(t, "mark", string(mark), "D;7")
}

func TestResize(t *testing.T) {
	for _, c := range []struct {
		name, input string
		cols, rows  int
		want        string
	}{
		{"narrower", "abcdefgh\r\n$ ", 5, 4, `"" abcde|fgh|$ 2,2`},
		{"wider", "0123456789abc", 20, 4, `"" 0123456789abc 0,13`},
		{"cursor inside a line", "0123456789abc\b\b", 4, 4, `"" 0123|4567|89ab|c 2,3`},
		{"wide character", "a世界", 4, 4, `"" a世|界 1,2`},
		{"shorter drops blank rows first", "a\r\nb", 10, 2, `"" a|b 1,1`},
		{"shorter pushes rows off", "a\r\nb\r\nc", 10, 1, `"a\nb\n" c 0,1`},
		{"taller brings nothing back", "a\r\nb\r\nc\r\nd\r\ne", 10, 9, `"a\n" b|c|d|e 3,1`},
		{"alternate screen is cropped", "\x1b[?1049habcd世\r\nb", 5, 2, `"" abcd|b 1,1`},
	} {
		s := open(10, 4).feed(c.input)
		s.Resize(c.cols, c.rows)
		s.drain()
		y, x := s.Cursor()
		equal(t, c.name, fmt.Sprintf("%q %s %d,%d", s.past, s.picture(), y, x), c.want)
	}
}

func TestResizeUnderTheAlternateScreenReflowsTheMainOne(t *testing.T) {
	s := open(10, 4).feed("0123456789abc\x1b[?1049h")
	s.Resize(20, 4)
	equal(t, "screen", s.feed("\x1b[?1049ld").picture(), "0123456789abcd")
}

func TestSnapshotFitsAViewerOfAnotherSize(t *testing.T) {
	s := open(20, 6).feed("one\r\n\x1b[44mblue\x1b[K\x1b[m\r\n$ a command that is longer than a row ")
	for _, size := range [][2]int{{8, 3}, {60, 20}} {
		viewer := open(size[0], size[1]).feed(string(s.AppendSnapshot(nil)))
		equal(t, "text", viewer.feed("typed").text(), s.text()+" typed")
	}
}
