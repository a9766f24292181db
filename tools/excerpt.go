package tools

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/capture"
)

// markerRoom is enough for a marker that says what was left out.
const markerRoom = 120

// span is the lines from one number up to another, and maybe the start of that one.
type span struct {
	from, to  int64
	partBytes int
	part      string // stands in for those bytes if it is set

	command *capture.Command // whose echoes are left out; may be nil
}

type numberedLine struct {
	number int64
	text   string
}

// excerpt is the text of a span within a budget: all of it, or its head and tail around a marker.
type excerpt struct {
	text    string
	omitted int64 // lines
}

// clipLine cuts the middle out of a line that is over the budget.
func clipLine(number int64, line []byte, budget int) string {
	if len(line) <= budget && cost(line) <= budget {
		return string(line)
	}
	half := max(budget-markerRoom, 0) / 2
	start, end := fitStart(line, half), fitEnd(line, half)
	return fmt.Sprintf("%s[... %d characters left out: terminal_get_output since=%d offset=%d ...]%s",
		line[:start], utf8.RuneCount(line[start:end]), number, start, line[end:])
}

func (s span) end() int64 {
	if s.partBytes > 0 {
		return s.to + 1
	}
	return s.to
}

// lines reads part of the span, with each line clipped to the budget.
func (s span) lines(t *capture.Transcript, from, to int64, budget int) (lines []numberedLine, err error) {
	if s.part != "" && to > s.to {
		lines, err = s.lines(t, from, s.to, budget)
		return append(lines, numberedLine{s.to, clipLine(s.to, []byte(s.part), budget)}), err
	}
	err = t.Scan(from, to, func(number int64, line []byte) bool {
		if s.command.IsEcho(number) {
			return true
		}
		if number == s.to {
			line = line[:fitBytes(line, s.partBytes)]
		}
		lines = append(lines, numberedLine{number, clipLine(number, line, budget)})
		return true
	})
	return lines, err
}

func fitBytes(line []byte, n int) int {
	for n < len(line) && n > 0 && !utf8.RuneStart(line[n]) {
		n--
	}
	return min(n, len(line))
}

func totalCost(lines []numberedLine) (total int) {
	for _, line := range lines {
		total += cost(line.text) + 2
	}
	return total
}

func joinLines(lines []numberedLine) string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.text
	}
	return strings.Join(texts, "\n")
}

// cut returns at most maxLines lines of the span, within the budget.
func (s span) cut(t *capture.Transcript, budget int, maxLines int64) (excerpt, error) {
	count := s.end() - s.from
	if s.command != nil {
		for _, echo := range s.command.Echoes {
			count -= max(min(echo.To, s.end())-max(echo.From, s.from), 0)
		}
	}
	if count <= 0 {
		return excerpt{}, nil
	}
	if count <= maxLines {
		all, err := s.lines(t, s.from, s.end(), budget-2)
		if err != nil || int64(len(all)) == count && totalCost(all) <= budget {
			return excerpt{text: joinLines(all)}, err
		}
	}
	budget -= markerRoom
	maxLines--
	// The end of a command's output says more than its start.
	headBudget := budget * 2 / 5
	head, err := s.lines(t, s.from, min(s.from+maxLines*2/5, s.end()), headBudget-2)
	if err != nil {
		return excerpt{}, err
	}
	for totalCost(head) > headBudget {
		head = head[:len(head)-1]
	}
	next := s.from
	if len(head) > 0 {
		next = head[len(head)-1].number + 1
	}
	budget -= totalCost(head)
	tail, err := s.lines(t, max(next, s.end()-maxLines+int64(len(head))), s.end(), budget/2)
	for size := totalCost(tail); size > budget; tail = tail[1:] {
		size -= totalCost(tail[:1])
	}
	omitted := count - int64(len(head)+len(tail))
	if omitted > 0 {
		head = append(head, numberedLine{text: omissionMarker(t, next, omitted)})
	}
	return excerpt{joinLines(append(head, tail...)), omitted}, err
}

func omissionMarker(t *capture.Transcript, from, count int64) string {
	if first := t.First(); first > from {
		return fmt.Sprintf("[... %d lines left out, from line %d; those before line %d are no longer kept ...]", count, from, first)
	}
	return fmt.Sprintf("[... %d lines left out (%d to %d): terminal_get_output since=%d ...]", count, from, from+count-1, from)
}
