package tools

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/capture"
)

const (
	portInterval = 100 * time.Millisecond
	dialInterval = time.Second
)

// patternWatch looks for a pattern in new output. A nil one finds nothing.
type patternWatch struct {
	pattern *regexp.Regexp
	next    int64 // the first line that may still change
	echoEnd int64 // the line after the echo of what the client typed, once that is seen
	looked  bool
	output  int64
}

// look returns a sentence about the match, if there is one.
func (p *patternWatch) look(ctx context.Context, w *waiter, status capture.Status) (found string, err error) {
	if p == nil || p.looked && p.output == status.Output {
		return "", nil
	}
	from := max(p.next, w.start())
	transcript, now, err := w.t.Transcript(ctx, from)
	if err != nil {
		return "", err
	}
	to := int64(capture.AllLines)
	if now.Current != nil && !now.Current.Begun {
		to = now.Current.FirstLine - 1 // the rest is a command's echo
	} else if now.Unsettled && now.Last != nil {
		to = now.Last.EndLine // and here it may be, of one typed ahead
	}
	p.looked, p.output, p.next = to == capture.AllLines, now.Output, max(from, min(now.Line, to))
	err = transcript.Scan(from, to, func(number int64, line []byte) bool {
		if c := w.command; c != nil && !c.Ended.IsZero() && number == c.EndLine && now.Line == number && now.Phase == capture.PhasePrompt && !w.inBackground() {
			line = line[:min(c.EndBytes, len(line))] // the prompt is not output
		}
		if p.echoEnd == 0 && w.place.typed.isEcho(number, line) {
			p.echoEnd = number + 1
		}
		echo := p.echoEnd == number+1 || echoes(now.Current, number, line) || echoes(now.Last, number, line)
		if !echo && p.pattern.Match(line) {
			found = fmt.Sprintf("Line %d matches: %s", number, clipLine(number, line, 2*markerRoom))
		}
		return found == ""
	})
	if found == "" && now.FullScreen && slices.ContainsFunc(strings.Split(screenText(ctx, w.t, maxOutput), "\n"), p.pattern.MatchString) {
		found = "The screen matches."
	}
	return found, err
}

// echoes reports whether the line is the shell's showing of a command, and not output.
func echoes(command *capture.Command, number int64, line []byte) bool {
	return command.IsEcho(number) ||
		command != nil && number == command.FirstLine-1 && command.Text != "" && bytes.HasSuffix(line, []byte(command.Text))
}

// portWatch looks for a listening port. A nil one finds nothing.
type portWatch struct {
	port             int
	taken            bool // something listened before the command started
	looked, lastDial time.Time
}

// ignoreIfTaken keeps an older server on the same port from passing for the one about to start.
func (p *portWatch) ignoreIfTaken(ctx context.Context) {
	if p != nil {
		p.taken = p.answers(ctx)
	}
}

func (p *portWatch) look(ctx context.Context, t *capture.Terminal) string {
	if p == nil || time.Since(p.looked) < portInterval/2 {
		return ""
	}
	if p.lastDial.IsZero() {
		p.lastDial = time.Now()
	}
	return p.check(ctx, t, time.Since(p.lastDial) > dialInterval)
}

func (p *portWatch) lookNow(ctx context.Context, t *capture.Terminal) string {
	if p == nil {
		return ""
	}
	return p.check(ctx, t, true)
}

// check prefers the terminal's own sockets, which takes no connection. Connecting finds a server
// that listens outside the process tree, as one in a container does.
func (p *portWatch) check(ctx context.Context, t *capture.Terminal, dial bool) string {
	status, _ := t.Probe(ctx, true)
	if p.looked = time.Now(); slices.Contains(status.Ports, p.port) {
		return fmt.Sprintf("The terminal listens on port %d.", p.port)
	}
	if dial && !p.taken {
		if p.lastDial = time.Now(); p.answers(ctx) {
			return fmt.Sprintf("Port %d accepts connections, from a process outside this terminal.", p.port)
		}
	}
	return ""
}

func (p *portWatch) answers(ctx context.Context) bool {
	dialer := net.Dialer{Timeout: 200 * time.Millisecond}
	return slices.ContainsFunc([]string{"127.0.0.1", "::1"}, func(host string) bool {
		conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(p.port)))
		if err == nil {
			conn.Close()
		}
		return err == nil
	})
}

func (p *portWatch) remark() string {
	if p == nil || !p.taken {
		return ""
	}
	return fmt.Sprintf("Another process had port %d before the command started.", p.port)
}
