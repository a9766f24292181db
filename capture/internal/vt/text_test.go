package vt

import (
	"fmt"
	"strings"
	"testing"
)

// Each case runs at 10 columns, on a screen that holds it all and on ones that it scrolls off.
func TestTextIsWhatAPersonWouldRead(t *testing.T) {
	for _, c := range []struct{ name, input, want string }{
		{"lines", "one\r\ntwo\r\n", "one\ntwo\n"},
		{"blank lines", "a\r\n\r\n\r\nb", "a\n\n\nb"},
		{"trailing spaces", "a   \r\nb  ", "a\nb"},
		{"soft wrap", "0123456789abcdefghijk\r\n", "0123456789abcdefghijk\n"},
		{"spaces at a soft wrap", "0123456      x\r\n", "0123456      x\n"},
		{"only spaces after a soft wrap", "0123456        \r\nx", "0123456\nx"},
		{"line as wide as the screen", "0123456789\r\nx", "0123456789\nx"},
		{"progress bar", "1%\r50%\r100%\r\n", "100%\n"},
		{"colours", "\x1b[1;31mred\x1b[m \x1b[38;2;1;2;3mrgb\x1b[0m", "red rgb"},
		{"grep match at the edge", "012345678\x1b[31m\x1b[K9\x1b[m\x1b[Kab", "0123456789ab"},
		{"wide character at the edge", "012345678世界\r\n", "012345678世界\n"},
		{"half of a wide character overwritten", "世界\b\b\bx", " x界"},
		{"combining mark at the edge", "012345678e\u0301x", "012345678e\u0301x"},
		{"combining mark after a colour", "e\x1b[m\u0301", "e\u0301"},
		{"joined emoji at the edge", "0123456👩\u200d👩\u200d👧!", "0123456👩\u200d👩\u200d👧!"},
		{"flag and variation selector", "012345678🇯🇵❤\ufe0f", "012345678🇯🇵❤\ufe0f"},
		{"invalid UTF-8", "\xc5\xe4ok\xe2\x82!", "\ufffd\ufffdok\ufffd\ufffd!"},
		{"C1 byte", "\x9b2Ja", "\ufffd2Ja"},
		{"C1 character", "a\u009b2J", "a2J"},
		{"line drawing", "\x1b(0lqk\x1b(Bq\x1b)0\x0ex\x0fx", "┌─┐q│x"},
		{"repeat", "a\x1b[3b", "aaaa"},
		{"tab", "all:\r\n\tcc\r\n", "all:\n\tcc\n"},
		{"tabs past the edge", "a\tb\tc\td\t\t\te\t\r\n", "a\tb\tc\td\t\t\te\t\n"},
		{"tab overwritten", "a\tb\r123", "123     b"},
		{"tab over text", "abcdefgh\r\tx", "abcdefghx"},
		{"readline at the margin", "$ 23456789 \rabc\r\n", "$ 23456789abc\n"},
		{"readline ends a line that fills its row", "$ 23456789 \r\x1b[A\r\nout", "$ 23456789\nout"},
		{"zsh at the margin", "$ 23456789 \r\x1b[Ka\rabc\r\n", "$ 23456789abc\n"},
		{"editor deletes back to the margin", "\x1b[?2004h$ 23456789abc\r\x1b[Kxy", "$ 23456789xy"},
		{"zsh after output with no newline", "out%         \r \r\x1b[J$ ls", "out%\n$ ls"},
		{"fish after output with no newline", "\x1b[?2004hout~         \r~ \r\x1b[K$ ls", "out~\n$ ls"},
		{"progress line that outgrew its row", "0123456789abc\r\x1b[Kdone", "0123456789\ndone"},
		{"clear", "before\r\n\x1b[H\x1b[2J\x1b[3Jafter", "before\nafter"},
		{"clear by erasing below", "before\r\n\x1b[H\x1b[Jafter", "before\nafter"},
		{"clear keeps blank lines", "a\r\n\r\n\r\n\x1b[H\x1b[2Jb", "a\n\n\nb"},
		{"clear in the middle of a line", "0123456789ab\x1b[H\x1b[2Jc", "0123456789ab\nc"},
		{"clear twice", "a\x1b[H\x1b[2J\x1b[H\x1b[2Jb", "a\nb"},
		{"reset", "a\r\n\x1bcb", "a\nb"},
		{"prompt redrawn on the top row", "$ a\r\x1b[J$ b", "$ b"},
		{"prompt redrawn after a clear", "\x1b[H\x1b[2J$ a\r\x1b[J$ b", "$ b"},
		{"alternate screen", "a\r\n\x1b[?1049h" + strings.Repeat("vim\r\n", 30) + "\x1b[2J\x1b[?1049lb", "a\nb"},
		{"alternate screen still shown", "a\r\nb\x1b[?1049h\x1b[Hvim", "a\nb"},
		{"unfinished string", "\x1b]0;title\x1b[mok", "ok"},
		{"text after half a sequence", "\x1b[1é", "é"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, rows := range []int{20, 2, 1} {
				s := open(10, rows).feed(c.input)
				equal(t, fmt.Sprint("text on ", rows, " rows"), s.text(), c.want)
				equal(t, "line", s.Line(), int64(strings.Count(c.want, "\n")))
			}
		})
	}
}

func TestRedrawsLeaveOnlyTheirLastState(t *testing.T) {
	for _, c := range []struct{ name, input, want string }{
		{"three lines", "a1\r\nb1\r\nc1\r\n\x1b[3Aa2\r\nb2\r\nc2\r\n", "a2\nb2\nc2\n"},
		{"up and erase below", "a1\r\nb1\r\n\x1b[2A\x1b[Ja2\r\n", "a2\n"},
		{"wrapped line erased row by row", "0123456789ab\x1b[2K\x1b[A\x1b[2K\x1b[Gone\r\ntwo", "one\ntwo"},
		{"wrapped line redrawn shorter", "0123456789ab\r\x1b[Aone\x1b[K\r\ntwo", "one\ntwo"},
		{"wrapped line redrawn to the edge", "0123456789ab\r\x1b[A9876543210\r\ntwo", "9876543210\ntwo"},
		{"editor moves down its line", "0123456789ab\x1b[A\rx\r\n", "x123456789ab"},
		{"text below the cursor", "a\r\n\r\nb\x1b[H", "a\n\nb"},
		{"region at the top", "\x1b[5Hstatus\x1b[1;2r1\r\n2\r\n3\r\n4", "1\n2\n3\n4\n\n\nstatus"},
		{"region below the top", "head\x1b[2;3r\x1b[2H1\r\n2\r\n3\r\n4", "head\n3\n4"},
	} {
		t.Run(c.name, func(t *testing.T) { equal(t, "text", open(10, 5).feed(c.input).text(), c.want) })
	}
}
