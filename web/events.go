package web

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/porthole-mcp/porthole/capture"
)

// event is a message of the WebSocket that scripts use, which reports on all terminals.
type event struct {
	Type       string `json:"type"`
	TerminalID string `json:"terminalId"`
	Data       string `json:"data,omitempty"`
}

// serveEvents notes where each terminal stands before it accepts the connection, so that a client
// gets all that happens from then on and nothing older.
func (p *page) serveEvents(w http.ResponseWriter, r *http.Request) {
	before, err := p.standings(r.Context())
	if err != nil {
		failPage(w, err)
		return
	}
	socketHandler(func(ctx context.Context, conn *websocket.Conn, _ *http.Request) {
		var reporters sync.WaitGroup
		defer reporters.Wait()
		ctx = ignoreInput(ctx, conn)
		report := func(status capture.Status, isNew bool) {
			r := &reporter{conn: conn, terminal: p.registry.Terminal(status.Record), seen: status}
			reporters.Go(func() { r.run(ctx, isNew) })
		}
		known := map[string]bool{}
		for _, status := range before {
			if known[status.ID] = true; status.State == capture.Running {
				report(status, false)
			}
		}
		p.eachListing(ctx, func(l listing) error {
			for _, e := range l.entries {
				if !known[e.ID] {
					known[e.ID] = true
					report(capture.Status{Record: capture.Record{ID: e.ID, Name: e.Name}}, true)
				}
			}
			return nil
		})
	})(w, r)
}

func (p *page) standings(ctx context.Context) ([]capture.Status, error) {
	records, err := p.registry.List()
	statuses := make([]capture.Status, len(records))
	for i, record := range records {
		statuses[i].Record = record
		if record.State != capture.Running {
			continue
		}
		if status, err := p.registry.Terminal(record).Status(ctx); err == nil {
			statuses[i] = status
		}
	}
	return statuses, err
}

// reporter sends one terminal's events to one client. A slow client misses output and holds nobody up.
type reporter struct {
	conn     *websocket.Conn
	terminal *capture.Terminal
	seen     capture.Status // as of the last output sent
	partial  []byte         // the start of a character
}

func (r *reporter) run(ctx context.Context, isNew bool) {
	if isNew {
		r.send(ctx, "terminal_created", nil)
	}
	for ctx.Err() == nil {
		raw, status, err := r.terminal.Raw(ctx, r.seen.Output)
		if ended, ok := errors.AsType[*capture.EndedError](err); ok {
			r.send(ctx, "output", r.lastWords(ctx))
			r.send(ctx, "exit", nil)
			if ended.Record.State == capture.Closed {
				r.send(ctx, "terminal_killed", nil)
			}
			return
		} else if _, gone := errors.AsType[*capture.NotFoundError](err); gone {
			r.send(ctx, "exit", nil)
			return
		} else if err != nil {
			sleep(ctx, time.Second)
			continue
		}
		r.seen = status
		r.seen.Output = raw.Next
		r.send(ctx, "output", r.wholeCharacters(raw.Data))
		_, _ = r.terminal.Watch(ctx, r.seen, true, time.Minute) // Raw meets the same error
	}
}

func (r *reporter) send(ctx context.Context, kind string, data []byte) {
	if kind != "output" || len(data) > 0 {
		_ = wsjson.Write(ctx, r.conn, event{kind, r.terminal.ID, string(data)}) // a failure closes the connection
	}
}

// wholeCharacters holds back a character that the next read will finish, as JSON cannot carry half of one.
func (r *reporter) wholeCharacters(data []byte) []byte {
	data = append(r.partial, data...)
	r.partial = nil
	for cut := len(data) - 1; cut >= max(len(data)-utf8.UTFMax, 0); cut-- {
		if utf8.RuneStart(data[cut]) && !utf8.FullRune(data[cut:]) {
			r.partial = bytes.Clone(data[cut:])
			return data[:cut]
		}
	}
	return data
}

// lastWords returns, as plain text, what the terminal printed after our last read: its raw output ended with it.
func (r *reporter) lastWords(ctx context.Context) (text []byte) {
	transcript, _, err := r.terminal.Transcript(ctx, 0)
	if err != nil {
		return nil
	}
	_ = transcript.Scan(max(r.seen.Line, transcript.End()-storedLines), capture.AllLines, func(number int64, line []byte) bool {
		if number == r.seen.Line {
			_, line, _ = bytes.Cut(line, []byte(r.seen.BeforeCursor))
		}
		text = append(append(text, line...), "\r\n"...)
		return true
	})
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	return text
}
