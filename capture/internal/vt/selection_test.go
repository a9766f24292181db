package vt

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyAMenusSelectionIsHighlighted(t *testing.T) {
	across := func(style, text string) string { return fmt.Sprintf("\x1b[%sm%-40s\x1b[m", style, text) }
	onRow := func(row int, text string) string { return fmt.Sprintf("\x1b[%dH%s", row, text) }
	const process, otherProcess = "  412 ann    20   0  1.5 vim notes", " 9377 root   20   0  0.0 sshd"
	for _, c := range []struct{ name, input, want string }{
		{"inverse", "one\r\n\x1b[7mtwo\x1b[m\r\nthree", "two"},
		{"background", "one\r\n> \x1b[48;2;1;2;3mtwo\x1b[m", "> two"},
		{"drawn last", "one\r\n\x1b[7mtwo\x1b[m", "two"},
		{"coloured dialog", "\x1b[44m\x1b[2Jone\r\ntwo\r\n\x1b[41mthree\x1b[44m\r\nfour", "three"},
		{"tag and item", " 1  one\r\n \x1b[41m2\x1b[m  \x1b[41mtwo\x1b[m\r\n", "2  two"},
		{"inverse in several colours", "a b\r\n\x1b[7;31mabc \x1b[32mdef \x1b[33mghi\x1b[m\r\n", "abc def ghi"},
		{"one-letter choice", "a\r\n\x1b[7mb", "b"},
		{"first row of a list", across("7", "> apple") + onRow(2, "  pear"), "> apple"},
		{"last row of a table", onRow(7, otherProcess) + onRow(8, across("46", process)), strings.TrimSpace(process)},
		{"file with its size", onRow(3, across("7", "notes.txt                     120 K")) + onRow(4, "a.go                            3 K"), "notes.txt                     120 K"},

		{"coloured text", "one\r\n\x1b[1;32mtwo", ""},
		{"drawn cursor", "one\r\n\x1b[7mt\x1b[mwo", ""},
		{"mark of a missing line end", "\x1b[7m%\x1b[m\r\n$ ", ""},
		{"multiplexer's status bar", onRow(7, "some output") + onRow(8, across("30;42", `[0] 0:bash*            "box" 12:00`)) + "\x1b[H", ""},
		{"editor's status line", onRow(6, "~") + onRow(7, across("7", "notes.txt")) + "\x1b[H", ""},
		{"status line between two windows", onRow(3, "x := 1") + onRow(4, across("7", "main.go [+]          3,1      All")) + onRow(5, "package main"), ""},
		{"title bar", across("7", "  editor 7.2      notes.txt") + onRow(2, "hello"), ""},
		{"table's heading", onRow(3, across("7", "  PID USER   PR  NI %CPU Command")) + onRow(4, process), ""},
		{"legend of keys", "text" + onRow(8, "F1\x1b[46mHelp \x1b[mF2\x1b[46mSetup\x1b[mF3\x1b[46mFind\x1b[m") + "\x1b[H", ""},
		{"pager's prompt", "\x1b[?1049htext" + onRow(8, "\x1b[7m(END)\x1b[m"), ""},
		{"powerline prompt", "\x1b[44m ~/src \x1b[34;49m\ue0b0\x1b[m ls\r\na b\r\n", ""},
		{"prompt in segments", "\x1b[44m ann \x1b[42m ~/src \x1b[m ls\r\na b\r\n", ""},
		{"prompt on a background", "\x1b[44m~/src\x1b[m $ ls\r\na b\r\n\x1b[44m~/src\x1b[m $ ", ""},
	} {
		got := ""
		for _, r := range open(40, 8).feed(c.input).Rows() {
			if r.Highlighted {
				got += strings.TrimSpace(r.Text)
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
