package tools

import (
	"cmp"

	"github.com/porthole-mcp/porthole/tools/internal/excerpt"
	"github.com/porthole-mcp/porthole/tools/internal/legacyread"
)

// pick takes the request's lines out of the source. fullLines is how many full mode gives by default.
func (r ReadTerminalRequest) pick(source legacyread.Source, fullLines int64) (*legacyread.Picker, error) {
	return legacyread.Pick(source,
		legacyread.Request{Mode: r.Mode, MaxLines: cmp.Or(r.MaxLines, fullLines), HeadLines: r.HeadLines, TailLines: r.TailLines, MaxChars: r.MaxChars},
		legacyread.Budget{MaxOutput: maxOutput, MarkerRoom: excerpt.MarkerRoom, Abbreviate: excerpt.Abbreviate})
}

// pickedRead describes what was picked from lines that go up to end.
func pickedRead(p *legacyread.Picker, end int64, id string, status ReadStatus) TerminalRead {
	read := TerminalRead{
		TerminalID: id, Status: status, HasMore: p.Omitted > 0, omitted: p.Omitted,
		LineRange: LineRange{min(p.Start, end), min(p.Next, end)}, SpinnerCompacted: p.Compacted,
	}
	read.Output, read.originalChars, read.CharsOmitted = p.Text()
	read.EstimatedTokens = legacyread.Tokens(legacyread.CountChars([]byte(read.Output)))
	read.Truncated = p.Omitted > 0 || read.CharsOmitted > 0
	if !p.Paged {
		read.LinesSkipped = p.Omitted
	}
	return read
}
