//go:build unix

package vt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/testkit"
)

type xtermCase struct {
	Cols       int      `json:"cols"`
	Rows       int      `json:"rows"`
	Scrollback int      `json:"scrollback"`
	Steps      [][]byte `json:"steps"`
	name       string
	want       []xtermState // one for each step
}

type xtermState struct {
	Rows                 []string
	X, Y                 int
	Modes, Text, Replies string
	Nanoseconds          int64
}

func (s xtermState) String() string {
	return fmt.Sprintf("%s|\ncursor %d,%d modes %s", strings.Join(s.Rows, "|\n"), s.X, s.Y, s.Modes)
}

func playOnXterm(t testing.TB, cases []*xtermCase) (states [][]xtermState) {
	t.Helper()
	input, err := json.Marshal(cases)
	if err != nil {
		t.Fatal(err)
	}
	node := exec.Command(testkit.Program(t, "node"), "testdata/xterm.cjs",
		testkit.NodeModule(t, "@xterm/headless"), testkit.NodeModule(t, "@xterm/addon-unicode11"))
	node.Stdin, node.Stderr = bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	if err == nil {
		err = json.Unmarshal(output, &states)
	}
	if err != nil || len(states) != len(cases) {
		t.Fatalf("xterm.js played %d of %d cases: %v", len(states), len(cases), err)
	}
	return states
}

func newXtermCase(name string, t *Terminal) *xtermCase {
	return &xtermCase{name: name, Cols: t.cols, Rows: t.rows}
}

// expect adds a step, after which xterm.js must look as the terminal does now.
func (c *xtermCase) expect(step []byte, t *Terminal) {
	state := xtermState{X: t.column(), Y: t.y}
	for y := range t.rows {
		state.Rows = append(state.Rows, t.styledRow(y))
	}
	on := func(m mode) bool { return t.modes&m != 0 }
	state.Modes = fmt.Sprint(t.onAlt(), on(modeCursorKeys), on(modeKeypad), on(modePaste), on(modeInsert), on(mouseTracking), on(modeFocus), on(modeWrap))
	c.Steps, c.want = append(c.Steps, slices.Clone(step)), append(c.want, state)
}

// styledRow writes a row as testdata/xterm.cjs does.
func (t *Terminal) styledRow(y int) string {
	name := func(k color) string {
		switch {
		case k >= colorRGB:
			return fmt.Sprint("#", k-colorRGB)
		case k >= colorIndexed:
			return fmt.Sprint(k - colorIndexed)
		case k >= colorBasic:
			return fmt.Sprint(k - colorBasic)
		}
		return "-"
	}
	var out []byte
	pen := "-"
	for x := range t.cols {
		c := t.screen.row(y).at(x)
		if c.kind() == kindTail {
			continue
		}
		s, text := t.styleOf(c), t.appendCharacter(nil, c)
		now := name(s.bg)
		if string(text) != " " {
			now += fmt.Sprintf(",%s,%d", name(s.fg), s.attrs&^underlineMask|min(s.attrs&underlineMask, 1<<underlineShift))
		}
		if now != pen {
			pen, out = now, fmt.Appendf(out, "<%s>", now)
		}
		out = append(out, text...)
	}
	return string(out)
}

func compareWithXterm(t *testing.T, cases []*xtermCase) [][]xtermState {
	t.Helper()
	states, failures := playOnXterm(t, cases), 0
	for i, c := range cases {
		for step, want := range c.want {
			if got := states[i][step]; got.String() != want.String() {
				t.Errorf("%s, step %d, %.300q:\nxterm.js has\n%s\nand we have\n%s\nbefore it\n%s", c.name, step, c.Steps[step], got, want, c.want[max(step-1, 0)])
				failures++
				break
			}
		}
		if failures == 5 {
			t.FailNow()
		}
	}
	return states
}

func TestRandomOutputLooksAsOnXtermJS(t *testing.T) {
	all := slices.Concat(textPieces, textPieces, drawingPieces, []string{"\x1b[?1049h", "\x1b[?1049l", "\x1b7", "\x1b8"})
	// Terminals differ in the background of what is left of a wide character, so a run has one or the other.
	sets := [][]string{
		slices.DeleteFunc(slices.Clone(all), hasWide),
		slices.DeleteFunc(slices.Clone(all), regexp.MustCompile(`(44|102|48;.*)m`).MatchString),
	}
	var direct, joined []*xtermCase
	for seed := range 500 {
		g, pieces := seeded(seed), sets[seed%2]
		s := open(4+g.IntN(20), 2+g.IntN(8))
		program, viewer := newXtermCase(fmt.Sprint("seed ", seed), s.Terminal), newXtermCase(fmt.Sprint("viewer of seed ", seed), s.Terminal)
		joinAt := g.IntN(100)
		for step := range 120 {
			piece := g.piece(pieces)
			for xtermJSDiffers(s.Terminal, piece) {
				piece = g.piece(pieces)
			}
			s.shown = nil
			program.expect([]byte(piece), s.feed(piece).Terminal)
			if step == joinAt {
				viewer.expect(s.AppendSnapshot(nil), s.Terminal)
			} else if step > joinAt {
				viewer.expect(s.shown, s.Terminal)
			}
		}
		direct, joined = append(direct, program), append(joined, viewer)
	}
	compareWithXterm(t, direct)
	for i, states := range compareWithXterm(t, joined) {
		equal(t, "answers from "+joined[i].name, states[len(states)-1].Replies, "")
	}
}

func hasWide(piece string) bool {
	return strings.ContainsFunc(piece, func(r rune) bool { return runeWidth(r) == 2 })
}

var csiFinal = regexp.MustCompile(`^\x1b\[[0-9;]*([@-~])$`)

// xtermJSDiffers names the corners where xterm.js departs from xterm, or we from both.
func xtermJSDiffers(t *Terminal, piece string) bool {
	final := ""
	if match := csiFinal.FindStringSubmatch(piece); match != nil {
		final = match[1]
	}
	switch {
	case hasWide(piece) && t.modes&modeWrap == 0:
		return true // it backs up the cursor for a wide character that it drops
	case piece == "\x1b[?7l":
		return hasWide(string(t.AppendSnapshot(nil))) // and can then overwrite half of one at the edge
	case final == "L" || final == "M":
		return t.pendingWrap && (t.y < t.top || t.y > t.bottom) // it cancels the wrap even when it does nothing else
	case final == "@":
		return t.screen.row(t.y).at(t.x).kind() == kindTail // it leaves a stray half
	case piece == "\x1b8":
		return t.onAlt() && !t.alt.hasSaved // it has saved one on leaving the alternate screen
	case final == "S" || final == "T":
		return t.pen.bg != 0 // it scrolls in rows without the background
	case piece == "\x1b[?1049h":
		return t.onAlt() || t.pendingWrap || t.hasMargins() || t.tabStops != nil // it keeps margins and tabs for each screen
	case piece == "\x1b[?1049l":
		return !t.onAlt() || t.hasMargins() || t.tabStops != nil
	case piece == "\x1b7" || final == "Z":
		return t.pendingWrap // it does not save that, nor tab back from there
	}
	return false
}

// BenchmarkAgainstXtermJS reports how many times faster than @xterm/headless we take in the coloured log.
// Each side counts its best pass, which leaves out node's warming up and the machine's other work.
func BenchmarkAgainstXtermJS(b *testing.B) {
	data, theirs, ours := repeated(4<<20, logLine), time.Hour, time.Hour
	for _, state := range playOnXterm(b, []*xtermCase{{Cols: 80, Rows: 24, Steps: slices.Repeat([][]byte{data}, 10)}})[0] {
		theirs = min(theirs, time.Duration(state.Nanoseconds))
	}
	t := New(80, 24)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		start := time.Now()
		intake(t, data)
		ours = min(ours, time.Since(start))
	}
	b.ReportMetric(float64(theirs)/float64(ours), "times-faster")
}
