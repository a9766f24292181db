package vt

import "strconv"

// A color is the default (0), one of the 16 basic colours, a palette index or RGB.
type color uint32

const (
	colorBasic   color = 1 << 4
	colorIndexed color = 1 << 8
	colorRGB     color = 1 << 24
)

type attrs uint32

const (
	attrBold attrs = 1 << iota
	attrDim
	attrItalic
	attrBlink
	attrInverse
	attrHidden
	attrStrike
	attrOverline

	underlineShift       = 8
	underlineMask  attrs = 7 << underlineShift // none, single, double, curly, dotted, dashed

	attrProtected attrs = 1 << 11 // from a selective erase; no SGR sets or clears it
)

// attrCodes holds the SGR code of each attribute bit.
var attrCodes = [...]int{1, 2, 3, 5, 7, 8, 9, 53}

type style struct {
	fg, bg, underline color
	attrs             attrs
}

// A style without RGB or an underline colour, as nearly all are, is packed into the cell and needs no look-up.
const (
	packedColorBits      = 9
	packedColorMask      = 1<<packedColorBits - 1
	internedBit     cell = 1 << 63
)

// pack returns a blank cell in the given style. It can renumber the styles of all cells on the screens.
func (t *Terminal) pack(s style) cell {
	if s.fg|s.bg <= packedColorMask && s.underline == 0 {
		return (cell(s.fg) | cell(s.bg)<<packedColorBits | cell(s.attrs)<<(2*packedColorBits)) << styleShift
	}
	return t.internStyle(s)
}

func (t *Terminal) internStyle(s style) cell {
	if t.styles.full() {
		t.styles.collect(t, internedBit, styleShift)
	}
	return internedBit | t.styles.intern(s)<<styleShift
}

func (t *Terminal) styleOf(c cell) style {
	bits := c >> styleShift
	if c&internedBit != 0 {
		return t.styles.values[bits&contentMask]
	}
	return style{
		fg:    color(bits & packedColorMask),
		bg:    color(bits >> packedColorBits & packedColorMask),
		attrs: attrs(bits >> (2 * packedColorBits)),
	}
}

// blank is what an erase leaves: the pen's background and nothing else.
func (t *Terminal) blank() cell {
	if t.pen.bg == 0 {
		return 0
	}
	return t.pack(style{bg: t.pen.bg})
}

// apply carries out an SGR sequence.
func (s *style) apply(c *csi) {
	for i := 0; i < c.count; i++ {
		switch code := c.params[i]; {
		case code == 0:
			*s = style{attrs: s.attrs & attrProtected}
		case code >= 30 && code <= 37:
			s.fg = colorBasic | color(code-30)
		case code >= 40 && code <= 47:
			s.bg = colorBasic | color(code-40)
		case code >= 90 && code <= 97:
			s.fg = colorBasic | color(code-90+8)
		case code >= 100 && code <= 107:
			s.bg = colorBasic | color(code-100+8)
		case code == 38:
			i = s.fg.parse(c, i)
		case code == 48:
			i = s.bg.parse(c, i)
		case code == 58:
			i = s.underline.parse(c, i)
		case code == 4 && c.isSub(i+1):
			s.setUnderline(int(c.params[i+1]))
		default:
			s.applyCode(code)
		}
		for c.isSub(i + 1) {
			i++
		}
	}
}

func (s *style) applyCode(code uint16) {
	switch code {
	case 1, 2, 3:
		s.attrs |= attrBold << (code - 1)
	case 4:
		s.setUnderline(1)
	case 5, 6:
		s.attrs |= attrBlink
	case 7, 8, 9:
		s.attrs |= attrInverse << (code - 7)
	case 21:
		s.setUnderline(2)
	case 22:
		s.attrs &^= attrBold | attrDim
	case 23:
		s.attrs &^= attrItalic
	case 24:
		s.setUnderline(0)
	case 25:
		s.attrs &^= attrBlink
	case 27, 28, 29:
		s.attrs &^= attrInverse << (code - 27)
	case 39:
		s.fg = 0
	case 49:
		s.bg = 0
	case 53:
		s.attrs |= attrOverline
	case 55:
		s.attrs &^= attrOverline
	case 59:
		s.underline = 0
	}
}

func (s *style) setUnderline(kind int) {
	if kind > 5 {
		kind = 1
	}
	s.attrs = s.attrs&^underlineMask | attrs(kind)<<underlineShift
}

// parse reads the colour that follows parameter i and returns the index of the last parameter it used.
func (k *color) parse(c *csi, i int) int {
	args := c.params[i+1 : c.count]
	colons := 0
	for c.isSub(i + 1 + colons) {
		colons++
	}
	if colons > 0 {
		args = args[:colons]
	}
	switch {
	case len(args) >= 2 && args[0] == 5:
		*k = colorIndexed | color(args[1]&0xff)
		return i + 2
	case len(args) >= 4 && args[0] == 2:
		if colons > 4 {
			args = args[1:] // the colour space
		}
		*k = colorRGB | color(args[1]&0xff)<<16 | color(args[2]&0xff)<<8 | color(args[3]&0xff)
		return i + 4
	}
	return i + len(args)
}

// appendParams appends the SGR parameters that select the style from any other.
func (s style) appendParams(dst []byte) []byte {
	dst = append(dst, '0')
	for bit, code := range attrCodes {
		if s.attrs&(1<<bit) != 0 {
			dst = appendParam(dst, ';', code)
		}
	}
	if kind := int(s.attrs & underlineMask >> underlineShift); kind > 0 {
		dst = append(dst, ";4"...)
		if kind > 1 {
			dst = appendParam(dst, ':', kind)
		}
	}
	dst = s.fg.appendParams(dst, 30)
	dst = s.bg.appendParams(dst, 40)
	return s.underline.appendParams(dst, 50)
}

func (s style) appendSGR(dst []byte) []byte {
	return append(s.appendParams(append(dst, "\x1b["...)), 'm')
}

func (k color) appendParams(dst []byte, base int) []byte {
	switch {
	case k >= colorRGB:
		dst = append(appendParam(dst, ';', base+8), ";2"...)
		for shift := 16; shift >= 0; shift -= 8 {
			dst = appendParam(dst, ';', int(k>>shift&0xff))
		}
	case k >= colorIndexed:
		dst = append(appendParam(dst, ';', base+8), ";5"...)
		dst = appendParam(dst, ';', int(k&0xff))
	case k >= colorBasic+8:
		dst = appendParam(dst, ';', base+60+int(k&7))
	case k >= colorBasic:
		dst = appendParam(dst, ';', base+int(k&7))
	}
	return dst
}

func appendParam(dst []byte, before byte, n int) []byte {
	return strconv.AppendInt(append(dst, before), int64(n), 10)
}
