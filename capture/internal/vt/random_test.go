package vt

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generator makes seeded random output out of templates. In a template # is a small number and % is a byte's value.
type generator struct{ *rand.Rand }

func seeded(seed int) generator { return generator{rand.New(rand.NewPCG(uint64(seed), 1))} }

func (g generator) piece(templates []string) string {
	var piece strings.Builder
	for _, b := range []byte(templates[g.IntN(len(templates))]) {
		switch b {
		case '#':
			fmt.Fprint(&piece, g.IntN(1+g.IntN(14)))
		case '%':
			fmt.Fprint(&piece, g.IntN(256))
		default:
			piece.WriteByte(b)
		}
	}
	return piece.String()
}

func (g generator) output(templates []string, pieces int) string {
	var output strings.Builder
	for range pieces {
		output.WriteString(g.piece(templates))
	}
	return output.String()
}

var (
	textPieces = []string{
		"a", "word ", "the quick brown fox", "%", "   ", "é", "世", "世界中の人", "😀", "e\u0301", "界\u0301",
		"\r\n", "\r\n", "\r\n", "\t",
	}
	drawingPieces = []string{
		"\r", "\n", "\b", "\x1bD", "\x1bE", "\x1bM",
		"\x1b[#A", "\x1b[#B", "\x1b[#C", "\x1b[#D", "\x1b[#E", "\x1b[#F", "\x1b[#G", "\x1b[#;#H", "\x1b[H", "\x1b[#d", "\x1b[#a",
		"\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[J", "\x1b[1J", "\x1b[2J", "\x1b[#X", "\x1b[#@", "\x1b[#P", "\x1b[#L", "\x1b[#M",
		"\x1b[#S", "\x1b[#T", "\x1b[#;#r", "\x1b[r", "x\x1b[3b", "\x1bH", "\x1b[g", "\x1b[3g", "\x1b[#I", "\x1b[#Z",
		"\x1b[m", "\x1b[m", "\x1b[1;31m", "\x1b[7m", "\x1b[44m", "\x1b[2;3;9m", "\x1b[4m", "\x1b[22;24;27m", "\x1b[93;102m", "\x1b[39;49m",
		"\x1b[38;5;%m", "\x1b[48;2;%;%;%m", "\x1b[38:2::%:%:%m", "\x1b[4:3m", "\x1b[5;8;21;53m", "\x1b[23;25;28;29;55m",
		"\x1b[4h", "\x1b[4l", "\x1b[4l", "\x1b[?7l", "\x1b[?7h", "\x1b[?7h", "\x1b[20h", "\x1b[20l", "\x1b(0", "\x1b(B", "\x1b(B",
		"\x1b[?1h", "\x1b[?1l", "\x1b[?2004h", "\x1b[?2004l", "\x1b[?1000h", "\x1b[?1002;1006h", "\x1b[?1000l", "\x1b[?25l", "\x1b[?25h",
		"\x1b[?1004h", "\x1b=", "\x1b>", "\x1b]0;title\a", "\x1b[6n", "\x1bP$qm\x1b\\",
	}
	statePieces = []string{
		"\x1b7", "\x1b8", "\x1b[s", "\x1b[u", "\x1b[?1049h", "\x1b[?1049l", "\x1b[?47h", "\x1b[?47l", "\x1b[?6h", "\x1b[?6l",
		"\x1b[?66;1048h", "\x1b[?66;1048l", "\x1b[?J", "\x1b[?1J", "\x1b[?2J", "\x1b[?K", "\x1b[?1K", "\x1b[1\"q", "\x1b[0\"q", "\x1b#8", "\x1b[?3l",
		"\x1b)0", "\x0e", "\x0f", "\x1b[!p", "\x1bc", "\x1b[# q", "\x1b[?2026h", "\x1b[?5h", "\x1b[58;5;%m", "\x1b[59m", "\x1b[#b", "\u0301", "👩\u200d👧",
	}
	brokenPieces = []string{
		"\x1b", "\x1b[", "\x1b[1;", "\x1b]", "\x1bP", "\x1b_", "\x1b\\", "\a", "\x18", "\xe4", "\xe4\xb8", "\xf0\x9f", "\x80", "\xc2\x9b", "\x00", "\x7f",
		"\x1b]133;D;#\a", "\x1b]133;A\x1b\\", "\x1b]8;;http://a/\x1b\\", "\x1b]11;?\a", "\x1b[99999999999C",
	}
)
