package follow

import (
	"bytes"
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/capture"
	"github.com/porthole-mcp/porthole/tools/internal/excerpt"
)

const quotedLine = 240

// patternWatch is how far new output has been searched.
type patternWatch struct {
	next    int64 // the first line that may still change
	echoEnd int64 // the line after the echo of what the client typed, once that is seen
	output  int64 // bytes printed at the last look that saw all there was
}

// findPattern returns a sentence about the match, if there is one.
func (w *Waiter) findPattern(ctx context.Context, status capture.Status) (found string, err error) {
	p, pattern, s := &w.pattern, w.Goal.Pattern, w.Subject
	if pattern == nil || p.output == status.Output && p.output > 0 {
		return "", nil
	}
	from := max(p.next, s.Start())
	transcript, now, err := w.Terminal.Transcript(ctx, from)
	if err != nil {
		return "", err
	}
	if s.Command != nil {
		if newer := In(now, s.Command.Number); newer != nil {
			s.Command = newer
		}
	}
	to, cut := s.searchEnd(now)
	if p.output, p.next = 0, max(from, min(now.Line, to)); to == capture.AllLines {
		p.output = now.Output
	}
	var match, matches int64
	err = transcript.Scan(from, to, func(number int64, line []byte) bool {
		if number == to-1 && cut >= 0 {
			line = line[:min(cut, len(line))]
		}
		if p.echoEnd == 0 && w.Echo.is(number, line) {
			p.echoEnd = number + 1
		}
		echo := p.echoEnd == number+1 || echoes(now.Current, number, line) || echoes(now.Last, number, line)
		if !echo && pattern.Match(line) {
			found, match = excerpt.ClipLine(number, line, quotedLine), number
			matches++
		}
		return matches == 0 || w.Settle > 0
	})
	if matches == 1 {
		found = fmt.Sprintf("Line %d matches: %s", match, found)
	} else if matches > 1 {
		found = fmt.Sprintf("Line %d is the newest of %d matches: %s", match, matches, found)
	}
	if found == "" && slices.ContainsFunc(w.unnumbered(ctx, s, now), pattern.MatchString) {
		found = "The screen matches."
	}
	return found, err
}

// searchEnd is the line at which the subject's output ends for now. Of the line before it, only cut bytes
// count, unless that is negative.
func (s Subject) searchEnd(now capture.Status) (to int64, cut int) {
	switch {
	case s.hasEnded() && s.Tie != Ahead && !s.inBackground():
		if s.Command.EndBytes == 0 {
			return s.Command.EndLine, -1
		}
		return s.Command.EndLine + 1, s.Command.EndBytes
	case now.Current != nil && !now.Current.Begun:
		return now.Current.FirstLine - 1, -1 // the rest is a command's echo
	case now.Unsettled && now.Last != nil:
		return now.Last.EndLine, -1 // and here it may be, of one typed ahead
	}
	return capture.AllLines, -1
}

// unnumbered returns the output that is in no line of the transcript.
func (w *Waiter) unnumbered(ctx context.Context, s Subject, now capture.Status) []string {
	if now.FullScreen && (!s.hasEnded() || s.inBackground()) {
		if screen, _, err := w.Terminal.Screen(ctx); err == nil { // else it has just ended, and its screen with it
			return screen.Rows
		}
	}
	if s.Command != nil && s.Command.Overdrawn != "" {
		return strings.Split(s.Command.Overdrawn, "\n")
	}
	return nil
}

// echoes reports whether the line is the shell's showing of a command, and not output.
func echoes(command *capture.Command, number int64, line []byte) bool {
	return command.IsEcho(number) ||
		command != nil && number == command.FirstLine-1 && command.Text != "" && bytes.HasSuffix(line, []byte(command.Text))
}

// Echo is a line that a client has typed.
type Echo struct {
	Line int64 // where it is due
	size int
	hash uint64 // not the text, which may be a password
}

var echoSeed = maphash.MakeSeed()

// EchoOf describes the last line of keys that were typed with the cursor on the given line.
func EchoOf(line int64, keys string) Echo {
	keys = strings.TrimRight(keys, "\r ")
	last := keys[strings.LastIndexByte(keys, '\r')+1:]
	return Echo{line + int64(strings.Count(keys, "\r")), len(last), maphash.String(echoSeed, last)}
}

// is takes the line where the echo is due or, as output can come between, a later one with nothing else on it.
func (e Echo) is(number int64, line []byte) bool {
	placed := number == e.Line && len(line) >= e.size || number > e.Line && len(line) == e.size
	return placed && e.size > 0 && maphash.Bytes(echoSeed, line[len(line)-e.size:]) == e.hash
}
