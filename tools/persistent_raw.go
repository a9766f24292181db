package tools

import (
	"bytes"
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/capture"
)

const (
	defaultRawLines = 6000
	escape          = 0x1b
)

// rawLine is a line of the byte stream, and the position after it.
type rawLine struct {
	text []byte
	next int
}

func (r ReadTerminalRequest) cleans() bool { return r.CleanANSI == nil || *r.CleanANSI }

func (s *Service) readRaw(ctx context.Context, t *capture.Terminal, request ReadTerminalRequest) (TerminalRead, error) {
	raw, status, err := t.Raw(ctx, request.since())
	if err != nil {
		return TerminalRead{}, err
	}
	split := splitRaw
	if request.cleans() {
		split = cleanRaw
	}
	lines := split(wholeCharacters(raw.Data))
	position := func(line int64) int64 {
		start := raw.Next - int64(len(raw.Data))
		if line == 0 {
			return start
		}
		return start + int64(lines[line-1].next)
	}
	p := &picker{
		end: int64(len(lines)), guard: newGuard(request.MaxChars),
		clip: func(_ int64, line []byte, budget int) string { return abbreviate(string(line), budget) },
		scan: func(from, to int64, visit func(int64, []byte) bool) error {
			for from < to && visit(from, bytes.ToValidUTF8(lines[from].text, []byte("\ufffd"))) {
				from++
			}
			return nil
		},
	}
	err = p.pick(request, defaultRawLines)
	read := p.result(t.ID, readStatus(ctx, t, status))
	read.raw, read.TotalLines, read.LineRange = true, status.Line, LineRange{position(p.start), position(p.next)}
	read.Cursor, read.Since, read.Note = read.LineRange.End, read.LineRange.End, read.losses()
	if raw.Lost > 0 {
		read.Truncated, read.HasMore = true, read.HasMore || request.since() > 0
		read.Note = sentences(fmt.Sprintf("%d bytes are no longer kept; read without raw for their text.", raw.Lost), read.Note)
	}
	return read, err
}

// readInPlaceOfRaw serves an ended terminal's text. A position in bytes means nothing there, so the
// cursor stays, and a client that was following gets the end.
func (s *Service) readInPlaceOfRaw(ctx context.Context, t *capture.Terminal, request ReadTerminalRequest) (TerminalRead, error) {
	since := request.since()
	if request.Since = nil; since > 0 {
		request.Mode = modeFull
	}
	read, err := s.readText(ctx, t, request)
	read.Cursor, read.Since, read.HasMore = since, since, false
	read.Note = sentences(read.Note, "Its raw bytes went with it, so this is its text; read without raw to page.")
	return read, err
}

// wholeCharacters leaves a character that has only begun for the next read.
func wholeCharacters(data []byte) []byte {
	for i := len(data) - 1; i >= max(len(data)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(data[i]) && !utf8.FullRune(data[i:]) {
			return data[:i]
		}
	}
	return data
}

// splitRaw returns lines that, joined by line feeds, are the data.
func splitRaw(data []byte) (lines []rawLine) {
	if len(data) == 0 {
		return nil
	}
	next := 0
	for line := range bytes.SplitSeq(data, []byte{'\n'}) {
		next = min(next+len(line)+1, len(data))
		lines = append(lines, rawLine{line, next})
	}
	return lines
}

// cleanRaw is the stream without its controls. Unlike the emulator, it keeps all that a full-screen
// program ever drew: a jump to another place starts a line.
func cleanRaw(data []byte) (lines []rawLine) {
	var line []byte
	at, returned := 0, false
	finish := func() {
		lines, line = append(lines, rawLine{bytes.TrimRight(line, " \t"), at}), nil
	}
	for at < len(data) {
		b, size := data[at], 1
		if b == escape {
			if size = escapeLength(data[at:]); size == 0 {
				break // the rest of it comes with the next read
			}
		}
		sequence := data[at : at+size]
		at += size
		switch final := csiFinal(sequence); {
		case b == '\n' || len(line) > 0 && (final == 'H' || final == 'f' || final == 'd'):
			finish()
		case b == '\r':
			returned = true
		case b == '\b':
			_, last := utf8.DecodeLastRune(line)
			line = line[:len(line)-last]
		case final == 'C':
			line = append(line, ' ')
		case b >= ' ' && b != 0x7f || b == '\t':
			if returned {
				line, returned = nil, false
			}
			line = append(line, b)
		}
	}
	if len(line) > 0 || len(lines) == 0 && at > 0 {
		finish()
	} else if len(lines) > 0 {
		lines[len(lines)-1].next = at
	}
	return foldRepeats(lines)
}

func csiFinal(sequence []byte) byte {
	if len(sequence) > 2 && sequence[1] == '[' {
		return sequence[len(sequence)-1]
	}
	return 0
}

// escapeLength returns the length of the sequence that data starts with, or 0 if it is not complete.
// A line feed ends a broken one, so that it cannot hide the rest.
func escapeLength(data []byte) int {
	for i := 1; i < len(data); i++ {
		kind, b := data[1], data[i]
		switch {
		case b == '\n':
			return i
		case bytes.IndexByte([]byte("]P_^X"), kind) >= 0:
			if b == '\a' || b == '\\' && data[i-1] == escape {
				return i + 1
			}
		case kind == '[':
			if i > 1 && b >= '@' {
				return i + 1
			}
		case b >= '0':
			return i + 1
		}
	}
	return 0
}

// foldRepeats turns the third and later of identical lines into a count.
func foldRepeats(lines []rawLine) (folded []rawLine) {
	for len(lines) > 0 {
		run := 1
		for run < len(lines) && bytes.Equal(lines[run].text, lines[0].text) {
			run++
		}
		if folded = append(folded, lines[:min(run, 2)]...); run > 2 {
			folded = append(folded, rawLine{fmt.Appendf(nil, "... [%d repeated lines folded] ...", run-2), lines[run-1].next})
		}
		lines = lines[run:]
	}
	return folded
}
