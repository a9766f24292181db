package configfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
)

const (
	byteOrderMark = "\uFEFF"
	blanks        = " \t"
	lineEnds      = "\r\n"
	whitespace    = blanks + lineEnds
)

// noBreakSpace explains a fault that no editor shows.
const noBreakSpace = "a no-break space, as in text copied from a web page, stands where a plain one should"

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// encoding is how a file's text is stored. Without an order, bytes pass through as they are.
type encoding struct {
	order byteOrder
	mark  bool
}

func decodeText(raw []byte) (string, encoding, error) {
	enc := encoding{order: utf16Order(raw)}
	text := string(raw)
	if enc.order != nil {
		units := make([]uint16, len(raw)/2)
		for i := range units {
			units[i] = enc.order.Uint16(raw[2*i:])
		}
		text = string(utf16.Decode(units))
	}
	text, enc.mark = strings.CutPrefix(text, byteOrderMark)
	if enc.order != nil && (strings.Contains(text, "\x00") || !bytes.Equal(enc.encode(text), raw)) {
		return "", enc, errors.New("line 1: the text is neither UTF-8 nor whole UTF-16; save it as UTF-8")
	}
	return text, enc, nil
}

// utf16Order goes by the mark, else by the zero byte in the ASCII character that a config starts with.
func utf16Order(raw []byte) byteOrder {
	switch {
	case len(raw) < 2:
		return nil
	case raw[0] == 0xFE && raw[1] == 0xFF, raw[0] == 0:
		return binary.BigEndian
	case raw[0] == 0xFF && raw[1] == 0xFE, raw[1] == 0:
		return binary.LittleEndian
	}
	return nil
}

func (e encoding) encode(text string) []byte {
	if e.mark {
		text = byteOrderMark + text
	}
	if e.order == nil {
		return []byte(text)
	}
	raw := make([]byte, 0, 2*len(text))
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = e.order.AppendUint16(raw, unit)
	}
	return raw
}

// span is a range of bytes, end exclusive.
type span struct{ start, end int }

func splice(text string, at span, with string) string {
	return text[:at.start] + with + text[at.end:]
}

// lineEnding returns the one that most of the text's lines use.
func lineEnding(text string) string {
	both, feeds := strings.Count(text, "\r\n"), strings.Count(text, "\n")
	switch {
	case 2*both > feeds:
		return "\r\n"
	case feeds == 0 && strings.Contains(text, "\r"):
		return "\r"
	}
	return "\n"
}

func lineStart(text string, at int) int { return strings.LastIndexAny(text[:at], lineEnds) + 1 }

// lineEnd returns where the line's ending starts.
func lineEnd(text string, at int) int {
	if i := strings.IndexAny(text[at:], lineEnds); i >= 0 {
		return at + i
	}
	return len(text)
}

// indentAt returns the indentation of the line that holds the offset.
func indentAt(text string, at int) string {
	line := text[lineStart(text, at):at]
	return line[:len(line)-len(strings.TrimLeft(line, blanks))]
}

func startsLine(text string, at int) bool {
	start := lineStart(text, at)
	return start > 0 && strings.Trim(text[start:at], blanks) == ""
}

// withoutLineEnding takes one line ending off the end of text.
func withoutLineEnding(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
}
