package vt

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"
)

const (
	deviceAttributes = "\x1b[?62;22c" // a VT220 with colour

	// No window owns the terminal, so these are nominal.
	cellWidth, cellHeight  = 8, 16
	foreground, background = 0xe5e5e5, 0x000000
)

// reply queues an answer, whole or not at all.
func (t *Terminal) reply(answer string) {
	if len(t.replies)+len(answer) <= maxReplyBytes {
		t.replies = append(t.replies, answer...)
	}
}

func (t *Terminal) replyf(format string, args ...any) {
	t.reply(fmt.Sprintf(format, args...))
}

func (t *Terminal) answerCSI(c *csi) {
	type query struct{ prefix, intermediate, final byte }
	n := c.arg(0, 0)
	switch q := (query{c.prefix, c.intermediate, c.final}); {
	case q == query{0, 0, 'c'} && n == 0:
		t.reply(deviceAttributes)
	case q == query{'>', 0, 'c'} && n == 0:
		t.reply("\x1b[>1;10;0c")
	case q == query{'>', 0, 'q'} && n == 0:
		t.reply("\x1bP>|Porthole" + stringEnd)
	case q == query{0, 0, 'n'} && n == 5:
		t.reply("\x1b[0n")
	case q == query{0, 0, 'n'} && n == 6:
		t.replyf("\x1b[%d;%dR", t.y-t.originRow()+1, t.x+1)
	case q == query{'?', 0, 'n'} && n == 6:
		t.replyf("\x1b[?%d;%dR", t.y-t.originRow()+1, t.x+1)
	case q == query{0, '$', 'p'}, q == query{'?', '$', 'p'}:
		name := modeName{c.prefix, n}
		t.replyf("%s;%d$y", name.append(nil), t.modeStatus(name))
	case q == query{0, 0, 't'}:
		t.answerSize(n)
	}
}

// modeStatus is DECRQM's answer: 0 unknown, 1 set, 2 reset.
func (t *Terminal) modeStatus(name modeName) int {
	var on bool
	switch name {
	case modeName{'?', 6}:
		on = t.origin
	case modeName{'?', 66}:
		on = t.modes&modeKeypad != 0
	case modeName{'?', 47}, modeName{'?', 1047}, modeName{'?', 1049}:
		on = t.onAlt()
	default:
		if name.bit() == 0 {
			return 0
		}
		on = t.modes&name.bit() != 0
	}
	if on {
		return 1
	}
	return 2
}

func (t *Terminal) answerSize(operation int) {
	switch operation {
	case 14:
		t.replyf("\x1b[4;%d;%dt", t.rows*cellHeight, t.cols*cellWidth)
	case 16:
		t.replyf("\x1b[6;%d;%dt", cellHeight, cellWidth)
	case 18, 19:
		t.replyf("\x1b[%d;%d;%dt", operation-10, t.rows, t.cols)
	}
}

// answerColors answers OSC 10, 11 and 12. Each further field is about the next of them.
func (t *Terminal) answerColors(command int, fields []byte, end string) {
	for field := range bytes.SplitSeq(fields, []byte{';'}) {
		if string(field) == "?" && command <= 12 {
			rgb := foreground
			if command == 11 {
				rgb = background
			}
			t.replyf("\x1b]%d;%s%s", command, colorSpec(rgb), end)
		}
		command++
	}
}

func (t *Terminal) answerPalette(fields []byte, end string) {
	for len(fields) > 0 {
		var number, spec []byte
		number, fields, _ = bytes.Cut(fields, []byte{';'})
		spec, fields, _ = bytes.Cut(fields, []byte{';'})
		if index, err := strconv.ParseUint(string(number), 10, 8); err == nil && string(spec) == "?" {
			t.replyf("\x1b]4;%d;%s%s", index, colorSpec(paletteColor(int(index))), end)
		}
	}
}

func colorSpec(rgb int) string {
	return fmt.Sprintf("rgb:%04x/%04x/%04x", rgb>>16*0x101, rgb>>8&0xff*0x101, rgb&0xff*0x101)
}

// paletteColor returns xterm's default for a palette index.
func paletteColor(index int) int {
	switch {
	case index < 16:
		return [...]int{
			0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
			0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
		}[index]
	case index < 232:
		levels := [...]int{0, 95, 135, 175, 215, 255}
		index -= 16
		return levels[index/36]<<16 | levels[index/6%6]<<8 | levels[index%6]
	}
	return (8 + 10*(index-232)) * 0x010101
}

func (t *Terminal) answerDCS(data []byte) {
	if setting, ok := bytes.CutPrefix(data, []byte("$q")); ok {
		t.answerSetting(string(setting))
	} else if names, ok := bytes.CutPrefix(data, []byte("+q")); ok {
		for name := range bytes.SplitSeq(names, []byte{';'}) {
			t.answerCapability(name)
		}
	}
}

// answerSetting answers DECRQSS.
func (t *Terminal) answerSetting(setting string) {
	switch setting {
	case "m":
		t.replyf("\x1bP1$r%sm%s", t.pen.appendParams(nil), stringEnd)
	case "r":
		t.replyf("\x1bP1$r%d;%dr%s", t.top+1, t.bottom+1, stringEnd)
	case " q":
		t.replyf("\x1bP1$r%d q%s", t.cursorShape, stringEnd)
	default:
		t.reply("\x1bP0$r" + stringEnd)
	}
}

// answerCapability answers XTGETTCAP. An answer is input to the program, so it repeats a name only if it is hex.
func (t *Terminal) answerCapability(hexName []byte) {
	name, err := hex.DecodeString(string(hexName))
	if err != nil {
		name, hexName = nil, nil
	}
	switch string(name) {
	case "TN", "name":
		t.replyf("\x1bP1+r%s=%X%s", hexName, "xterm-256color", stringEnd)
	case "Co", "colors":
		t.replyf("\x1bP1+r%s=%X%s", hexName, "256", stringEnd)
	case "RGB":
		t.replyf("\x1bP1+r%s=%X%s", hexName, "8", stringEnd)
	default:
		t.replyf("\x1bP0+r%s%s", hexName, stringEnd)
	}
}
