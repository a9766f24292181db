package tools

import (
	"cmp"
	"fmt"

	"github.com/porthole-mcp/porthole/tools/internal/spinner"
)

const (
	modeFull     = "full"
	modeHead     = "head"
	modeTail     = "tail"
	modeHeadTail = "head-tail"

	defaultReadLines = 1000
	defaultPartLines = 50
)

// lineScan visits the numbered lines from one number up to another, until visit returns false.
type lineScan func(from, to int64, visit func(number int64, line []byte) bool) error

// picker takes the lines of a reading mode out of those from one number up to another.
type picker struct {
	scan      lineScan
	from, end int64
	window    int64 // how far back to look for lines hidden behind spinner frames
	compact   bool
	clip      func(number int64, line []byte, budget int) string
	guard     *guard

	start, next             int64 // the range returned
	shown, omitted, missing int64
	paged                   bool // the cursor stops before what was omitted
	compacted               bool
}

func (p *picker) pick(request ReadTerminalRequest, fullLines int64) error {
	p.start, p.next = p.from, p.from
	head, tail := cmp.Or(request.HeadLines, defaultPartLines), cmp.Or(request.TailLines, defaultPartLines)
	switch request.Mode {
	case modeHead:
		p.paged = true
		err := p.take(head)
		if p.omitted = max(p.end-p.next, 0); p.omitted > 0 {
			p.guard.write(fmt.Appendf(nil, "\n\n... [%d later lines omitted] ...", p.omitted))
		}
		return err
	case modeTail:
		return p.takeLast(tail, "... [%d earlier lines omitted] ...\n\n")
	case modeHeadTail:
		if err := p.take(head); err != nil {
			return err
		}
		return p.takeLast(tail, "\n\n... [%d lines omitted] ...\n")
	}
	return p.takeLast(cmp.Or(request.MaxLines, fullLines), "")
}

// visit scans on from a line, with each run of spinner frames as one line.
func (p *picker) visit(from int64, emit func(first, last int64, line []byte) bool) error {
	if !p.compact {
		return p.scan(from, p.end, func(number int64, line []byte) bool { return emit(number, number, line) })
	}
	filter, more := spinner.Filter{Emit: emit}, true
	err := p.scan(from, p.end, func(number int64, line []byte) bool {
		more = filter.Push(number, line)
		return more
	})
	if more {
		filter.Flush()
	}
	return err
}

// take adds the next lines. A page ends before the size guard would cut it.
func (p *picker) take(count int64) error {
	stopped := false
	err := p.visit(p.next, func(first, last int64, line []byte) bool {
		tooLong := p.paged && !p.guard.fits(line)
		if stopped = count == 0 || tooLong && p.shown > 0; stopped {
			return false
		}
		if tooLong {
			line = p.guard.clip(line, func(budget int) string { return p.clip(last, line, budget) })
		}
		p.add(line)
		p.missing += first - p.next
		p.next, p.compacted, count = last+1, p.compacted || last > first, count-1
		return true
	})
	if !stopped && p.next < p.end {
		p.missing, p.next = p.missing+p.end-p.next, p.end
	}
	return err
}

func (p *picker) add(line []byte) {
	if p.shown > 0 {
		p.guard.write([]byte{'\n'})
	}
	p.guard.write(line)
	p.shown++
}

// takeLast adds the last lines, after a marker if it passes over any.
func (p *picker) takeLast(count int64, marker string) error {
	from := max(p.next, p.end-count)
	if from > p.next && p.compact && count < p.window {
		var starts []int64
		err := p.visit(max(p.next, p.end-p.window), func(first, _ int64, _ []byte) bool {
			starts = append(starts, first)
			return true
		})
		if err != nil {
			return err
		}
		if len(starts) > 0 {
			from = starts[max(int64(len(starts))-count, 0)]
		}
	}
	if p.omitted, p.next = from-p.next, from; p.omitted > 0 && marker != "" {
		p.guard.write(fmt.Appendf(nil, marker, p.omitted))
	}
	if p.shown == 0 {
		p.start = from
	}
	return p.take(p.end - from)
}

// addScreen ends the output with a full-screen program's screen, which like an unfinished line comes again.
func (p *picker) addScreen(screen string) {
	text := []byte(screen)
	if p.paged && !p.guard.fits(text) {
		text = []byte(abbreviate(screen, max(p.guard.left(), markerRoom)))
	}
	if len(text) > 0 && (!p.paged || p.guard.fits(text)) {
		p.add(text)
	}
}

func (p *picker) result(id string, status ReadStatus) TerminalRead {
	read := TerminalRead{
		TerminalID: id, Status: status, HasMore: p.omitted > 0, omitted: p.omitted,
		LineRange: LineRange{min(p.start, p.end), min(p.next, p.end)}, SpinnerCompacted: p.compacted,
	}
	read.Output, read.CharsOmitted = p.guard.text()
	read.EstimatedTokens, read.Truncated = tokens(countChars([]byte(read.Output))), p.omitted > 0 || read.CharsOmitted > 0
	read.originalChars = p.guard.size.chars + int(p.guard.clipped)
	if !p.paged {
		read.LinesSkipped = p.omitted
	}
	return read
}

func tokens(chars int64) int64 { return (chars + 3) / 4 }

// measure returns the size of lines joined by line feeds.
func measure(scan lineScan, from, to int64) (bytes, estimatedTokens int64, err error) {
	var chars int64
	err = scan(from, to, func(_ int64, line []byte) bool {
		bytes, chars = bytes+int64(len(line))+1, chars+countChars(line)+1
		return true
	})
	return max(bytes-1, 0), tokens(max(chars-1, 0)), err
}
