package track

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/porthole-mcp/porthole/capture/internal/vt"
)

const (
	maxDrawn = 32 << 10
	// untouched fills the rows above a command's first in a replay. It is a character that is never sent.
	untouched = "\ufdd0"
)

// drawnOutput is the start of a command's output. It finds text that the command put above its own first
// row, where it mixes with older lines and so belongs to no line of the command's.
type drawnOutput struct {
	on    bool
	row   int // on which the output started
	bytes []byte

	replayed int // the length of bytes that text is for
	text     string
}

func (d *drawnOutput) add(output []byte) {
	if d.on {
		d.bytes = append(d.bytes, output[:min(len(output), maxDrawn-len(d.bytes))]...)
	}
}

// above replays the output on a screen of that size.
func (d *drawnOutput) above(cols, rows int) string {
	if d.replayed == len(d.bytes) {
		return d.text
	}
	if d.replayed = len(d.bytes); !movesUp(d.bytes) {
		return ""
	}
	replay, height := vt.New(cols, rows), min(d.row, rows-1)
	for row := range height {
		replay.Feed(fmt.Appendf(nil, "\x1b[%dH%s", row+1, strings.Repeat(untouched, cols)))
	}
	replay.Feed(fmt.Appendf(nil, "\x1b[%dH", height+1))
	for rest := d.bytes; len(rest) > 0; {
		n, _ := replay.Feed(rest)
		rest = rest[n:]
	}
	lines := strings.SplitN(string(replay.AppendText(bytes.Clone(replay.TakeHistory()))), "\n", height+1)
	var written []string
	for _, line := range lines[:min(height, len(lines))] {
		if line = strings.TrimSpace(strings.ReplaceAll(line, untouched, " ")); line != "" {
			written = append(written, line)
		}
	}
	d.text = strings.Join(written, "\n")
	d.text = strings.ToValidUTF8(d.text[:min(len(d.text), maxPartial)], "")
	return d.text
}

// movesUp reports whether the output has a sequence that can take the cursor to a higher row.
func movesUp(output []byte) bool {
	for {
		_, rest, found := bytes.Cut(output, []byte{escape})
		if !found || len(rest) == 0 {
			return false
		}
		if output = rest; rest[0] == 'M' {
			return true
		}
		if final := bytes.TrimLeft(rest[1:], "0123456789;"); rest[0] == '[' && len(final) > 0 && strings.IndexByte("HfAFd", final[0]) >= 0 {
			return true
		}
	}
}
