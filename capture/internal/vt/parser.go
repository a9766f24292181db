package vt

import "unicode/utf8"

// The parser follows the DEC model (vt100.net/emu/dec_ansi_parser) with these departures, so that binary output
// cannot hide what comes after it: C1 bytes are never controls, ESC starts a new sequence in every state, and a
// byte outside ASCII abandons an escape or control sequence and is read as text.
type parser struct {
	state state
	kind  byte   // the byte that opened the string: ']' for OSC, 'P' for DCS, and so on
	held  []byte // the unfinished character, sequence or string
}

type state uint8

const (
	inText state = iota
	inRune
	inEscape
	inCSI
	inString
	inStringEscape
)

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f
)

// Feed consumes p and stops just after the first complete OSC 133 sequence, whose payload after "133;" it returns.
// The payload is valid until the next call, and nil when all of p was consumed without one. Any split of the input
// gives the same state.
func (t *Terminal) Feed(p []byte) (n int, mark []byte) {
	for n < len(p) && mark == nil {
		var used int
		switch t.parser.state {
		case inText:
			used = t.feedText(p[n:])
		case inRune:
			used = t.feedRune(p[n])
		case inEscape, inCSI:
			used = t.feedSequence(p[n])
		case inString:
			used, mark = t.feedString(p[n:])
		case inStringEscape:
			used, mark = t.feedStringEscape(p[n])
		}
		n += used
	}
	return n, mark
}

// feedOwn carries out sequences of our own as if the program had sent them, even if it is in the middle of one.
func (t *Terminal) feedOwn(sequences string) {
	interrupted := t.parser
	t.parser = parser{}
	t.Feed([]byte(sequences))
	t.parser = interrupted
}

func (p *parser) enter(s state) {
	p.state = s
	p.held = p.held[:0]
}

// feedText is the fast path. It handles text, controls and whole control sequences with no change of state.
func (t *Terminal) feedText(p []byte) int {
	floodFrom := 0
	for i := 0; i < len(p); {
		switch b := p[i]; {
		case b >= utf8.RuneSelf:
			n := t.printUnicode(p[i:])
			if n == 0 {
				t.parser.enter(inRune)
				t.parser.held = append(t.parser.held, p[i:]...)
				return len(p)
			}
			i += n
		case b >= ' ' && b != del:
			i += t.printASCII(p[i:])
		case b == '\r' && i+1 < len(p) && p[i+1] == '\n':
			t.carriageReturn()
			t.lineFeed()
			t.showString("\r\n")
			if i += 2; i > floodFrom {
				consumed, seen := t.flood(p[i:])
				i, floodFrom = i+consumed, i+seen
			}
		case b == esc:
			n := t.csi.parse(p[i:])
			if n == 0 {
				t.parser.enter(inEscape)
				return i + 1
			}
			t.dispatchCSI(p[i : i+n])
			i += n
		default:
			t.control(b)
			i++
		}
	}
	return len(p)
}

// feedRune goes on with a character that the last Feed ended in.
func (t *Terminal) feedRune(b byte) int {
	p := &t.parser
	whole := append(p.held, b) //nolint:gocritic // held keeps its length if b turns out not to belong
	if !utf8.FullRune(whole) {
		p.held = whole
		return 1
	}
	p.state = inText
	if r, size := utf8.DecodeRune(whole); size > 1 {
		t.printAndShow(r)
		return 1
	}
	for range p.held {
		t.printAndShow(utf8.RuneError)
	}
	return 0
}

func (t *Terminal) feedSequence(b byte) int {
	p := &t.parser
	switch {
	case b >= utf8.RuneSelf:
		p.state = inText
		return 0
	case b == esc:
		p.enter(inEscape)
	case b == can || b == sub:
		p.state = inText
	case b < ' ' || b == del:
		t.control(b)
	case b < '0' || p.state == inCSI && b < '@':
		if len(p.held) < maxCSIBytes {
			p.held = append(p.held, b)
		}
	case p.state == inCSI:
		p.state = inText
		p.held = append(p.held, b)
		if t.csi.parse(p.held) > 0 {
			t.dispatchCSI(p.held)
		}
	default:
		t.endEscape(b)
	}
	return 1
}

func (t *Terminal) endEscape(final byte) {
	p := &t.parser
	p.state = inText
	switch {
	case len(p.held) == 1:
		t.dispatchEscape(p.held[0], final)
	case len(p.held) > 1:
	case final == '[':
		p.state = inCSI
		p.held = append(p.held, esc, '[')
	case final == ']' || final == 'P' || final == 'X' || final == '^' || final == '_':
		p.state, p.kind = inString, final
	default:
		t.dispatchEscape(0, final)
	}
}

func (t *Terminal) feedString(data []byte) (n int, mark []byte) {
	p := &t.parser
	for n < len(data) && data[n] >= ' ' {
		n++
	}
	if p.kind == ']' || p.kind == 'P' {
		p.held = append(p.held, data[:min(n, maxStringBytes-len(p.held))]...)
	}
	if n == len(data) {
		return n, nil
	}
	switch b := data[n]; {
	case b == esc:
		p.state = inStringEscape
	case b == can || b == sub:
		p.state = inText
	case b == bel && p.kind == ']':
		p.state = inText
		mark = t.dispatchOSC(p.held, "\a")
	}
	return n + 1, mark
}

func (t *Terminal) feedStringEscape(b byte) (n int, mark []byte) {
	p := &t.parser
	if b != '\\' {
		p.enter(inEscape)
		return 0, nil
	}
	p.state = inText
	switch p.kind {
	case ']':
		mark = t.dispatchOSC(p.held, stringEnd)
	case 'P':
		t.answerDCS(p.held)
	}
	return 1, mark
}

// A csi is a parsed control sequence. It has at least one parameter, and an omitted one is 0.
type csi struct {
	params                      [maxParams]uint16
	count                       int
	subs                        uint64 // bit i is set when a colon comes before parameter i
	prefix, intermediate, final byte
}

// parse reads the control sequence that p starts with and returns its length, or 0 if it is unfinished,
// malformed, too long or no control sequence at all.
func (c *csi) parse(p []byte) int {
	if len(p) < 3 || p[1] != '[' {
		return 0
	}
	p = p[:min(len(p), maxCSIBytes)]
	c.prefix, c.intermediate, c.subs = 0, 0, 0
	i := 2
	if p[i] >= '<' && p[i] <= '?' {
		c.prefix = p[i]
		i++
	}
	count, value := 0, 0
	for ; i < len(p); i++ {
		b := p[i]
		if b-'0' <= 9 {
			if value <= maxParamValue {
				value = value*10 + int(b-'0')
			}
			continue
		}
		if count == maxParams {
			return 0
		}
		c.params[count] = uint16(min(value, maxParamValue))
		count, value = count+1, 0
		if b == ':' {
			c.subs |= 1 << count
		} else if b != ';' {
			break
		}
	}
	if i < len(p) && p[i] >= ' ' && p[i] < '0' {
		c.intermediate = p[i]
		i++
	}
	if i == len(p) || p[i] < '@' || p[i] >= del {
		return 0
	}
	c.count, c.final = count, p[i]
	return i + 1
}

func (c *csi) isSub(i int) bool { return c.subs>>uint(i)&1 != 0 }

// arg returns parameter i, or the fallback if it is omitted or 0.
func (c *csi) arg(i, fallback int) int {
	if i < c.count && c.params[i] != 0 {
		return int(c.params[i])
	}
	return fallback
}
